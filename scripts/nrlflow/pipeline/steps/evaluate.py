"""Score one method or control on all splits of a task."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nrlflow.evaluate.score import Score
from nrlflow.evaluate.tasks import find_task, without_labels
from nrlflow.files import save_arrays
from nrlflow.models.registry import find_model
from nrlflow.pipeline.steps.step import Step, load_embedding, require_unchanged
from nrlflow.progress import Progress
from nrlflow.result_files import SCORES, TUNED, chosen_settings, load_split


def run(step: Step) -> None:
    inputs = step.inputs
    runs = max(len(inputs.splits), 1)  # a label task has no edge splits
    progress = Progress("splits", runs)
    with (step.output / SCORES).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(Score._fields)
        for number in range(runs):
            settings = chosen_settings(step.spec["candidates"], _nth(inputs.choice, number))
            table.writerows(call_task(step, "score", settings, number, _nth(inputs.embeddings, number)))
            progress.advance()


def call_task(step: Step, function: str, settings: dict[str, Any], split: int, vectors: Path | None) -> Any:
    """The task's `score` or `validate` of one model, on that edge split if the task has any."""
    spec, folder = step.spec, _nth(step.inputs.splits, split)
    task, kind = find_task(spec["task"]), find_model(spec["model"])
    data: Any = load_split(folder, step.inputs.data) if folder else step.data()
    model = kind.build(
        data.train if folder else without_labels(data),
        kind.params.model_validate(settings),
        spec["model_seed"],
        load_embedding(vectors) if vectors else None,
    )
    result = getattr(task, function)(
        model, data, task.Protocol.model_validate(spec["protocol"]), spec["seed"]
    )
    if function == "score" and not split and spec["task"] in model.tunes & model.learned.keys():
        save_arrays(step.output / TUNED, model.learned[spec["task"]])
    require_unchanged(settings.get("checksums", {}))
    return result


def _nth(folders: Sequence[Path], number: int) -> Path | None:
    """A role has a folder for each split, one for all of them, or none."""
    return folders[number % len(folders)] if folders else None
