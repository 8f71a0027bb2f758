"""Classification scores of the test nodes, grouped by their degree."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt

from nrlflow.analyses._drawing import draw_means
from nrlflow.analyses._paired import difference
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.evaluate import classification
from nrlflow.evaluate.label_splits import scored_splits
from nrlflow.models.decisions import checked
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Options(Settings):
    """Each of `borders` is the highest degree of a group. The protocol's first training share is used."""

    borders: tuple[PositiveInt, ...] = Field(default=(1, 3, 6, 12, 30), min_length=1)
    protocol: classification.Protocol = classification.Protocol()


def group_names(borders: list[int]) -> list[str]:
    starts = [border + 1 for border in borders]
    middle = [
        f"{low}–{high}" if low < high else str(low) for low, high in zip(starts, borders[1:], strict=False)
    ]
    return [f"≤{borders[0]}", *middle, f"≥{starts[-1]}"]


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    data, protocol, borders = inputs.data, options.protocol, sorted(set(options.borders))
    labels, groups = checked(data.labels), np.searchsorted(borders, data.graph.simple().degrees())
    splits, rows = scored_splits(data, protocol, inputs.seed)[: protocol.repeats], []
    for method, embedding in embeddings.items():
        learner = protocol.on(embedding.vectors)
        for split in splits:
            chosen = classification.predict(labels, learner, protocol.rule, split)[2]
            for group in np.unique(groups[split.test]):
                inside = groups[split.test] == group
                part = split._replace(test=split.test[inside])
                micro = next(classification.f1_scores(labels, part, chosen[inside], protocol.rule))
                name = group_names(borders)[group]
                rows.append([method, group, name, split.number, inside.sum(), micro.value, micro.blocks])
    table = pd.DataFrame(rows, columns=["method", "group", "degree", "split", "nodes", "micro_f1", "blocks"])
    return table.sort_values("group", kind="stable")


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    axes, groups = figure.subplots(), table.groupby("group")
    draw_means(axes, table, "group", "micro_f1")
    ticks = [f"{rows['degree'].iloc[0]}\n({rows['nodes'].mean():,.0f})" for _, rows in groups]
    axes.set_xticks(list(groups.groups), ticks)
    axes.set(xlabel="degree of the test node (and their number)", ylabel="Micro-F1")
    figure.legend(loc="outside right upper")


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    """For any two methods, `A > B at low degree` and `A > B at high degree` compare the outer groups."""
    findings = {}
    for end, group in (("low", table["group"].min()), ("high", table["group"].max())):
        rows = table[table["group"] == group]
        scores = dict(list(rows.groupby("method")))
        for first in scores:
            for second in (each for each in scores if each != first):
                ahead, gap = difference(scores[first], scores[second], "micro_f1")
                evidence = f"Micro-F1 at degree {rows['degree'].iloc[0]}, {first} minus {second}: {gap}."
                findings[f"{first} > {second} at {end} degree"] = Finding(ahead, evidence)
    return findings


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
