"""Which method wins a task, what to expect of its answers, and whether they are worth anything."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import pandas as pd

from nrlflow.evaluate.intervals import interval, paired, samples

Verdict = Literal["use", "simple_rule_suffices", "at_chance"]

LOWER_IS_BETTER = ("mae",)
GUESSES = ("random", "majority")  # the controls that know nothing about a node
RISK = 0.05  # of advising any method on data that none can predict
# Where a task has several kinds of score, the first of these that it has decides. Cross-validation trains on
# nearly all labels, as the answers do. Uniform negatives would reward knowing the hubs alone.
DECIDING = ("cross_validation", "degree_matched")


class Advice(NamedTuple):
    """`score` is what to expect of the answers of `method`, and lies between `low` and `high`.

    `simple_rule` is the best control, if any was scored. `chance` is the score of a guess.
    """

    method: str
    metric: str
    score: float
    verdict: Verdict
    low: float
    high: float
    simple_rule: str
    simple_rule_score: float
    chance: float


def deciding_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Of one task's scores on one data set, those of the kind that decides, in all metrics."""
    kinds = list(rows["negatives"].unique())
    return rows[rows["negatives"] == next((kind for kind in DECIDING if kind in kinds), kinds[0])]


def ranking_metric(rows: pd.DataFrame) -> str:
    """A task lists first the metric that ranks its methods."""
    return str(rows["metric"].iloc[0])


def standings(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean in one metric, best first, and its difference from the best.

    `top` marks the best and its ties. Several training shares are averaged.
    """
    by_method = {method: samples(own) for method, own in rows.groupby("method", sort=False)}
    values = {method: table.mean(axis=1) for method, table in by_method.items()}
    ascending = ranking_metric(rows) in LOWER_IS_BETTER
    # From the scores themselves, since rounding in the pseudo-values would break exact ties.
    means = rows.groupby("method", sort=False)["value"].mean().sort_values(ascending=ascending, kind="stable")
    gaps = [paired(by_method[method], by_method[means.index[0]]) for method in means.index]
    return pd.DataFrame(
        {
            "mean": means,
            "sd": [values[method].std() for method in means.index],
            "difference": [gap.mean for gap in gaps],
            "low": [gap.low for gap in gaps],
            "high": [gap.high for gap in gaps],
            "top": [gap.outcome() != ("ahead" if ascending else "behind") for gap in gaps],
        }
    )


def advise(rows: pd.DataFrame, controls: Collection[str], guesses: Collection[str] = GUESSES) -> Advice:
    """From one task's scores on one data set. `controls` and `guesses` are among their methods."""
    rows = deciding_scores(rows)
    metric = ranking_metric(rows)
    ranked = rows[rows["metric"] == metric]
    table = standings(ranked)
    winner, tied = table.index[0], set(table.index[table["top"]])
    own = ranked[ranked["method"] == winner]
    rule = next((method for method in table.index if method in controls), "")

    # The AUC varies far less than measures of the top of a list, and so tells a weak signal from none.
    tested = rows[
        rows["metric"] == ("auc" if "auc" in set(rows["metric"]) and _is_top_heavy(metric) else metric)
    ]
    tested = tested[tested["method"] == winner]
    # The best of many methods is above chance by luck alone, so each gets only its share of the risk.
    gain = interval(
        samples(tested.assign(value=tested["value"] - tested["chance"])), 1 - 2 * RISK / len(table)
    )
    verdict: Verdict = "simple_rule_suffices" if tied & set(controls) else "use"
    if not gain.low > 0 or winner in guesses or (tied & set(guesses) and not _is_top_heavy(metric)):
        verdict = "at_chance"
    expected = interval(samples(own))
    low, high = expected.low if metric == "r2" else max(expected.low, 0), min(expected.high, 1)
    rule_score = table["mean"].get(rule, float("nan"))
    return Advice(
        winner, metric, table["mean"].iloc[0], verdict, low, high, rule, rule_score, own["chance"].mean()
    )


def _is_top_heavy(metric: str) -> bool:
    return metric in ("average_precision", "mrr") or metric.startswith("hits_at_")
