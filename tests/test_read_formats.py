"""Other programs' files, data frames, times, types and the limits."""

import gzip
import logging
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from nrlflow import Embedding, InputError, embed
from nrlflow.errors import TooLargeError
from nrlflow.graph.audit import headed_audit
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.read import read_dataset, read_graph
from nrlflow.graph.readers import sources
from test_read_edges import edges_of, same

PATH = {("1", "2"): 1, ("2", "3"): 1}
WEIGHTED = {("1", "2"): 0.5, ("2", "3"): 4}
DAY = 86400


@pytest.fixture
def file(tmp_path):
    def write(content, name="edges.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "content", "directed", "expected"),
    [
        ("out.a", "% asym posweighted\n% 2 3 3\n1 2 .5\n2 3 4\n", True, WEIGHTED),
        ("out.b", "% sym unweighted\n1 2\n2 3\n", False, PATH),
        ("out.c", "% bip unweighted\n1 1\n", False, {("source:1", "target:1"): 1}),
        ("snap.txt", "# Directed graph: x\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", True, PATH),
        ("both ways.txt", "# Directed graph: x\n1 2\n2 1\n2 3\n3 2\n", False, PATH),
        ("gephi.csv", "Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", True, PATH | {("3", "2"): 1}),
        ("a.sif", "2\tpp\t1\t3\n", False, PATH),
        ("b.sif", "1 pp 2\n2 pd 3\n9\n", False, PATH),
        ("string.tsv", "#node1\tnode2\thomology\tcombined_score\n1\t2\t0\t.5\n2\t3\t1\t4\n", False, WEIGHTED),
        ("grid.txt", "#Interaction ID\tGene A\tGene B\tScore\n70\t1\t2\t-\n71\t2\t3\t-\n", False, PATH),
        ("kg.tsv", "id\tfrequency\tsubject\tobject\ne0\t\t1\t2\ne1\t\t2\t3\n", False, PATH),
        ("km.csv", "from,to,dist_km\n1,2,300\n2,3,\n", False, PATH),
        ("p.csv", "gene1,gene2,p_value\n1,2,0.01\n2,3,0\n", False, PATH),
        ("a.net", "*Vertices 3\n*Arcs\n1 2 .5 c Blue\n2 3 4\n*Edges\n", True, WEIGHTED),
        (
            "b.net",
            '*vertices 3\n1 "a b" .1 .2\n2 c\n*Edgeslist\n1 2 3\n',
            False,
            {("3", "a b"): 1, ("a b", "c"): 1},
        ),
        ("wide.csv", ",x,y,z\np,2,0,0\nq,0,0,1\n", False, {("p", "x"): 2, ("q", "z"): 1}),
        ("shuffled.csv", ",b,c,a\na,2,0,0\nb,0,3,0\nc,0,0,0\n", True, {("a", "b"): 2, ("b", "c"): 3}),
        (
            "a.gml",
            "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 5e-01 ] ]",
            False,
            {("1", "2"): 0.5},
        ),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n2 1\n3 2\n", False, PATH),
        (
            "a.gexf",
            '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph><nodes><node id="1"/><node '
            'id="2"/><node id="3"/></nodes><edges><edge id="0" source="1" target="2"/>'
            '<edge id="1" source="2" target="3" weight="4"/></edges></graph></gexf>',
            False,
            {("1", "2"): 1, ("2", "3"): 4},
        ),
        (
            "a.graphml",
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="undirected"><node '
            'id="1"><graph><node id="2"/><node id="3"/><edge source="2" target="3"/></graph></node>'
            '<edge source="1" target="2"/></graph></graphml>',
            False,
            PATH,
        ),
    ],
)
def test_what_a_file_states_is_honoured(file, name, content, directed, expected):
    graph = read_graph(file(content, name))
    assert (graph.directed, edges_of(graph)) == (directed, expected)


