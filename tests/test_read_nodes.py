"""Labels, features and text join by id."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse

from nrlflow.errors import InputError
from nrlflow.graph.read import read_dataset

GRAPH = nx.path_graph(["1", "2", "3", "NA", "ny"])
LABELS = [["a"], ["a", "b"], [], ["b"], []]
FEATURES = [[0.5, 2], [1, -3], [0, 0], [4, 5], [0, 0]]
TEXT = ['a "b", c', "d; e, f, g", "", "h, i", ""]


@pytest.fixture
def file(tmp_path):
    def write(content, name="nodes.txt"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


def labels_of(data):
    return [data.labels.names[row].tolist() for row in data.labels.members.toarray()]


@pytest.mark.parametrize(
    "content",
    [
        "NA,b\n2,b\n1,a\n2,a\n",
        "node label\n1 a\n2 a\n2 b\nNA b\n",
        "1 a\n2 a b\n3\nNA b\n",
        "1 a\n2 a,b\nNA b\n",
        "Genres of films\n\nfilm,year,genres\n1,1990,a\n2,1991,a|b\n3,1992,\nNA,1993,b\nzz,1994,c\n",
        'label;id\na;1\n"a; b";2\nNA;3\nb;NA\n',
        ",node,class\n0,2,a\n1,2,b\n2,NA,b\n3,1,a\n",
        "person,party\n1,a\n2,\"['a', 'b']\"\n3,[]\nNA,b\n",
        "id,a,b\n1,1,0\n2,1,1\n3,0,0\nNA,0,1\n",
        "id,label1,label2\n1,a,\n2,a,b\nNA,b,\n",
        "# made today\n1\ta\n2\ta\tb\nNA\tb\n",
    ],
)
def test_label_files(file, content):
    assert labels_of(read_dataset(GRAPH, labels=file(content))) == LABELS


def test_label_mappings(file):
    mapping = {1: "a", "2": ["b", "a"], "3": None, "NA": ("b",), "ny": float("nan")}
    for source in (mapping, pd.Series(mapping), file(json.dumps(mapping), "labels.json")):
        assert labels_of(read_dataset(GRAPH, labels=source)) == LABELS


def test_labels_that_only_look_special(file):
    path = file('1,"Austin, TX"\n2,"Waco, TX"\n3,NA\nny,<script>\n')
    assert labels_of(read_dataset(GRAPH, path, missing_labels=[])) == [
        ["Austin, TX"],
        ["Waco, TX"],
        ["NA"],
        [],
        ["<script>"],
    ]
    assert labels_of(read_dataset(GRAPH, path, label_separator=","))[0] == ["Austin", "TX"]
    assert labels_of(read_dataset(nx.Graph([("#a", "b")]), file("#a,x\nb,y\n"))) == [["x"], ["y"]]


@pytest.mark.parametrize(
    "content",
    [
        "NA,4,5\n1,0.5,2\n2,1,-3\n",
        "id;x;name;y\n1;0,5;p;2\n2;1;q;−3\nNA;4;r;5\n",
        ",0,1\n1,0.5,2\n2,1,-3\nNA,4,5\n",
        "x,y,node,label\n0.5,2,1,0\n1,-3,2,1\n4,5,NA,1\n",
        "3 2\n1 0.5 2\n2 1 -3\nNA 4 5\n",
    ],
)
def test_feature_files(file, content):
    assert read_dataset(GRAPH, features=file(content)).features.toarray().tolist() == FEATURES


@pytest.mark.parametrize(
    "content",
    [
        '1 a "b", c\n2 d; e, f, g\nNA h, i\n',
        'NA\th, i\n1\ta "b", c\n2\td; e, f, g\n3\t\n',
        'id,text\n1,"a ""b"", c"\n2,"d; e, f, g"\nNA,"h, i"\n',
        'id,text\n1,a "b", c\n2,d; e, f, g\nNA,h, i\n',
        'id\tyear\ttitle\tabstract\n1\t9\ta "b",\tc\n2\t9\td; e, f, g\t\nNA\t9\th,\ti\n',
    ],
)
def test_text_files(file, content):
    assert read_dataset(GRAPH, text=file(content)).text == TEXT


def test_mappings_and_mat_files(tmp_path):
    data = read_dataset(
        GRAPH, features={"NA": [4, 5], 1: np.array([0.5, 2]), 2: (1, -3)}, text={"NA": "h, i"}
    )
    assert data.features.toarray().tolist() == FEATURES
    assert data.text == ["", "", "", "h, i", ""]
    path = tmp_path / "g.mat"
    io.savemat(
        path,
        {"network": np.ones((3, 3)), "group": sparse.csc_array([[1, 0], [1, 1], [0, 0]]), "fea": np.eye(3)},
    )
    data = read_dataset(path, path, path)
    assert labels_of(data) == [["0"], ["0", "1"], []]
    assert np.array_equal(data.features.toarray(), np.eye(3))


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("labels", "1.0,a\n2.0,b\n", r"only 0 of its 2 ids.*'1.0'.*graph has '1'"),
        ("labels", "id,city,state\n1,x,y\n", "any of the columns 'city', 'state'.*label: HEADING"),
        ("labels", "a\nb\na\n", "needs an id"),
        ("labels", "id,label\n1,\n2,NA\n", "gives no node"),
        ("labels", "id,label\n1,a\n,b\n", "line 3: the id is missing"),
        ("features", "id,x\n1,2\n2,\n", r"line 3: column 2 \(x\) is missing"),
        ("features", "id,x,y\n1,2,3 kg\n2,1,4 kg\n", "line 2.*'3 kg'"),
        ("features", "zz,2,about 3\n1,2,3\n2,1,4\n", "line 1.*'about 3'"),
        ("features", "1,2\n2,1\n1,3\n", "line 3: the id is listed before.*'1'"),
        ("features", "1,x,p\n2,y,q\n", "no column of numbers"),
        ("text", "id,text\n1,\n", "gives no node"),
    ],
)
def test_mistakes_are_named(file, kind, content, message):
    with pytest.raises(InputError, match=message):
        read_dataset(GRAPH, **{kind: file(content)})


def test_bad_mappings(file):
    for options, message in [
        ({"text": ["a", "b"]}, "must be a path"),
        ({"labels": file("[1]", "a.json")}, "one JSON object"),
        ({"labels": file('{"1":\n}', "b.json")}, "line 2"),
        ({"features": {1: [1, 2.5], 2: [1]}}, "all of one length"),
        ({"features": {1: [1, float("nan")]}}, "missing or not a finite number.*'1'"),
    ]:
        with pytest.raises(InputError, match=message):
            read_dataset(GRAPH, **options)
    with pytest.raises(InputError, match="counts from 0 and the other from 1"):
        read_dataset(nx.path_graph(9), labels=dict.fromkeys(range(1, 10), "a"))


@given(st.text('ab12 ,;\t\n"#|.', max_size=30), st.sampled_from(["labels", "features", "text"]))
def test_no_text_gives_a_traceback(tmp_path_factory, content, kind):
    path = tmp_path_factory.mktemp("nodes") / "n.txt"
    path.write_text(content)
    try:
        data = read_dataset(GRAPH, **{kind: path})
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert getattr(data, kind) is not None


def test_ids_without_an_edge_are_counted_and_added_only_on_request():
    labels = {"1": "a", "2": "b", "10": "a"}
    data = read_dataset(GRAPH, labels)
    assert data.graph.n_nodes == 5
    assert "left out: 1 ('10')" in data.notes["Labels"]
    data = read_dataset(GRAPH, labels, add_nodes=True)
    assert data.graph.ids.tolist() == ["1", "2", "3", "10", "NA", "ny"]
    assert data.graph.edges()[0].tolist() == [[0, 1], [1, 2], [2, 4], [4, 5]]
    assert labels_of(data)[3] == ["a"]


def test_the_side_of_a_bipartite_graph(file):
    edges = file("userId,movieId\n1,1\n2,1\n2,2\n2,3\n", "ratings.csv")
    for labels, options, rows in [
        (file("movieId,genre\n1,a\n"), {}, [2]),
        ({1: "a", 3: "b"}, {}, [2, 4]),
        ({1: "a"}, {"side": "source"}, [0]),
        ({"source:2": "a", "target:2": "a"}, {}, [1, 3]),
    ]:
        assert read_dataset(edges, labels, bipartite=True, **options).labels.labelled().tolist() == rows
    with pytest.raises(InputError, match="side=source or side=target"):
        read_dataset(edges, {1: "a"}, bipartite=True)
