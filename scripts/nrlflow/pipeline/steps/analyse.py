"""Take the measurements behind one figure."""

from importlib import import_module

from nrlflow.pipeline.steps.step import Step
from nrlflow.recipe import Inputs
from nrlflow.result_files import MEASURED


def run(order: Step) -> None:
    analysis = import_module(order.spec["module"]).ANALYSIS
    options = analysis.options.model_validate(order.spec["options"])
    inputs = Inputs(order.data(), order.spec["seed"], order.made(analysis.needs(options)))
    embeddings = {label: order.embedding(label) for label in order.spec["methods"]}
    table = analysis.measure(inputs, embeddings, options)
    # This format keeps the types: an id such as "007" stays text.
    table.to_json(order.output / MEASURED, orient="table", index=False, double_precision=15)