@pytest.mark.parametrize(
    ("content", "message", "advice", "expected"),
    [
        ("from,to,calls\n1,2,.5\n2,3,4\n", "{weight: calls}.*{weight: false}", {"weight": "calls"}, WEIGHTED),
        ("from,to,is_mutual\n1,2,0\n2,3,1\n", "'is_mutual'", {"weight": False}, PATH),
        ("1400000000 1 2\n1400000020 2 3\n", "{source: 2, target: 3}", {"source": 2, "target": 3}, PATH),
    ],
)
def test_following_a_refusals_advice_gives_the_graph(file, content, message, advice, expected):
    with pytest.raises(InputError, match=message):
        read_graph(file(content))
    assert edges_of(read_graph(file(content), columns=advice)) == expected


def test_a_frame_and_its_files_give_the_same_vectors(tmp_path):
    frame = nx.to_pandas_edgelist(nx.karate_club_graph())
    frame["weight"] /= 7
    frame.to_csv(tmp_path / "e.csv")
    frame.to_parquet(tmp_path / "e.parquet")
    with pd.ExcelWriter(tmp_path / "e.xlsx") as book:
        frame.head().to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Edges", index=False, startrow=2)
    twins = [
        frame.astype({"source": "category"}),
        frame.set_index(["source", "target"])["weight"],
        frame.to_numpy(),
    ]
    expected = embed(frame, "prone", dim=8).vectors.tobytes()
    for twin in (*twins, *tmp_path.iterdir()):
        assert embed(twin, "prone", dim=8).vectors.tobytes() == expected


def test_arrays_of_pairs_are_never_matrices():
    pairs = np.array([[1, 7], [2, 7], [2, 8]])
    assert set(edges_of(read_graph(pairs, bipartite=True))) == {("1", "7"), ("2", "7"), ("2", "8")}
    assert same(read_graph(pairs), read_graph([(1, 7), (2, 7), (2, 8)]))
    for unclear in (pairs.T, pairs[:2]):
        with pytest.raises(InputError, match="format=edgelist"):
            read_graph(unclear, bipartite=True)


def test_frames_that_are_matrices():
    graph = nx.karate_club_graph()
    assert same(read_graph(nx.to_pandas_adjacency(graph)), read_graph(graph))
    counts = pd.crosstab(pd.Series(list("ppq")), pd.Series(list("xyz")))
    assert set(edges_of(read_graph(counts))) == {("p", "x"), ("p", "y"), ("q", "z")}


def test_a_crosstab_of_numbered_nodes():
    counts = pd.crosstab(pd.Series([1, 1, 2, 3], name="u"), pd.Series([7, 8, 9, 10], name="i"))
    assert set(edges_of(read_graph(counts))) == {("1", "7"), ("1", "8"), ("2", "9"), ("3", "10")}


def test_attributes_of_any_kind_are_passed_over():
    graph = nx.path_graph(["", "a", "b"])
    nx.set_node_attributes(graph, {"a": object(), "b": np.eye(2)}, "name")
    nx.set_edge_attributes(graph, [(0.5, 2), {}], "geometry")
    assert edges_of(read_graph(graph)) == {("", "a"): 1, ("a", "b"): 1}


def test_many_numbered_nodes_keep_their_spelling(file):
    pairs = np.random.default_rng(0).integers(900, size=(6000, 2)).astype(str).tolist()
    named = [[f"é {u}", f"é {v}"] for u, v in pairs]
    for rows in (pairs, [*pairs, ["007", "7"]], named, [*named, ["é 07", "è 7"]]):
        graph = read_graph(file("".join(f"{u},{v}\n" for u, v in rows)), directed=True)
        assert set(edges_of(graph)) == set(map(tuple, rows))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2024-02-01", "2024-02-13"),
        ("2024-02-01T01:00:00+01:00", "2024-02-13 00:00"),
        ("01/02/2024", "13/02/2024"),
        ("2/1/2024", "2/13/2024"),
        ("01.02.24", "13.02.24"),
        ("1 Feb 2024", '"February 13, 2024"'),
        ("20240201", "20240213"),
        ("45323", "45335"),
        ("1706745600", "1707782400"),
        ("1706745600000", "1707782400000"),
    ],
)
def test_spellings_of_times(file, first, second):
    details = read_dataset(file(f"from,to,date\nc,b,{second}\na,b,{second}\nb,a,{first}\n")).edge_details
    assert details.pairs.tolist() == [[0, 1], [1, 2]]
    assert details.times.tolist() == [1706745600, 1706745600 + 12 * DAY]


