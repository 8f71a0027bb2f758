"""What Micro-F1 `auto` would give up on deezer_hu to match the neighbours' vote in Macro-F1.

Nothing is chosen by this: the thresholds that are set on the test labels only show what is out of reach.
"""

from functools import partial

import numpy as np

import nrlflow
from harness import load_dataset
from nrlflow.evaluate.classification import Protocol, metrics, score
from nrlflow.evaluate.learners import Learner
from nrlflow.split.nodes import split_nodes
from nrlflow.threads import parallel_map, thread_count
from nrlflow.train.methods import auto, candidates
from nrlflow.train.run import embed

WEIGHTS = np.arange(11) / 10  # of Macro-F1, beside a weight of 1 for Micro-F1


def best_thresholds(scores: np.ndarray, truth: np.ndarray) -> list[np.ndarray]:
    """One for each label, for each weight. With Micro-F1 linearised the labels part, so it is iterated."""
    order, labels = np.argsort(-scores, axis=0), np.arange(truth.shape[1])
    hits = np.vstack([np.zeros(len(labels)), np.take_along_axis(truth, order, 0).cumsum(axis=0)])
    cuts = np.vstack([np.full(len(labels), np.inf), np.take_along_axis(scores, order, 0)])
    sizes, found = np.arange(len(hits))[:, None] + hits[-1], []
    macro = 2 * hits / np.maximum(sizes, 1) / len(labels)
    for weight in WEIGHTS:
        given = hits[-1].astype(int)
        for _ in range(8):
            total = sizes[given, labels].sum()
            micro = 2 * hits[given, labels].sum() / total
            given = ((2 * hits - micro * sizes) / total + weight * macro).argmax(axis=0)
        found.append(cuts[given, labels])
    return found


def frontiers(learner: Learner, members: np.ndarray, ratio: float, split: int) -> list[list[list[float]]]:
    """Micro- and Macro-F1 at each weight, with thresholds set on the training and on the test labels."""
    train, test = split_nodes(np.arange(len(members)), np.empty(0, int), ratio, split, 0)
    fitted = learner(train, members[train])
    scores, held_out = fitted.scores(test), fitted.held_out()
    return [
        [
            list(metrics(members[test], scores >= cuts, Protocol()).values())
            for cuts in best_thresholds(*known)
        ]
        for known in ((held_out, members[train[: len(held_out)]]), (scores, members[test]))
    ]


def deezer() -> None:
    data = load_dataset("deezer_hu")
    chooser = auto.Auto(embed(candidates.METHOD, data, candidates.Params(), 0))
    single = nrlflow.enhance(
        nrlflow.embed(data.graph, "node2vec", threads=thread_count()), data.graph, rounds=3
    )
    for ratio in (0.1, 0.5):
        protocol, means = Protocol(train_ratios=[ratio], reserve=0), {}
        for name, subject in (("auto", chooser), ("node2vec+neu", single), ("wvrn", "wvrn")):
            values = [row.value for row in score(data, subject, protocol, 0)]
            means[name] = np.reshape(values, (-1, 2)).mean(axis=0)
            print(f"{ratio:.0%}, {name}: Micro-F1 {means[name][0]:.4f}, Macro-F1 {means[name][1]:.4f}")
        job = partial(frontiers, chooser.learner(data), data.labels.members.toarray(), ratio)
        curves = np.mean(parallel_map(job, range(protocol.repeats)), axis=0)
        for basis, curve in zip(("training", "test"), curves, strict=True):
            micro = np.interp(means["wvrn"][1], curve[:, 1], curve[:, 0], right=np.nan)
            print(f"{ratio:.0%}, auto at wvrn's Macro-F1 by the {basis} labels: Micro-F1 {micro:.4f}")


CASES = {"deezer": deezer}
