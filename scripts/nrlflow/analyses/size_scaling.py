"""node2vec's time against the size of Erdős–Rényi graphs. The figure's data set plays no part."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, PositiveFloat
from scipy import sparse

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings
from nrlflow.threads import use_threads
from nrlflow.train.methods.node2vec import METHOD, Params
from nrlflow.walks.corpus import STAGE

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STEEPEST = 1.15


class Options(Settings):
    nodes: tuple[Annotated[int, Field(ge=2)], ...] = Field(default=(100, 1000, 10_000), min_length=2)
    degree: PositiveFloat = 10
    node2vec: Params = Params.model_validate({})


def erdos_renyi(nodes: int, degree: float, seed: int) -> Graph:
    ends = np.random.default_rng(seed).integers(nodes, size=(2, round(nodes * degree / 2)))
    return Graph.from_matrix(sparse.coo_array((np.ones(ends.shape[1]), ends), (nodes, nodes))).simple()


def _seconds(nodes: int, options: Options, seed: int) -> tuple[float, float]:
    data = Dataset(erdos_renyi(nodes, options.degree, seed))
    with tempfile.TemporaryDirectory(prefix="nrlflow-", ignore_cleanup_errors=True) as folder:
        path, started = Path(folder, "walks"), time.process_time()
        STAGE.write(Inputs(data, seed), METHOD.needs(options.node2vec)["walks"].params, path)
        walked = time.process_time()
        METHOD.fit(Inputs(data, seed, {"walks": STAGE.read(path)}), options.node2vec)
        return walked - started, time.process_time() - started


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    with use_threads(1):  # CPU time on one thread hardly depends on what else the machine runs
        _seconds(min(options.nodes), options, inputs.seed)  # so that no timed run compiles
        rows = [(nodes, *_seconds(nodes, options, inputs.seed)) for nodes in sorted(options.nodes)]
    return pd.DataFrame(rows, columns=["nodes", "walk_seconds", "seconds"])


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(5.5, 3.6)
    axes, nodes = figure.subplots(), table["nodes"]
    axes.loglog(nodes, table["seconds"], "o-", label="walks and training")
    axes.loglog(nodes, table["walk_seconds"], "s-", label="walks")
    axes.loglog(nodes, nodes * table["seconds"].iloc[-1] / nodes.iloc[-1], "--", color="grey", label="linear")
    axes.set(xlabel="nodes", ylabel="CPU seconds on one thread")
    axes.legend()


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    power = np.polyfit(np.log(table["nodes"]), np.log(table["seconds"]), 1)[0]
    evidence = (
        f"From {table['nodes'].min():,} to {table['nodes'].max():,} nodes, time grows with "
        f"the exponent {power:.2f} (the bar is {STEEPEST})."
    )
    return {"linear": Finding(bool(power <= STEEPEST), evidence)}


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