def test_times_are_not_guessed(file):
    path = file("from,to,date\na,b,01/01/2024\nb,c,01/02/2024\n")
    with pytest.raises(InputError, match=r"line 3: '01/02/2024'.*day_first=true"):
        read_dataset(path)
    assert [np.ptp(read_dataset(path, day_first=d).edge_details.times) for d in (True, False)] == [
        31 * DAY,
        DAY,
    ]
    assert read_dataset(path, columns={"time": False}).edge_details is None
    assert read_dataset(file("from,to,travel_time\na,b,5\nb,c,7\n")).edge_details is None
    with pytest.raises(InputError, match=r"line 3: column 3 \(date\) holds no time"):
        read_dataset(file("from,to,date\na,b,2024-01-31\nb,c,\n"))
    frame = pd.DataFrame({"from": ["a", "b"], "to": "c", "at": pd.to_datetime([DAY, 0], unit="s", utc=True)})
    assert read_dataset(frame).edge_details.times.tolist() == [DAY, 0]


def test_types_of_edges_and_nodes(file, tmp_path):
    edges = file("head,relation,tail\nx,treats,d\ng,causes,d\nx,causes,d\nx,treats,d\n")
    nodes = file("id,name,type\nx,Aspirin,drug\nd,Pain,disease\ng,TP53,gene\n", "nodes.csv")
    read_dataset(edges, names=nodes, predict_type="treats").save(tmp_path / "data.npz")
    data = Dataset.load(tmp_path / "data.npz")
    details = data.edge_details
    assert (data.names, data.node_types) == (["Pain", "TP53", "Aspirin"], ["disease", "gene", "drug"])
    assert details.pairs.tolist() == [[0, 1], [0, 2], [0, 2]]
    assert details.type_names[details.types].tolist() == ["causes", "causes", "treats"]
    assert details.predicted_type == "treats"
    with pytest.raises(InputError, match="did you mean 'treats'"):
        read_dataset(edges, predict_type="treat")


def test_the_audit_calls_the_sides_by_their_headings_and_the_log_has_the_notes(file, caplog):
    with caplog.at_level(logging.INFO, "nrlflow"):
        counts = headed_audit(read_dataset(file("user,film,rating\n1,1,5\n1,2,3\n"), bipartite=True))
    assert (counts["user nodes"], counts["film nodes"]) == (1, 2)
    assert "column 3 (rating): weight" in caplog.text


def test_oversized_inputs_are_refused(file, monkeypatch):
    monkeypatch.setattr(sources, "FREELY_UNPACKED", 1 << 20)
    monkeypatch.setattr(sources, "MAX_LINE_BYTES", 1 << 20)
    for path, message in [
        (file(gzip.compress(b"\n" * (4 << 20)), "e.txt.gz"), "100 times its packed size"),
        (file(b"a b\n" + b"c" * (4 << 20)), "line 2 is longer than the limit"),
        (
            file("%%MatrixMarket matrix coordinate pattern general\n90000000 90000000 1\n1 2\n", "e.mtx"),
            "declares",
        ),
        (file("*Vertices 90000000\n*Edges\n1 2\n", "e.net"), "declares 90,000,000 nodes"),
    ]:
        with pytest.raises(TooLargeError, match=message):
            read_graph(path)


def test_one_long_id_costs_neither_memory_nor_disk(tmp_path):
    n, path = 20_000, tmp_path / "v.npz"
    graph = read_graph([("x" * 1000, 0), *((node, node + 1) for node in range(n - 2))])
    tracemalloc.start()
    Embedding(graph.undirected().ids, np.ones((n, 2))).save(path)
    ids = Embedding.load(path).ids
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * n / 4 and path.stat().st_size < 50 * n
    assert np.load(path)["ids"].tolist() == ids.tolist() == graph.ids.tolist()
    assert Dataset.from_parts(*Dataset(graph).parts().values()).graph.ids.tolist() == ids.tolist()
