"""How edges are to be split, and the result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from nrlflow.errors import InputError
from nrlflow.files import load_arrays, save_arrays
from nrlflow.graph.dataset import Dataset
from nrlflow.settings import Settings

Kind = Literal["fair", "time", "time_per_source", "given", "validation", "node2vec", "neu", "cane"]
PAPERS_KINDS = ("node2vec", "neu", "cane")
Ratio = Annotated[float, Field(gt=0, lt=1)]

SHARED_SOURCE, GIVEN = "shared_source", "given"  # kinds of negatives
INNER_RATIO = 0.8
TUNING_SHARE = 0.2


class SplitParams(Settings):
    """`fair` holds out random node pairs, a pair's two directions together. `node2vec` does so without
    cutting a component, `neu` without taking a node's last edge. `cane` splits the directed edges.
    `time` and `time_per_source` hold out the latest edges. `given` tests the data's own test edges, and
    `validation` its validation edges.

    `tuning_share` of the held-out edges are never tested, and so can tune a model. With `symmetrise`,
    methods get the training edges as an undirected graph.
    """

    kind: Kind = "fair"
    train_ratio: Ratio = 0.8
    split: NonNegativeInt = 0
    symmetrise: bool = False
    tuning_share: Ratio = TUNING_SHARE

    @classmethod
    def default(cls, by_time: bool) -> Self:
        return cls(kind="time" if by_time else "fair")

    def inner(self) -> Self:
        """The split of the training graph on which a method's parameters are chosen."""
        kind = "validation" if self.kind == "given" else self.kind
        return self.model_copy(update={"train_ratio": INNER_RATIO, "kind": kind})


class Splits(Settings):
    """What the protocols of all link tasks say about their splits. `random` is another name for `fair`.

    Unless `split` is set, it is the data's own, else by time if the edges have times, else fair.
    """

    split: Literal["random", "fair", "time", "time_per_source", "given", "node2vec", "neu", "cane"] | None = (
        None
    )
    train_ratios: tuple[Ratio, ...] = Field((0.8,), min_length=1)
    repeats: PositiveInt = 3
    tuning_share: Ratio = TUNING_SHARE

    def for_data(self, has_test_edges: bool, has_times: bool) -> Self:
        if self.split == "given" and not has_test_edges:
            raise InputError("split: given needs test edges: give test_edges=FILE.")
        if self.split in ("time", "time_per_source") and not has_times:
            raise InputError(
                f"split: {self.split} needs the edges' times: name their column in columns={{time: …}}."
            )
        default = "given" if has_test_edges else SplitParams.default(has_times).kind
        return self.model_copy(update={"split": "fair" if self.split == "random" else self.split or default})

    def splits(self) -> list[SplitParams]:
        kind: Kind = "fair" if self.split in (None, "random") else self.split
        ratios = self.train_ratios[:1] if kind == "given" else self.train_ratios
        repeats = self.repeats if kind in ("fair", *PAPERS_KINDS) else 1
        return [
            SplitParams(kind=kind, train_ratio=ratio, split=split, tuning_share=self.tuning_share)
            for ratio in ratios
            for split in range(repeats)
        ]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Edges (m × 2), and the pairs that they should outrank, by the way those were drawn."""

    edges: np.ndarray
    negatives: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class EdgeSplit:
    """`held_out` has every edge that `train` lacks; on a bipartite graph an undirected one starts on the
    first side. `test` is what link prediction scores, and `tuning` what its scorers may learn from.

    Tuning edges are held out too, except in the papers' splits, which have only training edges to offer.
    A given split without validation edges has none. `note` tells the reader what was held out.
    """

    train: Dataset
    params: SplitParams
    held_out: np.ndarray
    test: Pairs
    tuning: Pairs
    note: str = ""

    def save_pairs(self, path: str | Path) -> None:
        arrays = {"params": np.array(self.params.model_dump_json()), "held_out": self.held_out}
        arrays["note"] = np.array(self.note)
        for part, pairs in (("test", self.test), ("tuning", self.tuning)):
            arrays[part] = pairs.edges
            arrays |= {f"{part}:{kind}": drawn for kind, drawn in pairs.negatives.items()}
        save_arrays(path, arrays)

    @classmethod
    def load(cls, train: Dataset, path: str | Path) -> Self:
        arrays = load_arrays(path)

        def pairs(part: str) -> Pairs:
            names = [name for name in arrays if name.startswith(f"{part}:")]
            return Pairs(arrays[part], {name.partition(":")[2]: arrays[name] for name in names})

        params = SplitParams.model_validate_json(arrays["params"].item())
        return cls(train, params, arrays["held_out"], pairs("test"), pairs("tuning"), str(arrays["note"]))
