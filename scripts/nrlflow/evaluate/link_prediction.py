"""Link prediction: how held-out edges rank among pairs that are no edges."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nrlflow import metrics
from nrlflow.errors import InputError
from nrlflow.evaluate import variants
from nrlflow.evaluate.score import Score, mean_jackknife, ranking_jackknife
from nrlflow.models.links import Operator, Scorer, Similarity
from nrlflow.models.model import Model
from nrlflow.models.vectors import SIMILARITIES, VectorModel
from nrlflow.split.edge_split import GIVEN, PAPERS_KINDS, SHARED_SOURCE, EdgeSplit, SplitParams, Splits
from nrlflow.split.negatives import Negatives

Metric = Annotated[str, Field(pattern=r"^(auc|average_precision|mrr|hits_at_[1-9]\d*)$")]
METRICS_OF_GIVEN_SPLITS = ("auc", "mrr", "hits_at_10", "hits_at_100")


class Protocol(Splits):
    """The defaults are the fair protocol. The first of `metrics` ranks the methods.

    The scorer `auto` is chosen on the tuning pairs. `best_on_test` is NEU's rule, and optimistic: the
    highest test AUC of the three similarities. CANE's split brings its own negatives, and so may the data.
    `unseen`, `learn_from` and `threshold` are for experiments on the papers' figures.
    """

    symmetrise: bool = False
    negatives: tuple[Negatives, ...] = Field(("uniform", "degree_matched"), min_length=1)
    scorers: tuple[Literal["auto", "best_on_test", "model", Similarity, Operator], ...] = Field(
        ("auto",), min_length=1
    )
    metrics: Annotated[tuple[Metric, ...], Field(min_length=1)] | None = None
    unseen: variants.Unseen | None = None
    learn_from: Literal["test"] | None = None
    threshold: variants.Threshold | None = None

    @model_validator(mode="after")
    def _variants_suit_the_split(self) -> Self:
        if self.unseen and self.split != "cane":
            raise ValueError("unseen needs split: cane; the other splits skip no test edge")
        if self.learn_from and self.split not in PAPERS_KINDS:
            raise ValueError("learn_from needs a paper's split; the others hold out pairs to learn from")
        return self

    @model_validator(mode="after")
    def _auto_needs_held_out_pairs(self) -> Self:
        if "auto" in self.scorers and self.split in PAPERS_KINDS:
            raise ValueError(
                f"the split {self.split} has no pairs to choose a scorer on; give scorers: [dot]"
            )
        return self

    def splits(self) -> list[SplitParams]:
        return [params.model_copy(update={"symmetrise": self.symmetrise}) for params in super().splits()]


def score(model: Model, split: EdgeSplit, protocol: Protocol, seed: int) -> list[Score]:
    """Score a model of `split.train`. Only plain vectors are scored by each of the protocol's scorers."""
    if split.params.kind in PAPERS_KINDS and model.kind.chooses:
        raise InputError(f"The split {split.params.kind} holds out no pairs for auto to choose on.")
    split = variants.with_unseen_nodes(split, protocol.unseen, seed) if protocol.unseen else split
    split = variants.learning_from_test(split) if protocol.learn_from else split
    names = protocol.scorers if isinstance(model, VectorModel) else ("auto",)
    wanted = protocol.metrics or (METRICS_OF_GIVEN_SPLITS if split.params.kind == "given" else ("auc",))

    def scores(negatives: str, name: str) -> list[Score]:
        if name == "best_on_test":
            return max((scores(negatives, each) for each in SIMILARITIES), key=lambda rows: rows[0].value)
        scorer = model.pair_scorer(model.tune_for("link_prediction", split, negatives, name))
        if protocol.threshold:
            scorer = variants.deciding(scorer, protocol.threshold, split.tuning, negatives)
        return list(_test(split, negatives, scorer, wanted))

    return [
        row._replace(variant=name if len(names) > 1 else "")
        for negatives in _usable_negatives(split, protocol)
        for name in names
        for row in scores(negatives, name)
    ]


def validate(model: Model, split: EdgeSplit, protocol: Protocol, seed: int) -> float:
    """The first metric of the first scorer, on a split of the training graph."""
    rows = score(model, split, protocol.model_copy(update={"scorers": protocol.scorers[:1]}), seed)
    return float(np.mean([row.value for row in rows if row.metric == rows[0].metric]))


def _usable_negatives(split: EdgeSplit, protocol: Protocol) -> list[str]:
    brought = [kind for kind in (SHARED_SOURCE, GIVEN) if kind in split.test.negatives]
    usable = [
        str(kind) for kind in brought or dict.fromkeys(protocol.negatives) if len(split.test.negatives[kind])
    ]
    if not usable:
        raise InputError(
            "Link prediction found no unlinked pair to rank held-out edges against: the graph is complete, "
            "or too small. Leave link_prediction out of tasks."
        )
    return usable


def _test(split: EdgeSplit, negatives: str, scorer: Scorer, wanted: tuple[str, ...]) -> Iterator[Score]:
    edges, others = split.test.edges, split.test.negatives[negatives]
    scores = np.asarray(scorer(np.vstack([edges, others.reshape(-1, 2)])))
    if np.isnan(scores).any():
        raise InputError(
            "A pair's score is NaN; the vectors must be finite, and not so large as to overflow."
        )
    positive, negative = scores[: len(edges)], scores[len(edges) :].reshape(others.shape[:-1])
    if negatives == SHARED_SOURCE:
        negative = negative[:, None]
    for metric in wanted:
        if negative.ndim == 2 and metric == "auc":  # each edge meets only its own negatives
            wins = (positive[:, None] > negative) + (positive[:, None] == negative) / 2
            value, blocks = mean_jackknife(wins.mean(axis=1), edges[:, 0])
        else:
            pooled = metric == "average_precision"
            rivals, ends = (negative.ravel(), others.reshape(-1, 2)) if pooled else (negative, others)
            value, blocks = ranking_jackknife(
                metrics.by_name(metric), positive, rivals, edges[:, 0], ends[..., 0]
            )
        count = negative.size if metric == "average_precision" else np.size(negative, -1)
        chance = metrics.chance(metric, len(positive), count)
        yield Score(
            metric, split.params.train_ratio, split.params.split, value, negatives, "", chance, blocks
        )
