"""Which method wins each task of a data set, which are tied with it, and the advice in words."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from nrlflow.evaluate.advice import GUESSES, Advice, advise, deciding_scores, standings
from nrlflow.report.results import Results
from nrlflow.report.wording import measure_name

# Vectors are judged by the first of these that was run.
TASKS_BY_WEIGHT = ("classification", "regression", "prioritisation", "link_prediction", "recommendation")


class Ranking(NamedTuple):
    """`table` is `standings` with the columns `label`, `control`, `seconds` and `peak_mb`.

    `kind` is the kind of split or of negatives that decided. `unscored` has the methods that failed or were
    interrupted; while there are any, the advice is provisional.
    """

    task: str
    name: str
    measure: str
    table: pd.DataFrame
    advice: Advice
    kind: str = ""
    unscored: tuple[str, ...] = ()

    @property
    def winner(self) -> str:
        return str(self.table["label"].iloc[0])

    @property
    def tied_rule(self) -> str:
        """The best control that the scores cannot tell from the winner, if there is one."""
        return str(next(iter(self.table.index[self.table["top"] & self.table["control"]]), ""))

    def best_of(self, labels: Collection[str]) -> str | None:
        return next((label for label in self.table["label"] if label in labels), None)


def rankings(results: Results, dataset: str) -> list[Ranking]:
    found = []
    costs = results.costs[results.costs["dataset"] == dataset].set_index("method")
    scores = results.splits[results.splits["dataset"] == dataset]
    for (task, name), rows in scores.groupby(["task", "name"], sort=False):
        labels = rows.groupby("method")["label"].first()
        about = {method: results.methods[label] for method, label in labels.items()}
        controls = [method for method, info in about.items() if info.control]
        advice = advise(rows, controls, [method for method, info in about.items() if info.name in GUESSES])
        rows = deciding_scores(rows)
        table = standings(rows[rows["metric"] == advice.metric]).assign(label=labels)
        table["control"] = table.index.isin(controls)
        for cost in ("seconds", "peak_mb"):
            table[cost] = table["label"].map(costs[cost])
        kind = rows["negatives"].iloc[0]
        measure = measure_name(advice.metric, kind, task)
        found.append(Ranking(task, name, measure, table, advice, kind, unscored(results, dataset, name)))
    return sorted(found, key=lambda ranking: TASKS_BY_WEIGHT.index(ranking.task))


def unscored(results: Results, dataset: str, task_name: str) -> tuple[str, ...]:
    return tuple(
        row.method for row in results.failed_scores if (row.dataset, row.name) == (dataset, task_name)
    )


def advice(ranking: Ranking) -> str:
    given, table = ranking.advice, ranking.table
    score = f"{ranking.measure}: {given.score:.3f}, likely {given.low:.3f} to {given.high:.3f}"
    if ranking.unscored:
        return (
            f"No advice yet, as there is no score for {', '.join(ranking.unscored)}. "
            f"The best of those scored is {given.method} ({score})."
        )
    if given.verdict == "at_chance":
        return (
            f"No method clearly beats a guess, so do not rely on these predictions. "
            f"The best is {given.method} ({score}), and a guess scores {given.chance:.3f}."
        )
    if given.verdict == "simple_rule_suffices":
        if given.simple_rule == given.method:
            return f"The simple rule {given.method} suffices ({score}); nothing that was scored does better."
        rule = ranking.tied_rule
        return (
            f"The simple rule {rule} suffices: at {table['mean'][rule]:.3f} it cannot be "
            f"told from the best, {given.method} ({score})."
        )
    words = [f"Use {given.method} ({score})."]
    if tied := list(table.index[table["top"]][1:]):
        words.append(f"The scores cannot tell it from {', '.join(tied)}.")
    if given.simple_rule:
        words.append(f"The best simple rule, {given.simple_rule}, scores {given.simple_rule_score:.3f}.")
    return " ".join(words)
