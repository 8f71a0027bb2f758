"""How a measurement behind one figure describes itself to the workflow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs, Need
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Finding(NamedTuple):
    """`holds` is None when the run could not test it."""

    holds: bool | None
    evidence: str


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """`measure` runs as a cached job; the report calls `draw` and `judge` on the table that it gave.

    `measure` gets the embeddings of the methods that the study lists for the figure, by their labels.
    `judge` answers the claims that cite the figure, by name. A `timed` job gets all cores to itself.
    """

    options: type[Settings]
    measure: Callable[[Inputs, Mapping[str, Embedding], Any], "pd.DataFrame"]
    draw: Callable[["Figure", "pd.DataFrame", Any], None]
    judge: Callable[["pd.DataFrame", Any], Mapping[str, Finding]] = lambda table, options: {}
    needs: Callable[[Any], Mapping[str, Need]] = lambda options: {}
    timed: bool = False
