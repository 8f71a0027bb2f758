"""How methods and their cached intermediates describe themselves to the workflow and to `embed`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Dataset, Size
from nrlflow.settings import Settings

Use = Literal["weights", "direction", "features", "text"]

BYTES_PER_WORK = 4e7


@dataclass(frozen=True)
class Inputs:
    """`made` has the result of each need, by the name that `needs` gave it.

    `checkpoint` is a file that outlives a killed job, for a long run to resume from.
    """

    data: Dataset
    seed: int = 0
    made: Mapping[str, Any] = field(default_factory=dict)
    checkpoint: Path | None = None


class Need(NamedTuple):
    """An intermediate, or another method's embedding, made from the same graph and seed."""

    recipe: "Stage | Method"
    params: Settings


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`memory` estimates the peak in bytes, without the interpreter and the data set.

    `work` is a rough count of what it does, in units that take one core about a second. It is needed
    only where time does not follow from memory.
    """

    params: type[Settings]
    memory: Callable[[Size, Any], float]
    work: Callable[[Size, Any], float] | None = None
    needs: Callable[[Any], Mapping[str, Need]] = lambda params: {}
    seeded: bool = True

    def work_for(self, size: Size, params: Settings) -> float:
        return self.work(size, params) if self.work else self.memory(size, params) / BYTES_PER_WORK


@dataclass(frozen=True, kw_only=True)
class Stage(Recipe):
    """A cached intermediate: the `STAGE` of the module that defines `write`, which makes one file."""

    rule: Literal["walks", "proximity", "graphlets", "text"]
    write: Callable[[Inputs, Any, Path], None]
    read: Callable[[Path], Any]
    file_bytes: Callable[[Size, Any], float] = lambda size, params: 0  # given where the file can be huge

    @property
    def module(self) -> str:
        return self.write.__module__


@dataclass(frozen=True, kw_only=True)
class Method(Recipe):
    """An embedding method: the `METHOD` of the module that defines `fit`.

    A data set must have at least one of the inputs in `requires`. `score_pairs` is the model's own
    score for node pairs (m × 2), if it has one. `extend` gives vectors to the new nodes of a grown
    graph without retraining. `sized` fills in the parameters whose defaults depend on the graph's size.
    Only a method that `reads_labels` is shown any. `name` is that of the module, unless it is given.
    """

    fit: Callable[[Inputs, Any], Embedding]
    citation: str
    uses: tuple[Use, ...] = ()
    requires: tuple[Literal["features", "text"], ...] = ()
    score_pairs: Callable[[Embedding, Dataset, np.ndarray], np.ndarray] | None = None
    extend: Callable[[Embedding, Inputs, Any], Embedding] | None = None
    sized: Callable[[Any, Size], Any] = lambda params, size: params
    reads_labels: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.module.rpartition(".")[2])

    @property
    def module(self) -> str:
        return self.fit.__module__
