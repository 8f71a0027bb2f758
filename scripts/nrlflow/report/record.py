"""What the page says of how the run was made: the graph as read, what each method used, and the settings."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.direction import direction_note, follows_direction
from nrlflow.report.results import Results
from nrlflow.report.wording import listed
from nrlflow.result_files import CHOICE, PAIRS

LABEL_KINDS = {
    "classes": "Classes: each labelled node belongs to one or more groups.",
    "numbers": "Numbers: a quantity to be predicted.",
    "positives": "Known positives: the other nodes may or may not be positive.",
}
USES = {
    "used": "Used by {}.",
    "in part": "Used by some parts of {}.",
    "ignored": "Ignored by {}.",
    "unknown": "Not known for {}.",
}


def reading_notes(results: Results, dataset: str, data: Dataset) -> list[tuple[str, str]]:
    """Headings and sentences: how the files were read, and how the edges were split."""
    graph = data.graph
    kind = ["Directed" if graph.directed else "Undirected", "weighted" if graph.weighted else "unweighted"]
    notes = [
        ("Read as", listed([*kind, *["bipartite"] * (graph.sides is not None)]) + "."),
        *data.notes.items(),
    ]
    notes += (
        [("Kind of label", LABEL_KINDS[data.labels.kind])]
        if data.labels and "Kind of label" not in data.notes
        else []
    )
    notes += [("Rule for direction", direction_note(graph))] if graph.directed else []
    rows = (row for row in results.manifest.scores if row.dataset == dataset and row.splits)
    sentences = (_split_note(folder) for folder in dict.fromkeys(row.splits[0] for row in rows))
    return notes + [("Test edges", sentence) for sentence in dict.fromkeys(sentences) if sentence]


def _split_note(folder: str) -> str:
    with np.load(Path(folder, PAIRS)) as arrays:
        return str(arrays["note"])


def input_notes(results: Results, dataset: str, data: Dataset) -> list[tuple[str, str]]:
    """For each input that the graph has beyond its edges, the methods whose vectors used and ignored it."""
    graph, settings = data.graph, method_settings(results)
    offered = {"weights": graph.weighted, "direction": graph.directed}
    offered |= {"features": data.features is not None, "text": data.text is not None}
    follows = follows_direction(graph)

    def use(label: str, kind: str) -> str:
        method = results.methods[label]
        if method.name.startswith("own"):
            return "unknown"
        if kind not in method.uses:
            return "ignored"
        return (
            direction_use(method.name, settings.get((dataset, label), {}), follows)
            if kind == "direction"
            else "used"
        )

    notes = []
    for kind in (kind for kind, present in offered.items() if present and results.trained(dataset)):
        labels: dict[str, list[str]] = {}
        for label in results.trained(dataset):
            labels.setdefault(use(label, kind), []).append(label)
        sentences = [words.format(listed(labels[each])) for each, words in USES.items() if each in labels]
        notes.append((f"Use of {kind}", " ".join(sentences)))
    return notes


def direction_use(name: str, settings: Mapping[str, Any], follows_by_default: bool) -> str:
    if name.startswith("auto"):  # some of its parts follow direction, and others never do
        return "in part"
    if name == "line" and str(settings.get("order")) == "1":
        return "ignored"
    direction = settings.get("direction")
    return "used" if (str(direction).startswith("follow") if direction else follows_by_default) else "ignored"


def method_settings(results: Results) -> dict[tuple[str, str], dict[str, Any]]:
    """By data set and method, as in `Results.costs`, with what a search chose in place of its first try."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    rows: list[Any] = [*results.manifest.embeddings, *results.manifest.scores]
    for row in rows:
        if row.job and row.job.training and (row.dataset, row.method) not in found:
            found[row.dataset, row.method] = settings = dict(row.job.params)
            choices = [json.loads(Path(path, CHOICE).read_text())["chosen"] for path in row.job.choices]
            for key in choices[0] if choices else ():
                settings[key] = " or ".join(sorted({in_words(each[key]) for each in choices})) + " (chosen)"
    return found


def in_words(value: Any) -> str:
    """A setting without Python's brackets and quotes. What is unset or empty gives no text."""
    if isinstance(value, Mapping):
        return ", ".join(
            (f"{key} ({text})" if isinstance(each, Mapping) else f"{key} {text}")
            if (text := in_words(each))
            else key
            for key, each in value.items()
        )
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:g}"
    return "" if value is None else str(value)
