"""The user's own split, a split by time, and graphs with types."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

import nrlflow
import scoring
from nrlflow import metrics
from nrlflow.evaluate import link_prediction
from nrlflow.graph.generated import synthetic_citations
from nrlflow.graph.read import read_dataset
from nrlflow.split.edge_split import SplitParams
from nrlflow.split.edges import split_edges

DATA = synthetic_citations(300)
EDGES = pd.DataFrame(
    np.random.default_rng(0).permutation(DATA.graph.edges()[0]), columns=["source", "target"]
)
TRUTH = pd.Series(DATA.labels.names[DATA.labels.members.indices], name="label")
PRONE = {"prone": {"dim": 8}}


def scores_of(table, method):
    return table[table["method"] == method].set_index("metric")["mean"]


def test_own_test_labels_score_the_model_that_fit_gives():
    known = {"labels": TRUTH[:60], "validation_labels": TRUTH[60:100]}
    predicted = nrlflow.fit(EDGES, "prone", dim=8, **known).predict(range(100, 300))["label"]
    # Whatever the test labels are, a class that training lacks included, the predictions stay the same.
    for test in (TRUTH[100:], pd.Series(["new", *TRUTH[:199]], range(100, 300))):
        table = nrlflow.compare(EDGES, **known, test_labels=test, methods=PRONE, tasks=["classification"])
        assert scores_of(table, "prone")["accuracy"] == pytest.approx(
            accuracy_score(test, predicted), abs=1e-6
        )
        assert set(table["n"]) == {1}


@pytest.mark.parametrize("validation", [None, EDGES[:60]])
def test_own_test_edges_and_negatives_score_the_model_that_fit_gives(validation):
    train, graph = EDGES[200:], nx.Graph(EDGES.to_numpy().tolist())
    known = {*train["source"], *train["target"]}
    others = [
        pair for pair in np.random.default_rng(0).permutation(list(nx.non_edges(graph))) if {*pair} <= known
    ]
    model = nrlflow.fit(train, "prone", dim=8, validation_edges=validation)
    for edges, negatives in ((EDGES[60:130], others[:150]), (EDGES[130:200], others[150:300])):
        edges = edges[edges.isin(known).all(axis=1)]
        test = pd.concat(
            [edges.assign(label=1), pd.DataFrame(negatives, columns=list(EDGES)).assign(label=0)]
        )
        table = nrlflow.compare(
            train, test_edges=test, validation_edges=validation, methods=PRONE, tasks=["link_prediction"]
        )
        scores = model.score_pairs(test[["source", "target"]])
        ours = scores_of(table, "prone")
        assert ours["auc"] == pytest.approx(roc_auc_score(test["label"], scores), abs=1e-6)
        assert ours["mrr"] == pytest.approx(metrics.mrr(*np.split(scores, [len(edges)])), abs=1e-6)


def test_an_overlap_in_either_direction_stops_the_run():
    with pytest.raises(nrlflow.InputError):
        nrlflow.compare(EDGES, test_edges=EDGES[:5].set_axis(["target", "source"], axis=1), methods=PRONE)


def timed(noise):
    """Edges within groups, and then a last quarter of edges that are either random or more of the same."""
    rng = np.random.default_rng(0)
    sources = rng.integers(400, size=8000)
    targets = sources // 40 * 40 + rng.integers(40, size=8000)
    targets[6000:] = rng.integers(400, size=2000) if noise else targets[6000:]
    edges = pd.DataFrame(np.sort([sources, targets], axis=0).T, columns=["source", "target"])
    edges["time"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(edges.index, "h")
    return edges.query("source != target").drop_duplicates(["source", "target"])


def test_a_future_of_noise_scores_chance_by_default():
    def auc(edges, **options):
        table = nrlflow.compare(edges, methods=PRONE, tasks=["link_prediction"], **options)
        return scores_of(table[table["protocol"] == "degree_matched"], "prone")["auc"]

    assert auc(timed(noise=True)) == pytest.approx(0.5, abs=0.05)
    assert min(auc(timed(noise=True), split="random"), auc(timed(noise=False))) > 0.75


def test_the_past_trains_and_nothing_of_the_future_reaches_a_model():
    edges = timed(noise=False)
    changed = edges.copy()
    changed.iloc[-300:, :2] = timed(noise=True).iloc[-300:, :2].to_numpy()
    changed.iloc[-1, 1] = 0
    first, second = (
        split_edges(read_dataset(each), SplitParams(kind="time"), 0) for each in (edges, changed)
    )
    time_of = {(u, v): time for u, v, time in edges.itertuples(index=False)}
    past, tuning, test = (
        [time_of[tuple(pair)] for pair in each.tolist()]
        for each in (first.train.graph.edges()[0], first.tuning.edges, first.test.edges)
    )
    assert max(past) < min(tuning) and max(tuning) < min(test)
    assert len(past) == pytest.approx(0.8 * len(edges), abs=1) == len(first.train.edge_details.pairs)
    assert not np.array_equal(np.sort(first.test.edges, axis=0)[:50], np.sort(second.test.edges, axis=0)[:50])
    assert first.train.edge_details.times.max() < min(tuning).timestamp()


def test_users_who_come_and_go_are_tested_on_their_own_latest():
    ratings = pd.DataFrame(
        [
            (f"u{user}", f"i{(user + step) % 30}", 1e9 + 100 * user + step)
            for user in range(50)
            for step in range(10)
        ],
        columns=["user", "item", "timestamp"],
    )
    data = read_dataset(ratings, bipartite=True)
    split = split_edges(data, SplitParams(kind="time"), 0)
    latest = ratings.groupby("user").tail(2)[["user", "item"]]
    assert {*map(tuple, data.graph.ids[split.held_out].tolist())} == {
        *latest.itertuples(index=False, name=None)
    }
    assert "each source's" in split.note and "0 of them (0%) touch" in split.note


def test_the_note_counts_the_test_edges_of_newcomers():
    edges = pd.DataFrame([(n, n + 1, 1e9 + n) for n in range(100)], columns=["source", "target", "time"])
    assert (
        "16 of them (100%) touch a node" in split_edges(read_dataset(edges), SplitParams(kind="time"), 0).note
    )


def typed():
    rng = np.random.default_rng(0)
    kinds = [("drug", "gene", "binds"), ("gene", "disease", "causes"), ("drug", "disease", "treats")]
    rows = [
        (f"{u}{rng.integers(30)}", f"{v}{rng.integers(30)}", kind) for u, v, kind in kinds for _ in range(200)
    ]
    return pd.DataFrame(rows, columns=["source", "target", "type"])


def kinds_of(pairs):
    return {frozenset(name.rstrip("0123456789") for name in pair) for pair in np.asarray(pairs).tolist()}


@pytest.mark.parametrize("by", ["edges", "nodes"])
def test_negatives_and_suggestions_keep_to_the_pairs_of_types_that_occur(by):
    edges = typed()
    ids = sorted({*edges["source"], *edges["target"]})
    nodes = pd.DataFrame(
        {
            "id": ids,
            "name": [name.upper() for name in ids],
            "type": [name.rstrip("0123456789") for name in ids],
        }
    )
    data = read_dataset(edges) if by == "edges" else read_dataset(edges[["source", "target"]], names=nodes)
    occurring, split = kinds_of(edges[["source", "target"]]), split_edges(data, SplitParams(), 0)
    for negatives in [*split.test.negatives.values(), *split.tuning.negatives.values()]:
        assert kinds_of(data.graph.ids[negatives]) == occurring
    for method in ("adamic_adar", "prone", "auto"):
        assert kinds_of(nrlflow.fit(data, method).recommend()[["node", "target"]]) == occurring


def test_the_type_to_predict_is_the_only_one_tested_and_suggested():
    data = read_dataset(typed(), predict_type="treats")
    split = split_edges(data, SplitParams(), 0)
    tested = np.vstack([split.held_out, *split.test.negatives.values()])
    suggested = nrlflow.fit(data, "adamic_adar").recommend()[["node", "target"]]
    assert kinds_of(data.graph.ids[tested]) == kinds_of(suggested) == {frozenset(["drug", "disease"])}
    rows = scoring.on_links(link_prediction.score)(split, "random", link_prediction.Protocol(), 0)
    assert [row.value for row in rows] == pytest.approx([0.5, 0.5], abs=0.2)
