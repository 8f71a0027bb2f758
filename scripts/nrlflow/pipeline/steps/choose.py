"""Pick the candidate that scores best on validation data."""

import json
from itertools import zip_longest

from nrlflow.pipeline.steps.evaluate import call_task
from nrlflow.pipeline.steps.step import Step, load_embedding
from nrlflow.result_files import CHOICE, EMBEDDING


def run(step: Step) -> None:
    searched, embeddings = step.spec["searched"], step.inputs.embeddings
    candidates = zip_longest(step.spec["candidates"], embeddings)
    values = [float(call_task(step, "validate", settings, 0, folder)) for settings, folder in candidates]
    best = values.index(max(values))
    choice = {"number": best, "chosen": searched[best], "searched": searched, "validation": values}
    (step.output / CHOICE).write_text(json.dumps(choice))
    if embeddings:
        load_embedding(embeddings[best]).save(step.output / EMBEDDING)
