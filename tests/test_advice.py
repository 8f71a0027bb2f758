from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nrlflow
import scoring
from nrlflow.embedding import Embedding
from nrlflow.evaluate import classification
from nrlflow.evaluate.advice import advise, standings
from nrlflow.evaluate.intervals import paired, samples
from nrlflow.graph.dataset import Labels
from nrlflow.graph.generated import synthetic_citations

DATA = synthetic_citations()
TOPICS = DATA.labels.members.toarray()
FOLDS = classification.Protocol(train_ratios=[0.5], repeats=1, folds=10)


def scores(data, subjects, protocol=FOLDS):
    rows = [
        {"method": name, "negatives": row.protocol, **row._asdict()}
        for name, subject in subjects.items()
        for row in scoring.on_labels(classification.score)(data, subject, protocol, 0)
    ]
    return pd.DataFrame(rows)


def noisy_topics(seed, noise=0.7):
    return Embedding(DATA.graph.ids, TOPICS + noise * np.random.default_rng(seed).normal(size=TOPICS.shape))


def with_labels(labels):
    return replace(DATA, labels=Labels.from_pairs(np.arange(len(labels)), labels, 400))


def test_without_blocks_the_interval_is_students():
    first, second = np.random.default_rng(0).normal(size=(2, 8))
    ours = paired(*(samples(pd.DataFrame({"split": range(8), "value": each})) for each in (first, second)))
    assert (ours.low, ours.high) == pytest.approx(stats.ttest_rel(first, second).confidence_interval())


def test_trainings_that_differ_only_in_seed_tie_and_a_better_one_is_ahead():
    """Student's interval over the overlapping splits calls most of these pairs different."""
    protocol = classification.Protocol(train_ratios=[0.1])
    subjects = {seed: noisy_topics(seed) for seed in range(16)} | {"better": noisy_topics(99, noise=0.5)}
    rows = scores(DATA, subjects, protocol).query("metric == 'accuracy'")
    table = {name: samples(own) for name, own in rows.groupby("method", sort=False)}
    outcomes = [paired(table[a], table[b]).outcome() for a, b in combinations(range(16), 2)]
    assert outcomes.count("tied") >= 0.9 * len(outcomes)
    assert all(paired(table["better"], table[seed]).outcome() == "ahead" for seed in range(16))


def test_seeds_that_disagree_widen_the_interval():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        [(seed, split) for seed in range(3) for split in range(10)], columns=["seed", "split"]
    )
    noise = rng.normal(0, 0.001, 30)
    zero = samples(rows.assign(value=0))
    assert paired(samples(rows.assign(value=0.01 + noise)), zero).outcome() == "ahead"
    assert (
        paired(samples(rows.assign(value=0.01 + 0.02 * (rows["seed"] - 1) + noise)), zero).outcome() == "tied"
    )


def test_random_labels_are_at_chance():
    subjects = {
        "vectors": noisy_topics(0),
        "wvrn": "wvrn",
        "degree": "degree",
        "label_spreading": "label_spreading",
    }
    verdicts = [
        advise(
            scores(with_labels(np.random.default_rng([1, seed]).integers(3, size=200)), subjects),
            list(subjects)[1:],
        )
        for seed in range(20)
    ]
    assert sum(advice.verdict == "at_chance" for advice in verdicts) >= 18


def test_a_clear_winner_is_advised_and_a_tied_control_suffices():
    advice = advise(scores(DATA, {"wvrn": "wvrn", "exact": noisy_topics(0, 0.1)}), ["wvrn"])
    assert (advice.method, advice.verdict, advice.simple_rule) == ("exact", "use", "wvrn")
    assert advice.chance == pytest.approx(0.25, abs=0.01)
    tied = scores(DATA, {"wvrn": "wvrn", "again": "wvrn", "random": "random"})
    assert advise(tied, ["again", "random"]).verdict == "simple_rule_suffices"


def test_the_advised_score_is_that_of_the_answers():
    """The neighbours' vote gains much from more labels, so scores at 10% and 50% of them are far too low."""
    found = []
    for seed in range(6):
        known = np.random.default_rng(seed).permutation(400)[:100]
        data = replace(DATA, labels=Labels.from_pairs(known, TOPICS.argmax(axis=1)[known], 400))
        rows = scores(data, {"wvrn": "wvrn"}, classification.Protocol(folds=10))
        table = scoring.model_of(data, "wvrn").predict()
        truth = np.mean(TOPICS.argmax(axis=1)[table["node"].astype(int)] == table["label"].astype(int))
        found.append(
            [
                truth,
                advise(rows, []).score,
                rows.query("metric == 'accuracy' and negatives == ''")["value"].mean(),
            ]
        )
    truth, advised, at_low_shares = np.mean(found, axis=0)
    assert advised == pytest.approx(truth, abs=0.03)
    assert at_low_shares < truth - 0.1


def test_rare_classes_are_ranked_by_the_auc():
    rare = np.arange(400) % 25 == 0
    vectors = np.random.default_rng(0).normal(size=(400, 2)) + 2 * rare[:, None] * [1, 0]
    rows = scores(
        with_labels(rare.astype(int)), {"random": "random", "good": Embedding(DATA.graph.ids, vectors)}
    )
    advice = advise(rows, ["random"])
    assert (advice.method, advice.metric, advice.verdict) == ("good", "auc", "use")
    assert advice.score == pytest.approx(stats.norm.cdf(2 / np.sqrt(2)), abs=0.06)


def test_the_lowest_error_leads():
    rows = pd.DataFrame({"method": list("aabb"), "metric": "mae", "split": [0, 1] * 2, "value": [5, 5, 1, 1]})
    assert standings(rows)["top"].to_dict() == {"b": True, "a": False}


def test_seeds_repeat_the_training_on_the_same_splits():
    task = {"task": "classification", "train_ratios": [0.1], "repeats": 2, "folds": 0}
    given = {
        "labels": dict(enumerate(TOPICS.argmax(axis=1))),
        "methods": {"node2vec": {"dim": 2}},
        "tasks": [task],
    }
    once, thrice = (
        nrlflow.compare(DATA.graph, **given, seeds=seeds).query("metric == 'accuracy'").set_index("method")
        for seeds in (1, 3)
    )
    assert set(thrice["n"]) == {6}
    assert (
        thrice["mean"]["wvrn"] == once["mean"]["wvrn"]
        and thrice["mean"]["node2vec"] != once["mean"]["node2vec"]
    )
