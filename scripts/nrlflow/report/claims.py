"""Judging a paper's claims by what was measured."""

from typing import NamedTuple

import pandas as pd

from nrlflow.errors import InputError, nearest
from nrlflow.evaluate.intervals import paired, samples
from nrlflow.report.results import Results, select
from nrlflow.study import Claim

PLACE = ["dataset", "protocol", "metric", "train_ratio"]


class Judgement(NamedTuple):
    claim: str
    verdict: str
    evidence: str


def judge(results: Results, claim: Claim) -> Judgement:
    if claim.figure:
        return _by_analysis(results, claim, claim.figure)
    if claim.figure_to_beat:
        return _against_figure(results, claim, claim.figure_to_beat)
    table = comparisons(results, claim)
    if table.empty:
        return Judgement(claim.text, "not tested", "None of the scores that it needs were measured.")
    against = table["outcome"] == "behind" if claim.relation == "no_worse" else table["outcome"] != "ahead"
    verdict = _grade(float(against.mean()))
    by = "dataset" if table["dataset"].nunique() > 1 else "than" if 1 < len(claim.than) < 7 else None
    lead = "" if by == "dataset" else "against "
    parts = (
        [f"{lead}{name}: {_tally(part)}" for name, part in table.groupby(by, sort=False)]
        if by
        else [_tally(table)]
    )
    evidence = (
        "; ".join(parts) + "." + (f" Judged against a margin of {claim.margin:+.3f}." if claim.margin else "")
    )
    return Judgement(claim.text, verdict, evidence)


def _grade(failing: float) -> str:
    if failing in (0, 1):
        return "does not hold" if failing else "holds"
    return "mostly holds" if failing <= 0.2 else "mostly fails" if failing >= 0.8 else "holds in part"


def comparisons(results: Results, claim: Claim) -> pd.DataFrame:
    """The paired difference of each of the claim's pairs, in each cell that has both."""
    rows = []
    for place, cell in select(results.splits, claim).groupby(PLACE, sort=False):
        values = {method: samples(rows) for method, rows in cell.groupby("method")}
        for better, than in claim.compared():
            if better in values and than in values:
                gap = paired(values[better], values[than])
                rows.append([claim.text, *place, better, than, *gap, gap.outcome(claim.margin)])
    return pd.DataFrame(
        rows, columns=["claim", *PLACE, "method", "than", "difference", "low", "high", "outcome"]
    )


def _tally(table: pd.DataFrame) -> str:
    gaps = table["difference"]
    if len(table) == 1:
        row = table.iloc[0]
        return (
            f"{row['outcome']}, {row['difference']:+.3f} (interval {row['low']:+.3f} to {row['high']:+.3f})"
        )
    counts = ", ".join(f"{outcome} in {count}" for outcome, count in table["outcome"].value_counts().items())
    return f"{counts} of {len(table)} comparisons ({gaps.min():+.3f} to {gaps.max():+.3f})"


def _against_figure(results: Results, claim: Claim, published: float) -> Judgement:
    scores = select(results.scores, claim)
    scores = scores[scores["method"] == claim.better]
    if scores.empty:
        return Judgement(claim.text, "not tested", "None of the scores that it needs were measured.")
    ours = ", ".join(f"{row.mean:.4f} ± {row.sd:.4f} over {row.n} splits" for row in scores.itertuples())
    verdict = "holds" if (scores["mean"] > published).all() else "does not hold"
    return Judgement(claim.text, verdict, f"{ours}, against {published:.4f}.")


def _by_analysis(results: Results, claim: Claim, figure: str) -> Judgement:
    if figure not in results.manifest.analyses:
        return Judgement(claim.text, "not tested", "Its data set is opt-in.")
    analysis, table, options = results.analysis(figure)
    findings = analysis.judge(table, options)
    if claim.finding not in findings:
        raise InputError(
            f"{figure} has no finding {claim.finding!r}; {nearest(str(claim.finding), findings)}"
        )
    holds, evidence = findings[str(claim.finding)]
    return Judgement(
        claim.text, "not tested" if holds is None else "holds" if holds else "does not hold", evidence
    )
