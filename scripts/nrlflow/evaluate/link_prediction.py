"""Link prediction: the chance that a held-out edge outscores a pair that is no edge."""

from collections.abc import Callable
from functools import partial
from typing import Literal, Self, get_args

import numpy as np
from pydantic import Field, model_validator

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.evaluate import heuristics, pair_scorers
from nrlflow.evaluate.chooser import Chooser
from nrlflow.evaluate.control_vectors import degree_vectors, random_vectors
from nrlflow.evaluate.pair_scorers import Operator, ScorePairs, Scorer, Similarity, auc, fitted, similarity
from nrlflow.evaluate.score import Score
from nrlflow.progress import log
from nrlflow.split.edges import SHARED_SOURCE, EdgeSplit, Kind, SplitParams, Splits
from nrlflow.split.negatives import Negatives
from nrlflow.text.tfidf import tfidf


class Protocol(Splits):
    """The defaults are the fair protocol.

    The scorer `auto` is chosen on the tuning pairs. `best_on_test` is NEU's rule, and optimistic: the
    highest test AUC of the three similarities. CANE's split brings its own negatives.
    """

    split: Kind = "fair"
    symmetrise: bool = False
    negatives: tuple[Negatives, ...] = Field(("uniform", "degree_matched"), min_length=1)
    scorers: tuple[Literal["auto", "best_on_test", "model", Similarity, Operator], ...] = Field(
        ("auto",), min_length=1
    )

    @model_validator(mode="after")
    def _auto_needs_held_out_pairs(self) -> Self:
        if "auto" in self.scorers and self.split != "fair":
            raise ValueError(
                f"the split {self.split} has no pairs to choose a scorer on; give scorers: [dot]"
            )
        return self

    def splits(self) -> list[SplitParams]:
        update = {"kind": self.split, "symmetrise": self.symmetrise}
        return [params.model_copy(update=update) for params in super().splits()]


def _overlap(measure: heuristics.Overlap, split: EdgeSplit, negatives: str, seed: int) -> Scorer:
    return partial(heuristics.overlap, split.train.graph, measure=measure)


def _attachment(split: EdgeSplit, negatives: str, seed: int) -> Scorer:
    return partial(heuristics.preferential_attachment, split.train.graph)


def _degree(split: EdgeSplit, negatives: str, seed: int) -> Scorer:
    graph = split.train.graph
    vectors = degree_vectors(graph)

    def features(pairs: np.ndarray) -> np.ndarray:
        u, v = vectors[pairs[:, 0]], vectors[pairs[:, 1]]
        return np.hstack([u, v, u * v] if graph.directed or graph.sides is not None else [u + v, u * v])

    return fitted(features, split.tuning.edges, split.tuning.negatives[negatives])[0]


def _random(split: EdgeSplit, negatives: str, seed: int) -> Scorer:
    return similarity(random_vectors(split.train.graph, seed), "cosine")


def _tfidf(split: EdgeSplit, negatives: str, seed: int) -> Scorer:
    if split.train.text is None:
        raise InputError("tfidf needs node text: give text=FILE.")
    words = tfidf(split.train.text)
    return pair_scorers.in_blocks(lambda pairs: words[pairs[:, 0]].multiply(words[pairs[:, 1]]).sum(axis=1))


CONTROLS: dict[str, Callable[[EdgeSplit, str, int], Scorer]] = {
    **{measure: partial(_overlap, measure) for measure in get_args(heuristics.Overlap)},
    "preferential_attachment": _attachment,
    "degree": _degree,
    "random": _random,
    "tfidf": _tfidf,
}


