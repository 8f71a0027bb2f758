"""Take the measurements behind one figure."""

from importlib import import_module

from nrlflow.pipeline.steps.step import Step, load_embedding
from nrlflow.recipe import Inputs
from nrlflow.result_files import MEASURED


def run(step: Step) -> None:
    analysis = import_module(step.spec["module"]).ANALYSIS
    options = analysis.options.model_validate(step.spec["options"])
    inputs = Inputs(step.data(), step.spec["seed"], step.load_needs(analysis.needs(options)))
    embeddings = dict(zip(step.spec["methods"], map(load_embedding, step.inputs.embeddings), strict=True))
    table = analysis.measure(inputs, embeddings, options)
    # This format keeps the types: an id such as "007" stays text.
    table.to_json(step.output / MEASURED, orient="table", index=False, double_precision=15)
