"""Pick the candidate that scores best on validation data."""

import json

from nrlflow.steps.evaluate import scorer
from nrlflow.steps.order import CHOICE, EMBEDDING, Order


def run(order: Order) -> None:
    validate = scorer(order, "validate", order.inputs["data"])
    searched = order.spec["searched"]
    values = [float(validate(order.embedding(number))) for number in range(len(searched))]
    best = values.index(max(values))
    choice = {"number": best, "chosen": searched[best], "searched": searched, "validation": values}
    (order.output / CHOICE).write_text(json.dumps(choice))
    order.embedding(best).save(order.output / EMBEDDING)
