"""Pick the candidate that scores best on validation data."""

import json

from nrlflow.pipeline.steps.evaluate import scorer
from nrlflow.pipeline.steps.step import Step
from nrlflow.result_files import CHOICE, EMBEDDING


def run(order: Step) -> None:
    validate = scorer(order, "validate", order.inputs["data"])
    searched = order.spec["searched"]
    values = [float(validate(order.embedding(number))) for number in range(len(searched))]
    best = values.index(max(values))
    choice = {"number": best, "chosen": searched[best], "searched": searched, "validation": values}
    (order.output / CHOICE).write_text(json.dumps(choice))
    order.embedding(best).save(order.output / EMBEDDING)
