"""Which method wins each task of a data set, and which are tied with it."""

from typing import NamedTuple

import pandas as pd

from nrlflow.report.compare import standings
from nrlflow.report.results import Results
from nrlflow.report.wording import metric_name, plain

# Vectors are judged by the first of these that was run. Uniform negatives reward knowing the hubs alone.
TASKS_BY_WEIGHT = ("classification", "link_prediction", "recommendation")
HARDER_NEGATIVES = "degree_matched"


class Ranking(NamedTuple):
    """`table` is `standings` with the columns `label`, `control`, `seconds` and `peak_mb`."""

    task: str
    name: str
    measure: str
    table: pd.DataFrame

    @property
    def winner(self) -> str:
        return str(self.table["label"].iloc[0])

    def best_vectors(self) -> str | None:
        return next(iter(self.table.loc[~self.table["control"], "label"]), None)


def rankings(results: Results, dataset: str) -> list[Ranking]:
    """Each task is ranked by its first metric."""
    found = []
    costs = results.costs[results.costs["dataset"] == dataset].set_index("method")
    for (task, name), rows in results.splits[results.splits["dataset"] == dataset].groupby(
        ["task", "name"], sort=False
    ):
        metric, kinds = rows["metric"].iloc[0], list(rows["negatives"])
        negatives = HARDER_NEGATIVES if HARDER_NEGATIVES in kinds else kinds[0]
        rows = rows[(rows["metric"] == metric) & (rows["negatives"] == negatives)]
        table = standings(rows)
        table["label"] = rows.groupby("method")["label"].first()
        table["control"] = [results.methods[label].control for label in table["label"]]
        for cost in ("seconds", "peak_mb"):
            table[cost] = table["label"].map(costs[cost])
        measure = metric_name(metric) + (f", {plain(negatives)} negatives" if negatives else "")
        found.append(Ranking(task, name, measure, table))
    return sorted(found, key=lambda ranking: TASKS_BY_WEIGHT.index(ranking.task))


def advice(ranking: Ranking) -> str:
    table = ranking.table
    best, *tied = table.index[table["top"]]
    words = [f"Use {best} ({ranking.measure}: {table['mean'].iloc[0]:.3f})."]
    if tied:
        words.append(f"The splits cannot tell it from {', '.join(tied)}.")
    controls = table[table["control"]]
    if "random" in tied or best == "random":
        words.append("Nothing beats chance clearly, so do not trust these predictions.")
    elif table["control"].iloc[0]:
        words.append("It is a simple rule that needs no vectors; no embedding does better here.")
    elif len(controls) and not controls["top"].any():
        words.append(f"The best control, {controls.index[0]}, scores {controls['mean'].iloc[0]:.3f}.")
    return " ".join(words)
