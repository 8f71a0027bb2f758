"""Score one method or control on all splits of a task."""

import csv
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any

from nrlflow.evaluate.score import Score
from nrlflow.evaluate.tasks import find_task
from nrlflow.pipeline.steps.step import Step, load_embedding
from nrlflow.progress import Progress
from nrlflow.result_files import SCORES, load_split
from nrlflow.train.registry import find_method


def run(step: Step) -> None:
    # A label task has no edge splits, and a control has no embeddings.
    runs = list(zip_longest(step.inputs.splits, step.inputs.embeddings)) or [(None, None)]
    progress = Progress("splits", len(runs))
    with (step.output / SCORES).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(Score._fields)
        for split, embedding in runs:
            table.writerows(scorer(step, "score", split)(embedding))
            progress.advance()


def scorer(step: Step, function: str, split: Path | None) -> Callable[[Path | None], Any]:
    """The task's `score` or `validate` on an edge split or the whole data, given an embedding's folder."""
    spec = step.spec
    task = find_task(spec["task"])
    protocol = task.Protocol.model_validate(spec["protocol"])
    data = load_split(split, step.inputs.data) if split else step.data()
    method = find_method(spec["scorer"]) if spec["scorer"] else None

    def score(embedding: Path | None) -> Any:
        subject, options = load_embedding(embedding) if embedding else spec["control"], {}
        if method and method.chooses:
            subject = method.chooses.chooser(subject)
        elif method:
            options = {"score_pairs": method.score_pairs}
        return getattr(task, function)(data, subject, protocol, spec["seed"], **options)

    return score
