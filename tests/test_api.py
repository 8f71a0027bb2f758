import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import nrlflow
from nrlflow import limits


def test_a_path_a_networkx_graph_and_a_matrix_give_the_same_vectors(tmp_path):
    club = nx.karate_club_graph()
    nx.write_edgelist(club, tmp_path / "club.txt")
    sources = [tmp_path / "club.txt", str(tmp_path / "club.txt"), club, nx.to_scipy_sparse_array(club)]
    first, *others = (nrlflow.embed(source, "node2vec", dim=8) for source in sources)
    for other in others:
        assert other.ids.tolist() == first.ids.tolist() and other.vectors.tobytes() == first.vectors.tobytes()
    assert not np.array_equal(first.vectors, nrlflow.embed(club, "node2vec", dim=8, seed=1).vectors)


def test_enhance_is_the_method_plus_neu():
    club = nx.karate_club_graph()
    enhanced = nrlflow.enhance(nrlflow.embed(club, "prone", dim=4), club, rounds=2)
    assert np.array_equal(enhanced.vectors, nrlflow.embed(club, "prone+neu", dim=4, rounds=2).vectors)


def test_orbit_counts_of_the_karate_club():
    counts = nrlflow.orbit_counts(nx.karate_club_graph(), size=4)
    assert counts[0].tolist() == [16, 17, 102, 18, 81, 197, 13, 352, 10, 6, 34, 171, 2, 30, 7]


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("node2vek", {}, "did you mean 'node2vec'"),
        ("deepwalk", {"dimension": 8}, "did you mean 'dim'"),
        ("deepwalk", {"seed": -1}, "seed"),
        ("deepwalk", {"threads": 0}, "threads"),
        ("cane", {}, "needs node text"),
    ],
)
def test_mistakes_are_input_errors(method, arguments, message):
    with pytest.raises(nrlflow.InputError, match=message):
        nrlflow.embed(nx.path_graph(3), method, **arguments)


def test_a_dense_method_refuses_a_huge_graph():
    with pytest.raises(nrlflow.InputError, match=r"needs about [\d,]+ GB"):
        nrlflow.embed(sparse.eye_array(10**6, k=1), "isomap")


@pytest.mark.parametrize(
    "call",
    [
        nrlflow.embed,
        nrlflow.fit,
        lambda graph, method, **params: nrlflow.compare(graph, methods={method: params}),
    ],
)
def test_work_that_would_take_days_is_refused(call):
    with pytest.raises(nrlflow.InputError, match="allow_large"):
        call(nx.karate_club_graph(), "line", samples=10**15)


def test_asking_again_lifts_the_refusal(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 1e-9)
    club = nx.karate_club_graph()
    with pytest.raises(nrlflow.InputError, match="allow_large"):
        nrlflow.embed(club, "prone", dim=4)
    assert nrlflow.embed(club, "prone", dim=4, allow_large=True).vectors.shape == (34, 4)
    assert len(nrlflow.fit(club, "prone", dim=4, allow_large=True).recommend([0])) == 10
    assert len(nrlflow.compare(club, methods=["prone"], tasks=["link_prediction"], allow_large=True))
