"""Score one method or control on all splits of a task."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nrlflow.evaluate.score import Score
from nrlflow.evaluate.tasks import LINK_TASKS, find_task
from nrlflow.graph.dataset import Dataset
from nrlflow.pipeline.steps.step import Step
from nrlflow.progress import Progress
from nrlflow.result_files import DATA, PAIRS, SCORES
from nrlflow.split.edges import EdgeSplit
from nrlflow.train.registry import find_method


def run(order: Step) -> None:
    splits = {name.removeprefix("split:"): path for name, path in order.inputs.items() if "split:" in name}
    progress = Progress("splits", len(splits))
    with (order.output / SCORES).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(Score._fields)
        for number, folder in (splits or {"0": order.inputs["data"]}).items():
            table.writerows(scorer(order, "score", folder)(order.spec["control"] or order.embedding(number)))
            progress.advance()


def scorer(order: Step, function: str, folder: Path) -> Callable[[Any], Any]:
    """The task's `score` or `validate` on the data set or split in `folder`, waiting for its subject."""
    spec = order.spec
    task = find_task(spec["task"])
    protocol = task.Protocol.model_validate(spec["protocol"])
    data: Any = Dataset.load(folder / DATA)
    if spec["task"] in LINK_TASKS:
        data = EdgeSplit.load(data, folder / PAIRS)
    method = find_method(spec["scorer"]) if spec["scorer"] else None
    if method and (chooses := method.chooses):
        return lambda subject: getattr(task, function)(data, chooses.chooser(subject), protocol, spec["seed"])
    own = {"score_pairs": method.score_pairs} if method else {}
    return lambda subject: getattr(task, function)(data, subject, protocol, spec["seed"], **own)
