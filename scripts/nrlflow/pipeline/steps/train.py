"""Run a method, or make one of its intermediates."""

import json
from importlib import import_module
from pathlib import Path

from nrlflow.pipeline.steps.step import Step
from nrlflow.pipeline.store import CACHE
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.result_files import CHOICE, EMBEDDING, INTERMEDIATE
from nrlflow.train.registry import find_method
from nrlflow.train.run import check, fit

CHECKPOINTS = Path(CACHE, "checkpoints")


def run(order: Step) -> None:
    spec = order.spec
    recipe = find_method(spec["method"]) if "method" in spec else import_module(spec["stage"]).STAGE
    chosen = (
        json.loads((order.inputs["choice"] / CHOICE).read_text())["number"] if "choice" in order.inputs else 0
    )
    params = recipe.params.model_validate(spec["candidates"][chosen])
    data = order.data()
    check(spec.get("method") or spec["stage"], Need(recipe, params), data)
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    checkpoint = CHECKPOINTS / order.output.name
    inputs = Inputs(data, spec["seed"], order.made(recipe.needs(params)), checkpoint)
    if isinstance(recipe, Method):
        fit(recipe, inputs, params).save(order.output / EMBEDDING)
    else:
        recipe.write(inputs, params, order.output / INTERMEDIATE)
    for file in CHECKPOINTS.glob(f"{checkpoint.name}*"):
        file.unlink(missing_ok=True)
