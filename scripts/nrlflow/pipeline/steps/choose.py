"""Pick the candidate that scores best on validation data."""

import json

from nrlflow.pipeline.steps.evaluate import scorer
from nrlflow.pipeline.steps.step import Step, load_embedding
from nrlflow.result_files import CHOICE, EMBEDDING


def run(step: Step) -> None:
    validate = scorer(step, "validate", next(iter(step.inputs.splits), None))
    searched, candidates = step.spec["searched"], step.inputs.embeddings
    values = [float(validate(folder)) for folder in candidates]
    best = values.index(max(values))
    choice = {"number": best, "chosen": searched[best], "searched": searched, "validation": values}
    (step.output / CHOICE).write_text(json.dumps(choice))
    load_embedding(candidates[best]).save(step.output / EMBEDDING)
