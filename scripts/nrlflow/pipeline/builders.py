"""Building the jobs behind one embedding or one set of scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nrlflow.errors import InputError
from nrlflow.evaluate.tasks import LINK_TASKS, find_task
from nrlflow.models.methods import method_modules
from nrlflow.pipeline import estimates
from nrlflow.pipeline.compared import ComparedMethod, parts_read_by
from nrlflow.pipeline.job import Job, PlannedData
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.resources import Resources
from nrlflow.recipe import Method, Need, Stage
from nrlflow.result_files import EDGE_PARTS
from nrlflow.settings import Settings
from nrlflow.study import TaskEntry

LARGE_ON_SPLIT = "train_large_split"  # the rule whose vectors are deleted once they have been scored
MAX_KEPT_NUMBERS = 2_000_000
LABEL_TASK_PARTS = ("graph", "attributes", "edge_details", "labels", "label_splits")
LINK_TASK_PARTS = ("attributes",)  # the edges come with each split


@dataclass(frozen=True)
class Task:
    """A study's entry for a task, with its settings checked."""

    entry: TaskEntry
    protocol: Any
    has_validation: bool = False  # whether a search has labels to go by, without reserving any

    @classmethod
    def parse(cls, entry: TaskEntry, where: str) -> "Task":
        return cls(entry, find_task(entry.task).Protocol.parse(entry.settings, where))

    def for_data(self, has: frozenset[str]) -> "Task":
        """With the split that suits a data set, unless the study names one."""
        if not self.on_links:
            return replace(self, has_validation="validation_labels" in has or "test_labels" in has)
        return replace(self, protocol=self.protocol.for_data("test_edges" in has, "times" in has))

    @property
    def on_links(self) -> bool:
        return self.entry.task in LINK_TASKS

    @property
    def middle_split(self) -> Any:
        splits = self.protocol.splits()
        return splits[len(splits) // 2]


def training_job(needs: Sequence[Need], data: PlannedData, seed: int, choice: Job | None = None) -> Job:
    """The job for a method or stage. Of several candidates it runs the one that the job `choice` picks."""
    recipe, params = needs[0]
    if all(need.params == params for need in needs):
        needs, choice = needs[:1], None
    earlier = [need.recipe.needs(need.params) for need in needs]
    shapes = [[(name, need.recipe.module) for name, need in wanted.items()] for wanted in earlier]
    if any(shape != shapes[0] for shape in shapes):
        raise InputError("A search cannot vary what a method is built from; list those settings as a sweep.")
    if isinstance(recipe, Stage):
        rule, kind, name = str(recipe.rule), "stage", recipe.module
    else:
        is_large = data.size.nodes * getattr(params, "dim", 0) > MAX_KEPT_NUMBERS
        on_split = data.parts["graph"].rule == "split"
        rule, kind, name = LARGE_ON_SPLIT if is_large and on_split else "train", "method", recipe.name
    return Job(
        rule=rule,
        step="train",
        dataset=data.name,
        name=name.rpartition(".")[2],
        title=f"{name.removeprefix('nrlflow.')} on {data.title}",
        spec={
            kind: name,
            "candidates": [need.params.model_dump(mode="json") for need in needs],
            "seed": seed if recipe.seeded else 0,
        },
        inputs=JobInputs(
            data.only(*parts_read_by(recipe)),
            needs=[training_job([each[need] for each in earlier], data, seed, choice) for need in earlier[0]],
            choice=[choice] if choice else [],
        ),
        modules=[recipe.module] if isinstance(recipe, Stage) else method_modules(name),
        resources=Resources(
            data.size,
            max(recipe.memory(data.size, need.params) for need in needs),
            max(recipe.work_for(data.size, need.params) for need in needs),
        ),
        family=name,
    )


def embedding_job(
    compared: ComparedMethod, method: Method, dataset: str, data: PlannedData, seed: int, task: Task | None
) -> Job:
    """Vectors for the whole graph. A search is settled on the validation data of `task`."""
    candidates = _candidates(compared, dataset, data)
    if len(candidates) > 1 and task is None:
        raise InputError(f"{compared.where}.search: no task on {dataset} can choose among the values.")
    split = task.middle_split if task and task.on_links else None
    choice = _search(compared, candidates, data, seed, task, split) if task else None
    if choice and not split:
        return choice  # it has trained every candidate on the whole graph, and keeps the best
    return training_job([Need(method, params) for params in candidates], data, seed, choice)


def score_job(
    compared: ComparedMethod, dataset: str, data: PlannedData, seed: int, task: Task, repeat: int = 0
) -> Job:
    """Splits and searches go by the study's `seed`. The model is trained with that plus `repeat`."""
    candidates, method = _candidates(compared, dataset, data), compared.kind.method_for(task.entry.task)
    splits, embeddings, choices = [], [], []
    for params in task.protocol.splits() if task.on_links else [None]:
        train = _split(data, params, seed) if params else data
        searched = task.middle_split if params and task.entry.search_once else params
        choice = _search(compared, candidates, data, seed, task, searched)
        splits += [train.parts["graph"]] if params else []
        choices += [choice] if choice else []
        if method and choice and not (params or repeat):
            embeddings.append(choice)
        elif method:
            embeddings.append(
                training_job([Need(method, each) for each in candidates], train, seed + repeat, choice)
            )
    inputs = JobInputs[Job](
        splits=splits, embeddings=embeddings, choice=choices[:1] if task.entry.search_once else choices
    )
    return _task_job(compared, candidates, data, task, inputs, seed, seed + repeat)


def _task_job(
    compared: ComparedMethod,
    candidates: list[Settings],
    data: PlannedData,
    task: Task,
    inputs: JobInputs[Job],
    seed: int,
    model_seed: int,
) -> Job:
    name = task.entry.task
    return Job(
        rule="evaluate",
        step="evaluate",
        dataset=data.name,
        name=f"{name}-{compared.name}",
        title=f"{name} by {compared.name} on {data.title}",
        spec={
            "task": name,
            "protocol": task.protocol.model_dump(mode="json"),
            "model": compared.name,
            "candidates": [params.model_dump(mode="json") for params in candidates],
            "seed": seed,
            "model_seed": model_seed,
        },
        inputs=replace(inputs, data=data.only(*(LINK_TASK_PARTS if task.on_links else LABEL_TASK_PARTS))),
        modules=[find_task(name).__name__, *compared.kind.modules],
        resources=estimates.scoring(compared, data.size, task.protocol, task.on_links),
        family="controls" if compared.kind.is_control else compared.name,
    )


def _candidates(compared: ComparedMethod, dataset: str, data: PlannedData) -> list[Settings]:
    return [compared.kind.sized(params, data.size) for params in compared.candidates(dataset)]


def _split(data: PlannedData, params: Settings, seed: int) -> PlannedData:
    """The training share of the edges, with the nodes' attributes and without their labels."""
    job = Job(
        rule="split",
        step="split",
        dataset=data.name,
        name="edges",
        title=f"a split of {data.title}",
        spec={"params": params.model_dump(mode="json"), "seed": seed},
        inputs=JobInputs(data.only(*EDGE_PARTS)),
        resources=Resources(data.size, 60 * data.size.arcs, 2e-6 * data.size.arcs),
        family="splits",
    )
    return replace(data, title=job.title, parts=data.only("attributes") | dict.fromkeys(EDGE_PARTS, job))


def _search(
    compared: ComparedMethod, candidates: list[Settings], data: PlannedData, seed: int, task: Task, split: Any
) -> Job | None:
    """The job that picks a candidate; for a link task, on edges held out of the split's training graph."""
    if len(candidates) == 1:
        return None
    if split:
        data = _split(_split(data, split, seed), split.inner(), seed)
    elif not (task.protocol.reserve or task.has_validation):
        raise InputError(f"{compared.where}.search: give the task validation nodes, as in reserve: 0.1.")
    method = compared.kind.method
    inputs = JobInputs[Job](
        splits=[data.parts["graph"]] if split else [],
        embeddings=[training_job([Need(method, params)], data, seed) for params in candidates]
        if method
        else [],
    )
    job = _task_job(compared, candidates, data, task, inputs, seed, seed)
    searched = [params.model_dump(mode="json", include=set(compared.entry.search)) for params in candidates]
    title = f"choose settings of {compared.name} on {data.title}"
    return replace(job, rule="choose", step="choose", title=title, spec={**job.spec, "searched": searched})
