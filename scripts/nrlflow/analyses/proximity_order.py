"""NEU's two observations: higher orders of proximity score better, and their exact matrix is costly.

The exact method of order K is the SVD of P + … + Pᴷ. NEU starts from that of order 1, and each round
reaches two steps further.
"""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field
from scipy import sparse

from nrlflow.analyses._drawing import draw_means
from nrlflow.analyses._paired import difference
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.enhancement import neu
from nrlflow.evaluate import classification
from nrlflow.proximity.factorise import classifier_scale, left_factor
from nrlflow.proximity.matrices import need
from nrlflow.proximity.products import Matrix, polynomial_times
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

EXACT, NEU = "SVD of the exact matrix", "order 1, then NEU"
CHEAPER = 5  # the factor that counts as far cheaper


class Options(Settings):
    rounds: int = Field(3, ge=1)
    dim: int = Field(128, ge=1)
    protocol: classification.Protocol = classification.Protocol(train_ratios=(0.1,))


def exact_matrix(steps: sparse.csr_array, order: int) -> Matrix:
    return polynomial_times(steps, [1] * order, steps.toarray()) if order > 1 else steps


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    graph, steps = inputs.data.graph.undirected(), inputs.made["transition"]
    rows: list[dict[str, Any]] = []

    def record(embedding: Embedding, **about: Any) -> None:
        for score in classification.score_vectors(inputs.data, embedding, options.protocol, inputs.seed):
            if score.metric == "micro_f1":
                rows.append({**about, "split": score.split, "micro_f1": score.value, "blocks": score.blocks})

    def exact(order: int) -> tuple[Embedding, float]:
        started = time.process_time()
        matrix = exact_matrix(steps, order)
        embedding = Embedding(graph.ids, classifier_scale(left_factor(matrix, options.dim)))
        seconds = time.process_time() - started
        entries = np.count_nonzero(matrix) if order > 1 else steps.nnz
        record(embedding, method=EXACT, order=order, cpu_seconds=seconds, entries=entries)
        return embedding, seconds

    polynomial_times(steps, [1, 1], np.ones((graph.n_nodes, 1)))  # so that no timed step compiles
    base, base_seconds = exact(1)
    for order in [2, *range(3, 2 * options.rounds + 2, 2)]:
        exact(order)
    for rounds in range(options.rounds + 1):
        started = time.process_time()
        enhanced = neu.enhance(base, graph, neu.Params(rounds=rounds))
        seconds = base_seconds + time.process_time() - started
        record(enhanced, method=NEU, order=1 + 2 * rounds, cpu_seconds=seconds, entries=steps.nnz)
    return pd.DataFrame(rows)


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(9, 3.2)
    panels = {"micro_f1": "Micro-F1", "cpu_seconds": "CPU seconds", "entries": "non-zeros in the matrix"}
    for axes, (column, label) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        draw_means(axes, table, "order", column)
        axes.set(xlabel="order of proximity", ylabel=label, xticks=table["order"].unique())
    figure.axes[1].set_ylim(bottom=0)
    figure.axes[2].set_yscale("log")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    order = table["order"].max()
    first, exact, enhanced = (
        table[(table["method"] == method) & (table["order"] == at)]
        for method, at in [(EXACT, 1), (EXACT, order), (NEU, order)]
    )
    helps, gain = difference(exact, first, "micro_f1")
    behind, lead = difference(exact, enhanced, "micro_f1")
    growth = exact["entries"].mean() / first["entries"].mean()
    slow, quick = exact["cpu_seconds"].mean(), enhanced["cpu_seconds"].mean()
    cost = (
        f"At order {order} the matrix has {growth:,.0f} times the non-zeros of P. Building and reducing it "
        f"takes {slow:.2f} s; order 1 and NEU together take {quick:.2f} s (the bar is {CHEAPER}× less)."
    )
    return {
        "order_helps": Finding(helps, f"Order {order} less order 1, in Micro-F1: {gain}."),
        "exact_is_costly": Finding(bool(slow >= CHEAPER * quick), cost),
        "neu_keeps_up": Finding(not behind, f"The exact matrix less NEU at order {order}: {lead}."),
    }


ANALYSIS = Analysis(
    options=Options, measure=measure, draw=draw, judge=judge, needs=lambda options: need("transition")
)
