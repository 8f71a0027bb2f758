"""Classification scores after training on a graph that lost or gained edges at random."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from nrlflow.analyses._drawing import draw_means
from nrlflow.analyses._paired import difference
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.evaluate import classification
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings
from nrlflow.split.negatives import draw_negatives, pair_keys
from nrlflow.train.methods import line, node2vec
from nrlflow.train.run import embed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
# Named here, as a field's name would hide the module within the class.
LineParams = line.Params
Node2vecParams = node2vec.Params


class Options(Settings):
    """`edges` are multiples of the edge count: 0.5 drops half, 1.5 adds half as many again.

    `line` and `node2vec` map a name to the settings to train with. The first training share is used.
    """

    edges: tuple[Annotated[float, Field(gt=0, le=2)], ...] = Field(default=(0.25, 0.5, 1), min_length=2)
    line: dict[str, LineParams] = Field(default_factory=dict)
    node2vec: dict[str, Node2vecParams] = Field(default_factory=dict)
    protocol: classification.Protocol = classification.Protocol()


def perturbed(graph: Graph, share: float, seed: int) -> Graph:
    """Smaller shares keep a part of what larger ones keep. A false edge takes a real one's weight."""
    rng = np.random.default_rng(seed)
    pairs, weights = graph.edges()
    order, count = rng.permutation(len(pairs)), round(share * len(pairs))
    extra = order[: max(count - len(pairs), 0)]
    false = draw_negatives(graph, pairs[extra], "uniform", np.sort(pair_keys(pairs, graph.n_nodes)), rng)
    false, kept = np.unique(false, axis=0), order[:count]
    return graph.with_edges(np.vstack([pairs[kept], false]), weights[np.append(kept, extra[: len(false)])])


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    trained: dict[str, tuple[Method, Settings]] = {
        name: (line.METHOD, params) for name, params in options.line.items()
    }
    trained |= {name: (node2vec.METHOD, params) for name, params in options.node2vec.items()}
    if not trained:
        raise InputError(
            "The analysis perturbed_edges trains its own methods: give options.line or node2vec."
        )
    protocol = options.protocol.model_copy(update={"train_ratios": options.protocol.train_ratios[:1]})
    rows = []
    for share in options.edges:
        data = replace(inputs.data, graph=perturbed(inputs.data.graph, share, inputs.seed))
        for name, (method, params) in trained.items():
            scores = classification.score_vectors(
                data, embed(method, data, params, inputs.seed), protocol, inputs.seed
            )
            rows += [
                [name, share, row.metric, row.split, row.value, row.blocks]
                for row in scores
                if row.metric in METRICS
            ]
    return pd.DataFrame(rows, columns=["method", "edges", "metric", "split", "value", "blocks"])


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    from matplotlib.ticker import PercentFormatter

    figure.set_size_inches(9, 3.4)
    for axes, (metric, name) in zip(figure.subplots(1, 2), METRICS.items(), strict=True):
        draw_means(axes, table[table["metric"] == metric], "edges", "value")
        false = " (the excess is false)" if max(options.edges) > 1 else ""
        axes.set(xlabel=f"edges, as a share of the graph's{false}", ylabel=name)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    """`overtakes`: the second method trails the first with the fewest edges and leads with the most.

    `graceful`: the first keeps, at every share, more of its Macro-F1 than the share of true edges.
    """
    methods, findings = list(table["method"].unique()), {}
    scores = table.pivot(index="split", columns=["metric", "method", "edges"], values="value")
    macro = scores["macro_f1"][methods[0]].mean()
    if 1 in macro.index:
        kept = macro.drop(1.0) / macro[1.0]
        shares = ", ".join(f"{value:.0%} with {edges:.0%} of the edges" for edges, value in kept.items())
        holds = all(value > min(edges, 1 / edges) for edges, value in kept.items())
        findings["graceful"] = Finding(holds, f"Of its Macro-F1, {methods[0]} keeps {shares}.")
    if len(methods) > 1:
        micro = table[table["metric"] == "micro_f1"]
        first, second = (dict(list(micro[micro["method"] == each].groupby("edges"))) for each in methods[:2])
        fewest, most = min(options.edges), max(options.edges)
        trails, behind = difference(first[fewest], second[fewest], "value")
        leads, ahead = difference(second[most], first[most], "value")
        evidence = (
            f"Micro-F1 with {fewest:.0%} of the edges, {methods[0]} minus {methods[1]}: {behind}. "
            f"With {most:.0%}, {methods[1]} minus {methods[0]}: {ahead}."
        )
        findings["overtakes"] = Finding(trails and leads, evidence)
    return findings


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