def score(
    split: EdgeSplit,
    subject: Embedding | Chooser | str,
    protocol: Protocol,
    seed: int,
    score_pairs: ScorePairs | None = None,
) -> list[Score]:
    """Score an embedding of `split.train`, or the control of that name."""
    rows = []
    for negatives in _usable_negatives(split, protocol):
        if isinstance(subject, str):
            values = {"": _test(split, negatives, CONTROLS[subject](split, negatives, seed))}
        elif isinstance(subject, Chooser):
            if split.params.kind != "fair":
                raise InputError(f"The split {split.params.kind} holds out no pairs for auto to choose on.")
            values = {"": _test(split, negatives, subject.pair_scorer(split.train, split.tuning, negatives))}
        else:
            own = pair_scorers.own_scorer(subject, split.train, score_pairs)
            values = {
                name: _measure(split, negatives, subject.vectors, own, name) for name in protocol.scorers
            }
        for name, value in values.items():
            variant = name if len(values) > 1 else ""
            rows.append(Score("auc", split.params.train_ratio, split.params.split, value, negatives, variant))
    return rows


def validate(
    split: EdgeSplit,
    embedding: Embedding | Chooser,
    protocol: Protocol,
    seed: int,
    score_pairs: ScorePairs | None = None,
) -> float:
    """The mean AUC of the first scorer, on a split of the training graph."""
    first = protocol.model_copy(update={"scorers": protocol.scorers[:1]})
    return float(np.mean([row.value for row in score(split, embedding, first, seed, score_pairs)]))


def choose_scorer(
    split: EdgeSplit, negatives: str, vectors: np.ndarray, own: Scorer | None
) -> tuple[str, Scorer]:
    """The name and function of the scorer that ranks the tuning pairs best; of equals, the simplest."""
    edges, others = split.tuning.edges, split.tuning.negatives[negatives]
    scorers = ({"model": own} if own else {}) | {
        name: similarity(vectors, name) for name in get_args(Similarity)
    }
    if not (len(edges) and len(others)):
        return next(iter(scorers.items()))
    merits = {name: auc(*_apply(scorer, edges, others)) for name, scorer in scorers.items()}
    products = pair_scorers.operator_features(vectors, "Hadamard")
    scorers["Hadamard"], merits["Hadamard"] = fitted(products, edges, others)
    best = max(merits, key=merits.__getitem__)
    log.info("%s negatives: %s ranks the tuning pairs best (AUC %.3f)", negatives, best, merits[best])
    return best, scorers[best]


def _usable_negatives(split: EdgeSplit, protocol: Protocol) -> list[str]:
    wanted = [SHARED_SOURCE] if split.params.kind == "cane" else list(dict.fromkeys(protocol.negatives))
    usable = [str(kind) for kind in wanted if len(split.test.negatives[kind])]
    if not usable:
        raise InputError(
            "Link prediction found no unlinked pair to rank held-out edges against: the graph is complete, "
            "or too small. Leave link_prediction out of tasks."
        )
    return usable


def _measure(split: EdgeSplit, negatives: str, vectors: np.ndarray, own: Scorer | None, name: str) -> float:
    if name == "best_on_test":
        return max(_measure(split, negatives, vectors, own, each) for each in get_args(Similarity))
    if name == "auto":
        scorer = choose_scorer(split, negatives, vectors, own)[1]
    elif name == "model":
        scorer = own or similarity(vectors, "dot")
    elif name in pair_scorers.OPERATORS:
        features = pair_scorers.operator_features(vectors, name)
        scorer = fitted(features, split.tuning.edges, split.tuning.negatives[negatives])[0]
    else:
        scorer = similarity(vectors, name)
    return _test(split, negatives, scorer)


def _test(split: EdgeSplit, negatives: str, scorer: Scorer) -> float:
    positive, negative = _apply(scorer, split.test.edges, split.test.negatives[negatives])
    if negatives == SHARED_SOURCE:
        return float(np.mean((positive > negative) + (positive == negative) / 2))
    return auc(positive, negative)


def _apply(scorer: Scorer, edges: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores = np.asarray(scorer(np.vstack([edges, others])))
    if np.isnan(scores).any():
        raise InputError(
            "A pair's score is NaN; the vectors must be finite, and not so large as to overflow."
        )
    return scores[: len(edges)], scores[len(edges) :]
