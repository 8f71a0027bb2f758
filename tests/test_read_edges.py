"""Each form of an edge file gives the graph of its clean twin, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import lzma
import re
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io as scipy_io
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.audit import audit
from nrlflow.graph.read import read_dataset, read_graph
from nrlflow.graph.readers.layout import split_text

EDGES = [
    ("ann", "bob", 1250.5),
    ("bob", "cy", 2.0),
    ("cy", "di", 0.25),
    ("ann", "di", 7.0),
    ("di", "ed", 3.0),
]
WEIGHTED = {(u, v): w for u, v, w in EDGES}
PLAIN = dict.fromkeys(WEIGHTED, 1.0)


def lines(row, edges=EDGES):
    return "".join(row.format(*edge) + "\n" for edge in edges)


def edges_of(graph):
    pairs, weights = graph.edges()
    return dict(zip(map(tuple, graph.ids[pairs].tolist()), weights.tolist(), strict=True))


def same(first, second):
    return np.array_equal(first.ids, second.ids) and not (first.adjacency != second.adjacency).nnz


@pytest.fixture
def file(tmp_path):
    def write(content, name="my edges.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


CSV = lines("{},{},{}")
WEIGHTED_FORMS = {
    "commas": CSV,
    "semicolons": lines("{};{};{}"),
    "tabs": lines("{}\t{}\t{}"),
    "bars": lines("{}|{}|{}"),
    "aligned": lines("  {:6} {:6} {} "),
    "tabs and spaces": lines("{}\t{}\t{}", EDGES[:4]) + lines("{} {} {}", EDGES[4:]),
    "tab then space": lines("{}\t{} {}"),
    "padded": lines("{}, {} , {}"),
    "quoted": lines('"{}","{}","{}"'),
    "header": "source,target,weight\n" + CSV,
    "unknown header": "employee,manager,meeting count\n" + CSV,
    "commented header": "# from to year weight\n" + lines("{} {} 1999 {}"),
    "reversed columns": "Weight,Target,Source\n" + lines("{2},{1},{0}"),
    "row numbers": ",who,whom,count\n" + "".join(f"{i},{u},{v},{w}\n" for i, (u, v, w) in enumerate(EDGES)),
    "gephi": "Source,Target,Type,Id,Label,Weight\n" + lines("{},{},Undirected,7,,{}"),
    "bom and crlf": ("\ufeffsource,target,weight\n" + CSV).replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "comments": "# a, b\n%% c\n#made today\n" + CSV.replace("cy,di", "% d,e,1\ncy,di"),
    "inline comments": lines("{} {} {} # seen twice"),
    "title": "Who met whom\n\n" + CSV,
    "title with commas": "Meetings, 2020\nsource,target,weight\n" + CSV,
    "padded title": "Meetings,,\n,,\nsource,target,weight\n" + CSV + ",,\n",
    "two header rows": "People,,Values\nsource,target,weight\n" + CSV,
    "spaced title": "Meetings by year\n" + lines("{} {} {}"),
    "long spaced title": "Who met whom in May\nsource target weight\n" + lines("{} {} {}"),
    "empty rows": CSV.replace("\n", "\n \n"),
    "excel hint": "sep=;\n" + lines("{};{};{};"),
    "decimal commas": lines("{};{};{}").replace(".", ","),
    "spaced decimal commas": lines("{} {} {}").replace(".", ","),
    "quoted decimal commas": lines('{},{},"{}"').replace(".", ","),
    "thousands": lines("{}\t{}\t{:,}"),
    "thousands points": lines("{};{};{:_}").replace(".", ",").replace("_", "."),
    "exponents": lines("{},{},{:e}"),
    "weight then time": lines("{} {} {} 1260759144"),
    "networkx": lines("{} {} {{'colour': 'red', 'weight': {}}}"),
    "networkx commas": lines("{},{},{{'weight': np.float64({}), 'n': 1}}"),
    "both ways": CSV + lines("{1},{0},{2}"),
    "twice": CSV + CSV,
    "zero weight": CSV + "ann,cy,0\n",
}
PLAIN_FORMS = {
    "spaces": lines("{} {}"),
    "snap": "# Nodes: 5\n# FromNodeId\tToNodeId\n" + lines("{}\t{}"),
    "timestamp": "source,target,timestamp\n" + lines("{},{},17"),
    "unix times": lines("{} {} 1260759144"),
    "distance": "from,to,distance\n" + lines("{},{},{}"),
    "types": lines("{},{},friend"),
    "numbered header": "gene1,gene2\n" + lines("{},{}"),
    "u and v": "u v\n" + lines("{} {}"),
    "marked header": "#source,target\n" + lines("{},{}"),
    "joined files": ("gene1,gene2\n" + lines("{},{}")) * 2,
    "triples": "subject,predicate,object\n" + lines("{},knows,{}"),
    "empty dictionaries": lines("{} {} {{}}"),
    "spaced title": "My friends\n\n" + lines("{} {}"),
    "adjacency list": "ann bob di\nbob cy\ncy di\ndi ed\ned\n",
    "named matrix": ",ann,bob,cy,di,ed\nann,0,1,0,1,0\n"
    "bob,1,0,1,0,0\ncy,0,1,0,1,0\ndi,1,0,1,0,1\ned,0,0,0,1,0\n",
}


@pytest.mark.parametrize("form", WEIGHTED_FORMS)
def test_weighted_forms(file, form):
    assert edges_of(read_graph(file(WEIGHTED_FORMS[form]))) == WEIGHTED


@pytest.mark.parametrize("form", PLAIN_FORMS)
def test_forms_without_weights(file, form):
    assert edges_of(read_graph(file(PLAIN_FORMS[form]))) == PLAIN


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(file, suffix, module):
    packed = module.compress(CSV.encode())
    assert edges_of(read_graph(file(packed, f"e.csv.{suffix}"))) == WEIGHTED
    with pytest.raises(InputError, match="cannot be read"):
        read_graph(file(packed[:-9], f"e.csv.{suffix}"))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (CSV.encode("utf-16"), {"encoding": "utf-16"}, WEIGHTED),
        (
            "n,b,a\n" + lines("{2},{1},{0}"),
            {"columns": {"source": "a", "target": "b", "weight": "n"}},
            WEIGHTED,
        ),
        (lines("x,{2},{1},{0}"), {"columns": [4, "3", 2]}, WEIGHTED),
        (CSV, {"columns": {"weight": "false"}}, PLAIN),
        (lines("{} {} {{'cost': {}}}"), {"columns": {"weight": "cost"}}, WEIGHTED),
        ("ann,bob\n" + lines("{},{}"), {"header": True, "repeated_edges": "sum"}, PLAIN),
        ("source,target\nx,y\n", {"header": False}, {("source", "target"): 1, ("x", "y"): 1}),
        ("a,b,1\nb,a,2\na,b,4\n", {"repeated_edges": "sum"}, {("a", "b"): 7}),
        ("a,b,1\nb,a,2\na,b,4\n", {"directed": True}, {("a", "b"): 4, ("b", "a"): 2}),
        ("a;b;1,250\n", {"decimal": "comma"}, {("a", "b"): 1.25}),
        ("a;b;1,250\n", {"decimal": "point"}, {("a", "b"): 1250}),
        ("a,1 b,2\n", {"separator": "space"}, {("a,1", "b,2"): 1}),
        ("a,b\n#c,d\n", {"comments": False}, {("a", "b"): 1, ("#c", "d"): 1}),
        ("a,b\n#c,d\n", {"comments": True}, {("a", "b"): 1}),
        ("#a,#b\n#b,c\n", {}, {("#a", "#b"): 1, ("#b", "c"): 1}),
        ("n1,n2\nn3,n4\n", {}, {("n1", "n2"): 1, ("n3", "n4"): 1}),
        ("x,y,3\n1,2,4\n", {}, {("x", "y"): 3, ("1", "2"): 4}),
        ("source,target\nx,y\n1,2\n", {}, {("x", "y"): 1, ("1", "2"): 1}),
        ("from,to\ngo,to\n", {}, {("go", "to"): 1}),
        ("x,9\n1,2\n2,3\n", {}, {("9", "x"): 1, ("1", "2"): 1, ("2", "3"): 1}),
        ("1 2 3\n2 3\n", {"format": "adjlist"}, {("1", "2"): 1, ("1", "3"): 1, ("2", "3"): 1}),
        ("0 2\n2 0\n", {"format": "matrix"}, {("0", "1"): 2}),
    ],
)
def test_options_and_rows_that_only_look_special(file, content, options, expected):
    assert edges_of(read_graph(file(content), **options)) == expected


RING = "".join(f"{a}x,{b}x\n" for a, b in zip("abcdefghijkl", "bcdefghijkla", strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# c\n\na,b,1\nb,c,-2\n", r"my edges.txt, line 4: the weight -2 is negative.*Give each"),
        ("a,b,1\nb,c,NaN\n", "line 2: the weight 'NaN' is not a number"),
        ("a,b,nan\nb,c,1\n", "line 1: the weight 'nan' is not a number"),
        ("a,b,nan\nb,c,nan\n", "line 1: the weight 'nan' is not a number"),
        ("a,b,1\nb,c,\nc,d,2\n", "line 2.*the weight is missing"),
        ("a b\nb c 1\nc d 2\n", "line 1.*the weight is missing"),
        ("a b\nb c\nc d 2\n", "line 3: most lines have 2 cells"),
        ("a,b,1\nb,c,1e39\n", "line 2.*outside"),
        ("a,b,1\nb,c,1e-50\n", "line 2.*outside"),
        ("a b {'weight': 1}\nb c {}\n", "line 2: the weight is missing"),
        ("a;b;1,250\nb;c;3\n", "line 1: the comma in '1,250'.*decimal=comma"),
        ("a;b;1,5\nb;c;2.5\n", "line 2: the weight '2.5' is not a number"),
        ("source,target,weight\na,b,1,5\n", "line 2: the line has more cells than the header"),
        ("a,b\n,c\n", "line 2.*an id is missing"),
        ("a b\nb c\nc\n", "line 3.*an id is missing"),
        ('a,b\nb,"c\nd,e"\n', "line 2.*several lines"),
        ("a b\nb c\nNew York b\n", "line 3: most lines have 2.*quotes"),
        ("a,b\n#c,d\n", "line 2: this may be an id.*comments=false.*'#c'"),
        ("employee,manager\n" + RING, "line 1.*header=true"),
        ("a,knows,b\nb,likes,c\nc,knows,a\n", "column 3 may hold ids"),
        ("0,a,b\n1,b,c\n2,c,a\n", "column 3 may hold ids"),
        ("target,weight\na,1\n", "no column for the target"),
        ("from,to,calls,mails\na,b,1,2\n", "'calls', 'mails' may or may not be weights"),
        ("userId,movieId\n1,1\n2,1\n", "bipartite=true"),
        ("0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n", "format=matrix"),
        ("a\nb\n", "needs two ids"),
        ("", "no rows"),
        ("source,target\n", "no rows"),
        ("a," + "b" * 2000, "over 1,000 characters"),
        ("a,b\nb,é\n".encode("cp1252"), "line 2.*encoding=cp1252"),
        (CSV.encode("utf-16-le"), "encoding=utf-16"),
        ('{"nodes": [], "links": []}', "JSON"),
        ("c small\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS, which is not read"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: an edge needs two numbers from 1 to 2"),
    ],
)
def test_mistakes_are_named(file, content, message):
    with pytest.raises(InputError, match=message):
        read_graph(file(content))


def test_bad_paths_and_options(file, tmp_path):
    for source, options, message in [
        (tmp_path / "absent.csv", {}, "No such file"),
        (tmp_path, {}, "cannot be read"),
        (file("x", "e.xls"), {}, "save the table as CSV"),
        (42, {}, "must be a path"),
        (file("from,to\na,b\n"), {"columns": ["form", "to"]}, "did you mean 'from'"),
        (file(CSV, "e.csv"), {"columns": [1, 9]}, "position from 1 to 3"),
        (file(CSV, "e.csv"), {"direted": True}, "did you mean 'directed'"),
        (file(CSV, "e.csv"), {"encoding": "latin-99"}, "unknown encoding"),
        *(
            (file("junk", f"e.{form}"), {}, "cannot be read as")
            for form in ("mtx", "mat", "npz", "gml", "graphml")
        ),
    ]:
        with pytest.raises(InputError, match=message):
            read_graph(source, **options)


def test_ids_are_opaque_text(file):
    ids = ["007", "7", "NA", "null", "New York", "蛋白", "<script>", "=1+1", "a_b&c", "../x", "7.0"]
    data = read_dataset(file("".join(f"{u},{v}\n" for u, v in pairwise(ids))))
    assert data.graph.ids.tolist() == ["7", "007", *sorted(ids[2:])]
    assert "'7.0' and '7'" in data.notes["Similar ids"]


names = st.text(st.sampled_from(list("ab07 ,;|\t\"'#%{}é蛋")), min_size=1, max_size=4)


@given(
    st.lists(st.tuples(names, names, st.integers(1, 5)), min_size=1), st.sampled_from(",;\t"), st.randoms()
)
def test_any_quoted_ids_in_any_order(tmp_path_factory, edges, separator, random):
    path, graphs = tmp_path_factory.mktemp("edges") / "e.csv", []
    for rows in (edges, [(v, u, w) for u, v, w in random.sample(edges, len(edges))]):
        with path.open("w", newline="", encoding="utf-8") as out:
            writer = csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL)
            writer.writerows([("source", "target", "weight"), *rows])
        graphs.append(read_graph(path))
    expected = {}
    for u, v, w in edges:
        expected[frozenset((u, v))] = max(w, expected.get(frozenset((u, v)), 0))
    assert {frozenset(pair): w for pair, w in edges_of(graphs[0]).items()} == expected
    assert same(*graphs)


@given(st.lists(st.lists(st.text('ab,"\n', min_size=1, max_size=4), min_size=1, max_size=4), min_size=1))
def test_cells_and_line_numbers_agree_with_the_csv_module(rows):
    rows = [[re.sub("\n+", "\n", cell) for cell in row] for row in rows]  # empty lines are dropped
    out, starts = io.StringIO(), []
    for row in rows:
        starts.append(out.getvalue().count("\n") + 1)
        csv.writer(out, lineterminator="\n").writerow(row)
    table = split_text("x", out.getvalue().encode(), "comma", False)
    assert [table.row(row) for row in range(len(table))] == rows
    assert table.lines.tolist() == starts


@given(st.text('ab12 ,;\t\n"#{}-.', max_size=40))
def test_no_text_gives_a_traceback(tmp_path_factory, content):
    path = tmp_path_factory.mktemp("edges") / "e.txt"
    path.write_text(content)
    try:
        graph = read_graph(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert len(set(graph.ids)) == graph.n_nodes > 0


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_libraries_formats_keep_weights_and_direction(tmp_path, kind):
    graph = kind(nx.gnm_random_graph(12, 30, seed=1, directed=kind is nx.DiGraph))
    nx.set_edge_attributes(graph, {(u, v): u + v + 0.5 for u, v in graph.edges}, "weight")
    matrix = nx.to_scipy_sparse_array(graph, nodelist=range(12))
    for form in ("graphml", "gml", "gexf", "edgelist"):
        getattr(nx, f"write_{form}")(graph, tmp_path / f"g.{form}")
    scipy_io.mmwrite(tmp_path / "g.mtx", matrix)
    scipy_io.savemat(tmp_path / "g.mat", {"network": matrix, "group": np.eye(12)})
    sparse.save_npz(tmp_path / "g.npz", matrix)
    twin = read_graph(tmp_path / "g.edgelist", directed=graph.is_directed())
    assert np.array_equal(twin.adjacency.toarray(), matrix.toarray())
    for source in (
        graph,
        matrix,
        twin,
        *(tmp_path / f"g.{form}" for form in ("graphml", "gml", "gexf", "mat", "npz")),
    ):
        assert same(read_graph(source), twin)
        assert read_graph(source).directed == graph.is_directed()
        assert same(read_graph(source, directed=False), twin.undirected())
        assert same(read_graph(source, directed=True), twin)
    from_one = read_graph((tmp_path / "g.mtx").rename(tmp_path / "g.txt"))
    assert from_one.ids.tolist() == [str(node + 1) for node in range(12)]
    assert not (from_one.adjacency != twin.adjacency).nnz


def test_bad_objects():
    for source, message in [
        (sparse.csr_array([[0, -1.0], [1, 0]]), "row 0, column 1: the weight -1.0 is negative"),
        (sparse.csr_array((2, 3)), "bipartite=true"),
        (nx.Graph([(1, "1")]), "two nodes have the id '1'"),
        (nx.Graph([(1, 2, {"weight": 1}), (2, 3, {})]), "edge '2', '3': the weight is missing"),
        (nx.Graph(), "no nodes"),
    ]:
        with pytest.raises(InputError, match=message):
            read_graph(source)


def test_bipartite_keeps_equal_ids_apart(file):
    graph = read_graph(file("user,item\n0,0\n0,2\n1,1\n"), bipartite=True)
    assert graph.sides.tolist() == [False, False, True, True, True]
    assert set(edges_of(graph)) == {
        ("source:0", "target:0"),
        ("source:0", "target:2"),
        ("source:1", "target:1"),
    }
    assert same(read_graph(sparse.csr_array([[1, 0, 1], [0, 1, 0]]), bipartite=True), graph)
    assert read_graph(file("z,a\ny,a\n"), bipartite=True).ids.tolist() == ["y", "z", "a"]
    assert read_graph(nx.complete_bipartite_graph(2, 3), bipartite=True).sides.sum() == 3


def test_audit_and_notes_count_what_was_read(file):
    data = read_dataset(file("a,b,1\na,b,2\nb,c,1\nd,d,1\ne,f,0\nc,c,1\n"), directed=True)
    assert audit(data) == {
        "nodes": 6,
        "edges": 4,
        "components": 4,
        "nodes in the largest component": 3,
        "isolated nodes": 3,
        "sinks": 1,
        "loops": 2,
        "largest degree": 1,
    }
    assert "Column 1: source; column 2: target; column 3: weight" in data.notes["Edges"]
    assert "1 of the listed edges, such as 'a', 'b'" in data.notes["Repeats"]
    assert "1 of the listed edges, such as 'e', 'f'" in data.notes["Zero weights"]


@given(st.lists(st.floats(-1e30, 1e30), min_size=1), st.sampled_from(["{!r}", "{:.3f}", "{:.12g}", "{:.0f}"]))
def test_numbers_agree_with_float(numbers, form):
    texts = [form.format(number) for number in numbers]
    for decimal, mark in (("point", "."), ("comma", ",")):
        table = split_text("x", "".join(f"{t}\n" for t in texts).replace(".", mark).encode(), "tab", False)
        assert table.numbers([0], decimal)[:, 0].tolist() == list(map(float, texts))
