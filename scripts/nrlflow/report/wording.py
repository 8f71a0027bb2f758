"""How metrics, ratios and files are named for the reader."""

import re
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


def percent(ratio: float | str) -> str:
    return f"{100 * float(ratio):.3g}%"


def plain(name: str) -> str:
    return name.replace("_", " ")


def file_stem(*parts: str) -> str:
    return "-".join(re.sub(r"[^\w+]+", "_", part).strip("_") for part in parts)


def file_name(label: str) -> str:
    return quote(label, safe=" +()[]=,")
