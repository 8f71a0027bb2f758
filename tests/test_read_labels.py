"""Kinds of label, names, the user's own splits, and labels that must not leak."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.read import read_dataset
from test_read_nodes import labels_of

N = 60
GRAPH = nx.path_graph(N)
RANDOM = np.random.default_rng(0)
NODES = pd.DataFrame({"id": range(N), "age": RANDOM.normal(size=N), "answer": RANDOM.integers(2, size=N)})


@pytest.fixture
def save(tmp_path):
    def write(content, name="nodes.csv", **options):
        text = content if isinstance(content, str) else content.to_csv(index=False, **options)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("heading", "columns"), [("y", {}), ("community", {}), ("is_fraud", {"label": "is_fraud"})]
)
def test_the_label_is_never_a_feature(save, heading, columns):
    nodes = NODES.rename(columns={"answer": heading})
    labels = save(nodes)
    for features in (labels, save(nodes[::-1], "copy.csv"), save(NODES, "renamed.csv")):
        found = read_dataset(GRAPH, labels, features, columns=columns).features
        assert np.array_equal(found.toarray(), NODES[["age"]].astype("f4"))


def test_no_other_way_leads_the_label_in(save):
    words = NODES.assign(answer=NODES["answer"].map({0: "cat", 1: "dog"}), title=[f"t{i}" for i in range(N)])
    bare = save(words[["id", "answer", "title"]], header=False)
    assert read_dataset(GRAPH, bare, text=bare, columns={"label": 2}).text == words["title"].tolist()
    asked = {"label": "answer", "features": ["age", "answer"], "text": ["title", "answer"]}
    data = read_dataset(GRAPH, words[:3], words, words, test_labels=words[3:], columns=asked)
    assert (data.features.shape[1], data.text) == (1, words["title"].tolist())
    assert read_dataset(GRAPH, words["answer"], NODES).features.shape[1] == 1
    assert read_dataset(read_dataset(GRAPH, NODES["answer"]), features=NODES).features.shape[1] == 1
    typed = words.rename(columns={"answer": "type"})
    assert read_dataset(GRAPH, typed, names=typed, columns={"label": "type"}).node_types is None


def test_a_coordinate_named_like_the_labels_stays():
    features = pd.DataFrame({"x": NODES["age"], "y": -NODES["age"]})
    assert read_dataset(GRAPH, NODES["answer"].rename("y"), features).features.shape[1] == 2


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (RANDOM.normal(size=N), "numbers"),
        (RANDOM.integers(10**5, size=N), "numbers"),
        (np.arange(N) % 40, "classes"),
        (np.arange(N) % 3 * 100.0, "classes"),
        ([f"{code:05}" for code in RANDOM.integers(9999, size=N)], "classes"),
        (["ill"] * 9, "positives"),
    ],
)
def test_the_kind_is_found(values, kind):
    labels = read_dataset(GRAPH, pd.Series(values)).labels
    assert labels.kind == kind
    assert kind != "numbers" or np.array_equal(labels.values(), values)


def test_spellings_and_overrides(save):
    for yes, no in (("1.0", "0"), ("True", "false"), ("yes", "No")):
        labels = read_dataset(GRAPH, save(f"id,ill\n3,{yes}\n4,{no}\n5,1\n")).labels
        assert (labels.kind, labels.names.tolist()) == ("classes", ["0", "1"])
    assert read_dataset(GRAPH, {3: 1, 4: 0}, label_kind="positives").labels.labelled().tolist() == [3]
    assert read_dataset(GRAPH, {0: 2, 1: 3}, label_kind="numbers").labels.values()[:2].tolist() == [2, 3]
    assert read_dataset(GRAPH, save("id;price\n0;1,5\n1;2\n2;2,25\n")).labels.values()[2] == 2.25
    with pytest.raises(InputError, match="line 3: the label is not a number"):
        read_dataset(GRAPH, save("id,price\n0,1.5\n1,cheap\n"), label_kind="numbers")


def test_a_bare_list_is_known_positives(save):
    for source in (
        [3, 9],
        {"9", "3"},
        save("3\n9\n"),
        save("gene\n3\n9\n", "a.txt"),
        pd.DataFrame({"id": [3, 9]}),
    ):
        labels = read_dataset(GRAPH, source).labels
        assert (labels.kind, labels.labelled().tolist()) == ("positives", [3, 9])
    cities = nx.path_graph(["New York", "New Haven", "Rome"])
    assert read_dataset(cities, save("New York\nNew Haven\n")).labels.labelled().tolist() == [0, 1]
    with pytest.raises(InputError, match="needs an id"):
        read_dataset(GRAPH, NODES["answer"].to_numpy())


def test_frames_by_index_or_column():
    shuffled = NODES.sample(frac=1, random_state=0)
    by_person = shuffled.rename(columns={"id": "person"}).reset_index(drop=True)
    for frame in (shuffled, shuffled.set_index("id"), shuffled.drop(columns="id"), by_person):
        data = read_dataset(GRAPH, frame, frame, columns={"label": "answer"})
        assert labels_of(data) == [[str(answer)] for answer in NODES["answer"]]
        assert np.array_equal(data.features.toarray(), NODES[["age"]].astype("f4"))


def test_features_as_matrices_tokens_and_categories(save):
    graph, expected = nx.path_graph(4), [[1, 0, 1], [0, 1, 0], [1, 1, 1], [0, 0, 0]]
    for source in (
        np.array(expected),
        sparse.csr_matrix(expected),
        {0: ["a", "c"], 1: ["b"], 2: ["c", "b", "a"]},
        save('{"0": [4, 9], "1": [7], "2": [4, 7, 9]}', "a.json"),
        save("0 a c\n1 b\n2 a b c\n", "a.txt"),
        save("id,title,tags\n0,x,a|c\n1,y,b\n2,z,a|b|c\n"),
    ):
        assert read_dataset(graph, features=source).features.toarray().tolist() == expected
    frame = pd.DataFrame({"colour": list("rgrg"), "size": [5, 6, 7, 8]})
    assert read_dataset(graph, features=frame).features.toarray()[1].tolist() == [6, 1, 0]
    with pytest.raises(InputError, match="each of 4 ids"):
        read_dataset(graph, features=np.eye(3))


def test_names_and_labels_of_a_graph_file(tmp_path):
    graph, path = nx.path_graph(3), tmp_path / "g.graphml"
    nx.set_node_attributes(
        graph, {n: {"name": name, "club": club} for n, name, club in zip(graph, "pqr", "aab", strict=True)}
    )
    nx.write_graphml(graph, path)
    assert read_dataset(path).names == ["p", "q", "r"]
    assert labels_of(read_dataset(path, {"r": "x", "p": "y"})) == [["y"], [], ["x"]]
    for labels in (None, path, graph):
        assert labels_of(read_dataset(path, labels, columns={"label": "club"})) == [["a"], ["a"], ["b"]]
    with pytest.raises(InputError, match="several nodes have this name"):
        read_dataset(graph, {"n": "x"}, names={0: "n", 1: "n"})


def test_names_that_equal_the_ids():
    for order in (["id", "name", "type"], ["name", "type", "id"]):
        nodes = pd.DataFrame({"id": list("abc"), "name": list("abc"), "type": list("xxy")})[order]
        assert read_dataset(nx.path_graph("abc"), names=nodes).node_types == list("xxy")


def test_own_label_splits(save):
    train, validation = {0: "a", 1: "b"}, {2: "a"}
    data, other = (read_dataset(GRAPH, train, validation_labels=validation, test_labels={4: t}) for t in "Az")
    assert data.label_splits.roles[0, :6].tolist() == [1, 1, 2, 0, 3, 0]
    everything = data.label_splits.labels
    assert everything.names[everything.members.indices].tolist() == ["a", "b", "a", "A"]
    for name, array in data.parts()["labels"].items():
        assert np.array_equal(array, other.parts()["labels"][name])
    assert data.labels.names.tolist() == ["a", "b"]
    with pytest.raises(InputError, match=r"nodes.csv, line 3: this node also has a label in the labels"):
        read_dataset(GRAPH, train, test_labels=save("id,label\n5,a\n1,b\n"))
    ranked = read_dataset(read_dataset(GRAPH, {0: "ill"}), test_labels=[7]).label_splits.labels
    assert (ranked.kind, ranked.names.tolist(), ranked.labelled().tolist()) == ("positives", ["ill"], [0, 7])


def test_own_edge_splits(save):
    test = save("source,target,label\n5,0,1\n0,9,0\n0,new,1\n")
    data = read_dataset(GRAPH, test_edges=test, validation_edges=np.array([[1, 7], [2, 8]]))
    held_out = data.held_out_edges
    assert (held_out.test.tolist(), held_out.test_negatives.tolist()) == ([[0, 5]], [[0, 9]])
    assert (held_out.validation.tolist(), held_out.validation_negatives) == ([[1, 7], [2, 8]], None)
    assert "left out: 1" in data.notes["Test edges"] and data.size[:2] == (N, 2 * N - 2)
    for options, message in [
        (
            {"test_edges": save("7 0\n1 0\n", "a.txt")},
            r"a.txt, line 2: the edge '1', '0' is also among the training",
        ),
        ({"test_edges": test, "validation_edges": [(0, 5)]}, "line 2.*among the validation edges"),
        ({"test_edges": test, "validation_edges": [(9, 0)]}, "line 3: the known negative"),
    ]:
        with pytest.raises(InputError, match=message):
            read_dataset(GRAPH, **options)
    assert read_dataset(nx.DiGraph([(0, 1)]), test_edges=[(1, 0)]).held_out_edges.test.tolist() == [[1, 0]]
    flagged = read_dataset(GRAPH, test_edges=np.array([[0, 5, 1], [0, 7, 0]])).held_out_edges
    assert (flagged.test.tolist(), flagged.test_negatives.tolist()) == ([[0, 5]], [[0, 7]])
    train = save("from,to,label\n0,1,1\n1,2,0\n", "train.csv")
    assert read_dataset(train, test_edges=[(0, 2)]).size[:2] == (3, 2)


def test_spellings_that_people_do_not_see(save):
    graph = nx.path_graph(["Zo\u00eb", "b", "c"])
    data = read_dataset(graph, {"Zoe\u0308": "red", "b": "RED"})
    assert labels_of(data) == [["red"], ["RED"], []]
    assert "as 'red' and 'RED'" in data.notes["Labels"]
    assert read_dataset(graph, {"b": "a", "c": "a", "Zo\u00eb": "a"}).labels.kind == "classes"
    assert read_dataset(GRAPH, save("id,price\n0,$1.5\n1,$2\n2,$7\n")).labels.values()[1] == 2
    with pytest.raises(InputError, match="line 5: the label is not a number"):
        read_dataset(GRAPH, save("id,price\n0,1.5\n1,2\n2,7\n3,#DIV/0!\n"))
    with pytest.raises(InputError, match="members of a group"):
        read_dataset(GRAPH, save(" ".join(map(str, range(200))) + "\n1 2\n"))
