"""DeepWalk's training time against the number of threads, up to those that the run was given."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs
from nrlflow.threads import thread_count, use_threads
from nrlflow.train.methods.deepwalk import METHOD, Params

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

NEARLY_LINEAR = 0.8


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], params: Params) -> "pd.DataFrame":
    import pandas as pd

    expected = METHOD.fit(inputs, params).vectors  # and no timed run compiles
    rows = []
    for threads in [count for count in (1, 2, 4, 8, 16) if count <= thread_count()]:
        with use_threads(threads):
            started = time.perf_counter()
            vectors = METHOD.fit(inputs, params).vectors
            rows.append([threads, time.perf_counter() - started, np.array_equal(vectors, expected)])
    return pd.DataFrame(rows, columns=["threads", "seconds", "same_vectors"])


def draw(figure: "Figure", table: "pd.DataFrame", params: Params) -> None:
    figure.set_size_inches(5, 3.4)
    axes, threads = figure.subplots(), table["threads"]
    axes.plot(threads, table["seconds"] / table["seconds"].iloc[0], "o-", label="measured")
    axes.plot(threads, 1 / threads, "--", color="grey", label="linear speed-up")
    axes.set(xlabel="threads", ylabel="time relative to one thread", xticks=threads, ylim=(0, None))
    axes.legend()


def judge(table: "pd.DataFrame", params: Params) -> dict[str, Finding]:
    threads, speed_up = table["threads"].iloc[-1], table["seconds"].iloc[0] / table["seconds"].iloc[-1]
    if threads == 1:
        return dict.fromkeys(["linear", "no_loss"], Finding(None, "The run had one core."))
    same = bool(table["same_vectors"].all())
    speed = (
        f"{threads} threads are {speed_up:.2f}× as fast as one (the bar is {NEARLY_LINEAR * threads:.1f}×)."
    )
    vectors = "The vectors are the same to the byte on each thread count." if same else "The vectors differ."
    return {"linear": Finding(speed_up >= NEARLY_LINEAR * threads, speed), "no_loss": Finding(same, vectors)}


ANALYSIS = Analysis(options=Params, measure=measure, draw=draw, judge=judge, needs=METHOD.needs, timed=True)
