"""Node classification against scikit-learn's one-vs-rest LIBLINEAR, on the same vectors and splits.

LIBLINEAR runs on one thread, so the peer gets the splits spread over the same threads as ours.
"""

from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from harness import compare, load_dataset, timed
from nrlflow.embedding import Embedding
from nrlflow.evaluate import classification
from nrlflow.graph.dataset import Dataset
from nrlflow.models.learners import scale
from nrlflow.split.nodes import split_nodes
from nrlflow.threads import parallel_map
from nrlflow.train.registry import find_method
from nrlflow.train.run import embed

METRICS = ("micro", "macro")


@cache
def trained(dataset: str, method: str, dim: int) -> tuple[Dataset, Embedding]:
    data = load_dataset(dataset)
    data = Dataset(data.graph.undirected(), data.labels)
    return data, embed(find_method(method), data, find_method(method).params(dim=dim))


def liblinear(data: Dataset, embedding: Embedding, protocol: classification.Protocol) -> np.ndarray:
    vectors, members = scale(embedding.vectors, protocol.scaling), data.labels.members.toarray()

    def run(job: tuple[float, int]) -> list[float]:
        train, test = split_nodes(data.labels.labelled(), np.arange(0), *job, seed=0)
        if protocol.classifier == "svm":
            one = LinearSVC(C=protocol.C, dual=False)
        else:
            one = LogisticRegression(C=protocol.C, solver="liblinear")
        seen = members[train].any(axis=0)
        model = OneVsRestClassifier(one).fit(vectors[train], members[train][:, seen])
        scores = np.full(members[test].shape, -np.inf)
        scores[:, seen] = model.decision_function(vectors[test])
        chosen = (-scores).argsort(axis=1).argsort(axis=1) < members[test].sum(axis=1, keepdims=True)
        return [f1_score(members[test], chosen, average=kind, zero_division=0) for kind in METRICS]

    jobs = [(ratio, split) for ratio in protocol.train_ratios for split in range(protocol.repeats)]
    return np.reshape(parallel_map(run, jobs), (-1, protocol.repeats, len(METRICS))).mean(axis=1)


def side_by_side(dataset: str, method: str, dim: int, **settings: object) -> None:
    data, embedding = trained(dataset, method, dim)
    shared = {"train_ratios": (0.1, 0.5, 0.9), "repeats": 2, "rule": "top_k", "reserve": 0}
    protocol = classification.Protocol(**shared | settings)
    ours, rows = timed(lambda: classification.score_vectors(data, embedding, protocol, 0), repeats=3)
    theirs, expected = timed(lambda: liblinear(data, embedding, protocol))
    values = [row.value for row in rows if row.metric != "accuracy"]
    gap = np.abs(np.reshape(values, (-1, protocol.repeats, len(METRICS))).mean(axis=1) - expected).max()
    job = f"{dataset}, {method}, {dim} columns, {protocol.classifier}, C = {protocol.C:g}"
    compare(job, "LIBLINEAR", theirs, ours, f"Largest gap in mean F1: {gap:.4f}")


def logistic() -> None:
    side_by_side("blogcatalog", "node2vec", 128, C=1, scaling="none")
    side_by_side("ppi", "node2vec", 128, C=1, scaling="unit_rows")
    side_by_side("cora", "node2vec", 128, C=1, scaling="none", repeats=10)


def svm() -> None:
    settings = {"classifier": "svm", "C": 100, "scaling": "unit_columns"}
    side_by_side("blogcatalog", "node2vec", 128, **settings)
    side_by_side("blogcatalog", "spectral", 500, train_ratios=(0.1,), **settings)


CASES = {"logistic": logistic, "svm": svm}
