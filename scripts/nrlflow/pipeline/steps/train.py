"""Run a method, or make one of its intermediates."""

from importlib import import_module

from nrlflow.models.methods import vector_method
from nrlflow.pipeline.steps.step import Step, require_unchanged
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.result_files import EMBEDDING, INTERMEDIATE, chosen_settings
from nrlflow.train.run import check_step, fit


def run(step: Step) -> None:
    spec = step.spec
    recipe = vector_method(spec["method"]) if "method" in spec else import_module(spec["stage"]).STAGE
    settings = chosen_settings(spec["candidates"], next(iter(step.inputs.choice), None))
    params, data = recipe.params.model_validate(settings), step.data()
    check_step(spec.get("method") or spec["stage"], Need(recipe, params), data)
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
