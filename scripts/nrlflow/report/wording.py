"""How metrics, ratios and files are named for the reader."""

import re
from collections.abc import Iterable
from urllib.parse import quote

METRICS = {
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "accuracy": "Accuracy",
    "auc": "AUC",
    "average_precision": "Average precision",
    "r2": "R²",
    "mae": "Mean absolute error",
}
VERDICT_NAMES = {"reproduced": "matched", "above": "above", "below": "below", "not_run": "not run"}
SECOND_HAND = "secondhand"  # ends the `table` of a published cell that was not read from the paper itself
PAPERS = {
    "deepwalk": "DeepWalk",
    "grarep": "GraRep",
    "line": "LINE",
    "netmf": "NetMF",
    "neu": "NEU",
    "tadw": "TADW",
    "CANE-code-2019": "CANE's code of 2019",
}


def metric_name(metric: str) -> str:
    return METRICS.get(metric) or metric.replace("_at_", "@").replace("ndcg", "NDCG").replace(
        "mrr", "MRR"
    ).replace("hits", "Hits")


def measure_name(metric: str, kind: str, task: str) -> str:
    """A metric with the kind of negatives, split or rule that it was measured on."""
    if kind == "cross_validation":
        return f"{metric_name(metric)}, cross-validated"
    noun = " negatives" if task == "link_prediction" else " split" if kind == "given" else ""
    return metric_name(metric) + (f", {plain(kind)}{noun}" if kind else "")


def source_name(paper: str, table: str) -> str:
    """Where a published cell stands, from the columns of studies/published.csv."""
    place = table.removesuffix(SECOND_HAND).rstrip("-")
    place = f"table {place}" if place[:1].isdigit() else place.replace("Table", "table")
    name = ", ".join(filter(None, [PAPERS.get(paper, paper), place]))
    return name + " (second-hand)" * table.endswith(SECOND_HAND)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def percent(ratio: float | str) -> str:
    return f"{100 * float(ratio):.3g}%"


def plain(name: str) -> str:
    return name.replace("_", " ")


def file_stem(*parts: str) -> str:
    return "-".join(re.sub(r"[^\w+]+", "_", part).strip("_") for part in parts)


def file_name(label: str) -> str:
    return quote(label, safe=" +()[]=,")
