import numpy as np
import pytest

from nrlflow import Embedding, Graph, InputError
from nrlflow.graph.lookup import rows_of


def graph_of(ids):
    return Graph.from_matrix(np.ones((len(ids), len(ids))), ids)


def test_ids_are_found_however_they_are_given():
    graph = graph_of(["7", "007", "TP53"])
    assert rows_of(graph, "TP53").tolist() == [2]
    assert rows_of(graph, 7).tolist() == [0]
    assert rows_of(graph, iter(["007", np.int64(7), 7.0])).tolist() == [1, 0, 0]
    with pytest.raises(InputError, match="no node 'tp53'"):
        rows_of(graph, ["tp53"])


def test_a_bipartite_id_needs_a_prefix_only_where_it_is_ambiguous():
    graph = graph_of(["source:1", "source:2", "target:1"])
    assert rows_of(graph, [2, "target:1"]).tolist() == [1, 2]
    assert [rows_of(graph, 1, side)[0] for side in (False, True)] == [0, 2]
    with pytest.raises(InputError, match="source:1 or target:1"):
        rows_of(graph, 1)
    with pytest.raises(InputError, match="among the targets"):
        rows_of(graph, 2, True)


def test_an_embedding_is_looked_up_by_id():
    embedding = Embedding(np.array(["TP53", "7"]), np.array([[1, 2], [3, 4]]))
    assert embedding[7].tolist() == [3, 4]
    assert embedding[["7", "TP53"]].tolist() == [[3, 4], [1, 2]]
    assert 7 in embedding and 0 not in embedding
    assert embedding.to_frame().loc["TP53", "d2"] == 2
