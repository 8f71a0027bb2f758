"""The files in a job's result folder, which the pipeline writes and the report reads."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nrlflow.files import load_arrays, save_arrays
from nrlflow.graph.dataset import Dataset
from nrlflow.split.edge_split import EdgeSplit

RECORD = "job.json"
PAIRS = "pairs.npz"
EMBEDDING = "embedding.npz"
INTERMEDIATE = "intermediate"
CHOICE = "choice.json"
SCORES = "scores.csv"
TUNED = "tuned.npz"  # what a model learned for a link task on the first split
MEASURED = "measured.json"

# The keys of `Dataset.parts()`. An edge split reads the first three, and writes its training share of each.
EDGE_PARTS = ("graph", "edge_details", "held_out_edges")
PARTS = (*EDGE_PARTS, "attributes", "labels", "label_splits", "description")


def part_file(folder: str | Path, part: str) -> Path:
    return Path(folder, f"{part}.npz")


def save_parts(data: Dataset, folder: Path, names: Iterable[str] = PARTS) -> None:
    parts = data.parts()
    for name in names:
        save_arrays(part_file(folder, name), parts[name])


def load_parts(folders: Mapping[str, str | Path]) -> Dataset:
    """A data set with just these parts, each from its own folder."""
    return Dataset.from_parts(*(load_arrays(part_file(folder, part)) for part, folder in folders.items()))


def chosen_settings(candidates: Sequence[dict[str, Any]], choice: str | Path | None) -> dict[str, Any]:
    """The candidate that the search in the folder `choice` picked; without a search, the only one."""
    number: int = json.loads(Path(choice, CHOICE).read_text())["number"] if choice else 0
    return candidates[number]


def load_split(folder: str | Path, whole: Mapping[str, str | Path]) -> EdgeSplit:
    """The split in `folder`. Its training graph gets the attributes of the `whole` data set, but no label."""
    attributes = {part: path for part, path in whole.items() if part == "attributes"}
    return EdgeSplit.load(load_parts(attributes | dict.fromkeys(EDGE_PARTS, folder)), Path(folder, PAIRS))
