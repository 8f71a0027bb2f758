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
    labels, groups = classification.labels_of(data), np.searchsorted(borders, data.graph.simple().degrees())
    rows = []
    for method, embedding in embeddings.items():
        learner = classification.learner_for(data, embedding, protocol, inputs.seed)
        for split in range(protocol.repeats):
            ratio = protocol.train_ratios[0]
            test, chosen = classification.predict_split(labels, learner, protocol, ratio, split, inputs.seed)
            for group in np.unique(groups[test]):
                inside = groups[test] == group
                scores = classification.metrics(
                    labels.members[test[inside]].toarray(), chosen[inside], protocol
                )
                rows.append(
                    [method, group, group_names(borders)[group], split, inside.sum(), scores["micro_f1"]]
                )
    table = pd.DataFrame(rows, columns=["method", "group", "degree", "split", "nodes", "micro_f1"])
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
        scores = rows.pivot(index="split", columns="method", values="micro_f1")
        for first in scores:
            for second in scores.columns.drop(first):
                ahead, gap = difference(scores[first], scores[second])
                evidence = f"Micro-F1 at degree {rows['degree'].iloc[0]}, {first} minus {second}: {gap}."
                findings[f"{first} > {second} at {end} degree"] = Finding(ahead, evidence)
    return findings


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
