"""Every node's graphlet degree vector, as a table to take away."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from nrlflow.analyses.analysis import Analysis
from nrlflow.embedding import Embedding
from nrlflow.graphlets.orbits import STAGE, OrbitParams
from nrlflow.recipe import Inputs, Need

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: OrbitParams) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(inputs.made["orbits"]).add_prefix("orbit_")
    table.insert(0, "id", inputs.data.graph.ids)
    return table


def draw(figure: "Figure", table: "pd.DataFrame", options: OrbitParams) -> None:
    figure.set_size_inches(9, 3.4)
    axes = figure.subplots()
    low, middle, high, most = np.percentile(table.drop(columns="id"), [25, 50, 75, 100], axis=0)
    orbits = np.arange(len(middle))
    axes.vlines(orbits, low, high, color="C0", alpha=0.4, lw=4, label="middle half of the nodes")
    axes.plot(orbits, middle, "o", color="C0", ms=3, label="median")
    axes.plot(orbits, most, "_", color="C1", label="largest")
    axes.set_yscale("symlog", linthresh=1)
    axes.set(xlabel="orbit", ylabel="count at a node", ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=3)


ANALYSIS = Analysis(
    options=OrbitParams, measure=measure, draw=draw, needs=lambda options: {"orbits": Need(STAGE, options)}
)
