"""The top of the page: for each task what to use, how good it is, and whether to trust it."""

import math
from typing import NamedTuple

from nrlflow.report.glossary import CONTROLS, QUESTIONS, how_tested, measure_meaning
from nrlflow.report.leaders import Ranking
from nrlflow.report.results import Results
from nrlflow.report.wording import listed, metric_name, plain

MAX_NAMED = 3


class Bar(NamedTuple):
    role: str
    method: str
    score: float


class Card(NamedTuple):
    """`tone` is the advice's verdict, or `incomplete`. `full` is the score at which a bar is full."""

    question: str
    tone: str
    headline: str
    trust: str
    bars: list[Bar]
    full: float
    notes: list[str]


def question(task: str, name: str) -> str:
    return QUESTIONS[task] + (f" ({plain(name)})" if name != task else "")


def card(results: Results, ranking: Ranking) -> Card:
    advice, table = ranking.advice, ranking.table
    bars = [
        Bar(role, rows.index[0], rows["mean"].iloc[0])
        for role, rows in (
            ("method", table[~table["control"]]),
            ("simple rule", table[table["control"]]),
        )
        if len(rows)
    ]
    bars += [Bar("a guess", "", advice.chance)] * math.isfinite(advice.chance)
    notes = [
        f"{metric_name(advice.metric)} is {measure_meaning(advice.metric)}.",
        how_tested(ranking.task, ranking.kind),
    ]
    if advice.simple_rule:
        control = results.methods[table.loc[advice.simple_rule, "label"]].name
        notes += [f"The rule {advice.simple_rule} {CONTROLS[control]}."] if control in CONTROLS else []
    tone = "incomplete" if ranking.unscored else advice.verdict
    return Card(
        question(ranking.task, ranking.name), tone, *_verdict(ranking), bars, _full_bar(ranking), notes
    )


def _full_bar(ranking: Ranking) -> float:
    """Small scores, as those of lists often are, would be lost on a scale from 0 to 1."""
    best = float(ranking.table["mean"].max())
    return max(2 * best, 0.2) if best < 0.5 else 1


def _verdict(ranking: Ranking) -> tuple[str, str]:
    advice, table = ranking.advice, ranking.table
    if ranking.unscored:
        return (
            "No advice yet",
            f"There is no score for {_some(list(ranking.unscored))}. These are the scores so far.",
        )
    if advice.verdict == "at_chance":
        return "Do not rely on this", "Nothing that was scored is clearly better than a guess."
    likely = (
        f", likely {advice.low:.3f} to {advice.high:.3f}" if 0 < advice.high - advice.low < math.inf else ""
    )
    expected = f"Expect about {advice.score:.3f}{likely}."
    if table["control"].all():
        return (
            f"Use the rule {advice.method}",
            f"It beats a guess, but only simple rules were scored. {expected}",
        )
    if advice.verdict == "simple_rule_suffices":
        if advice.simple_rule == advice.method:
            return "A simple rule is enough", f"No method that was scored beats {advice.method}. {expected}"
        lead = f"The best method, {advice.method}, leads {ranking.tied_rule}"
        return "A simple rule is enough", f"{lead} by no more than luck could explain. {expected}"
    beaten = "every simple rule" if advice.simple_rule else "a guess"
    tied = list(table.index[table["top"]][1:])
    ties = f" The tests cannot tell it from {_some(tied)}." if tied else ""
    return f"Use {advice.method}", f"It beats {beaten} by more than luck could explain. {expected}{ties}"


def _some(names: list[str]) -> str:
    return listed(
        names if len(names) <= MAX_NAMED + 1 else [*names[:MAX_NAMED], f"{len(names) - MAX_NAMED} others"]
    )
