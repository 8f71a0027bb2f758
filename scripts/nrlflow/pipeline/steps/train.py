"""Run a method, or make one of its intermediates."""

import json
from importlib import import_module

from nrlflow.pipeline.steps.step import Step, require_unchanged
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.result_files import CHOICE, EMBEDDING, INTERMEDIATE
from nrlflow.train.registry import find_method
from nrlflow.train.run import check, fit


def run(step: Step) -> None:
    spec = step.spec
    recipe = find_method(spec["method"]) if "method" in spec else import_module(spec["stage"]).STAGE
    chosen = json.loads((step.inputs.choice[0] / CHOICE).read_text())["number"] if step.inputs.choice else 0
    settings = spec["candidates"][chosen]
    params, data = recipe.params.model_validate(settings), step.data()
    check(spec.get("method") or spec["stage"], Need(recipe, params), data)
    step.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(data, spec["seed"], step.load_needs(recipe.needs(params)), step.checkpoint)
    if isinstance(recipe, Method):
        fit(recipe, inputs, params).save(step.output / EMBEDDING)
    else:
        recipe.write(inputs, params, step.output / INTERMEDIATE)
    for file in step.checkpoint.parent.glob(f"{step.checkpoint.name}*"):
        file.unlink(missing_ok=True)
    # The files of a plug-in are in the key as they were at planning.
    require_unchanged(settings.get("checksums", {}))
