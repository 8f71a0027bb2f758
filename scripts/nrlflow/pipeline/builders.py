"""The jobs behind one embedding or one set of scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nrlflow.errors import InputError
from nrlflow.evaluate.control_vectors import RANDOM_DIM
from nrlflow.evaluate.tasks import LINK_TASKS, find_task
from nrlflow.graph.dataset import Size
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.job import Job
from nrlflow.pipeline.store import HUGE
from nrlflow.recipe import Method, Need, Stage
from nrlflow.settings import Settings
from nrlflow.study import TaskEntry
from nrlflow.train.registry import name_of

# Scoring holds a few copies of the vectors, in float32.
SCORING_BYTES_PER_NUMBER = 20
CONTROL_COLUMNS = 12  # vectors of this width take as much memory as a control
MAX_KEPT_STEPS = 250_000_000  # of walks: a gigabyte


@dataclass(frozen=True)
class Task:
    entry: TaskEntry
    protocol: Any

    @property
    def on_links(self) -> bool:
        return self.entry.task in LINK_TASKS

    @property
    def middle_split(self) -> Any:
        splits = self.protocol.splits()
        return splits[len(splits) // 2]

    def job(self, rule: str, title: str, data: Job, compared: ComparedMethod, seed: int, **parts: Any) -> Job:
        """A job that scores `compared`, with `parts` as its inputs and the rest of its spec."""
        inputs = {"data": data, **parts.pop("inputs")}
        method = compared.method
        own_scorer = method and (method.chooses or (self.on_links and method.score_pairs))
        spec = {
            "task": self.entry.task,
            "protocol": self.protocol.model_dump(mode="json"),
            "control": None if compared.method else compared.name,
            "scorer": compared.name if own_scorer else None,
            "seed": seed,
            **parts,
        }
        numbers = data.size.nodes * (
            compared.columns() if method else RANDOM_DIM if compared.name == "random" else CONTROL_COLUMNS
        )
        code = [find_task(self.entry.task).__name__, *([method.module] if method and own_scorer else [])]
        cost = SCORING_BYTES_PER_NUMBER * numbers, self._work(numbers, data.size)
        family = compared.name if method else "controls"
        return Job(rule, rule, f"{title} on {data.title}", spec, inputs, code, data.size, *cost, family)

    def _work(self, numbers: int, size: Size) -> float:
        protocol = self.protocol
        if self.on_links:
            return len(protocol.splits()) * (0.3 + 1e-7 * numbers + 1e-6 * size.arcs)
        return float(
            numbers * sum(protocol.train_ratios) * protocol.repeats * (1e-6 if protocol.C == "auto" else 1e-7)
        )


def made(needs: Sequence[Need], data: Job, seed: int, choice: Job | None = None) -> Job:
    """The job for a method or stage. Of several candidates it runs the one that the job `choice` picks."""
    recipe, params = needs[0]
    if all(need.params == params for need in needs):
        needs, choice = needs[:1], None
    earlier = [need.recipe.needs(need.params) for need in needs]
    shapes = [{name: need.recipe.module for name, need in wanted.items()} for wanted in earlier]
    if any(shape != shapes[0] for shape in shapes):
        raise InputError("A search cannot vary what a method is built from; list those settings as a sweep.")
    inputs = {name: made([wanted[name] for wanted in earlier], data, seed, choice) for name in earlier[0]}
    if isinstance(recipe, Stage):
        rule, name = str(recipe.rule), recipe.module
        if rule == "walks" and data.size.nodes * params.walks * params.length > MAX_KEPT_STEPS:  # type: ignore[attr-defined]
            rule = HUGE
    else:
        rule, name = "train", name_of(needs[0])
    spec = {
        "stage" if isinstance(recipe, Stage) else "method": name,
        "candidates": [need.params.model_dump(mode="json") for need in needs],
        "seed": seed if recipe.seeded else 0,
    }
    title = f"{name.removeprefix('nrlflow.')} on {data.title}"
    memory = max(recipe.memory(data.size, need.params) for need in needs)
    work = max(recipe.work_for(data.size, need.params) for need in needs)
    inputs = with_data(data, inputs, choice)
    return Job(rule, "train", title, spec, inputs, [recipe.module], data.size, memory, work, name)


def with_data(data: Job, needs: Mapping[str, Job], choice: Job | None = None) -> dict[str, Job]:
    inputs = {"data": data, **{f"need:{name}": job for name, job in needs.items()}}
    return inputs | {"choice": choice} if choice else inputs


def embedding(
    compared: ComparedMethod, dataset: str, data: Job, seed: int, task: Task | None, scored: bool = False
) -> Job:
    """Vectors for the whole graph. A search is settled on the validation data of `task`."""
    needs = _candidates(compared, dataset, data, scored)
    if len(needs) == 1:
        return made(needs, data, seed)
    if task is None:
        raise InputError(f"{compared.where}.search: no task on {dataset} can choose among the values.")
    if not task.on_links:
        if not task.protocol.reserve:
            raise InputError(f"{compared.where}.search: give the task validation nodes, as in reserve: 0.1.")
        return _choice(compared, needs, data, seed, task)
    return made(needs, data, seed, _link_choice(compared, needs, data, seed, task, task.middle_split))


def scores(compared: ComparedMethod, dataset: str, data: Job, seed: int, task: Task) -> Job:
    inputs: dict[str, Job] = {}
    if task.on_links:
        for number, params in enumerate(task.protocol.splits()):
            inputs[f"split:{number}"] = split = _split(data, params, seed)
            if compared.method:
                needs = _candidates(compared, dataset, data, scored=True)
                searched = task.middle_split if task.entry.search_once else params
                choice = _link_choice(compared, needs, data, seed, task, searched) if needs[1:] else None
                inputs[f"embedding:{number}"] = made(needs, split, seed, choice)
    elif compared.method:
        inputs["embedding:0"] = embedding(compared, dataset, data, seed, task, scored=True)
    title = f"{task.entry.task} by {compared.name}"
    return task.job("evaluate", title, data, compared, seed, inputs=inputs)


def _candidates(compared: ComparedMethod, dataset: str, data: Job, scored: bool) -> list[Need]:
    method = compared.method
    assert isinstance(method, Method)
    recipe = method.chooses.candidates if scored and method.chooses else method
    return [Need(recipe, method.sized(params, data.size)) for params in compared.candidates(dataset)]


def _split(data: Job, params: Settings, seed: int) -> Job:
    spec = {"params": params.model_dump(mode="json"), "seed": seed}
    title = f"a split of {data.title}"
    arcs = data.size.arcs
    return Job("split", "split", title, spec, {"data": data}, (), data.size, 60 * arcs, 2e-6 * arcs, "splits")


def _link_choice(
    compared: ComparedMethod, needs: list[Need], data: Job, seed: int, task: Task, split: Any
) -> Job:
    """Candidates are compared on edges held out of the split's training graph."""
    return _choice(compared, needs, _split(_split(data, split, seed), split.inner(), seed), seed, task)


def _choice(compared: ComparedMethod, needs: list[Need], data: Job, seed: int, task: Task) -> Job:
    inputs = {f"embedding:{number}": made([need], data, seed) for number, need in enumerate(needs)}
    searched = [need.params.model_dump(mode="json", include=set(compared.entry.search)) for need in needs]
    title = f"choose settings of {compared.name}"
    return task.job("choose", title, data, compared, seed, inputs=inputs, searched=searched)
