"""Building the jobs behind one embedding or one set of scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nrlflow.errors import InputError
from nrlflow.evaluate.tasks import LINK_TASKS, find_task
from nrlflow.pipeline import estimates
from nrlflow.pipeline.compared import ComparedMethod, parts_read_by
from nrlflow.pipeline.job import Job, PlannedData
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.resources import Resources
from nrlflow.recipe import Method, Need, Stage
from nrlflow.result_files import EDGE_PARTS
from nrlflow.settings import Settings
from nrlflow.study import TaskEntry
from nrlflow.train.registry import name_of

HUGE_WALKS = "huge_walks"  # the rule whose results are deleted once they have been used
MAX_KEPT_BYTES = 1e9
LABEL_TASK_PARTS = ("graph", "attributes", "labels", "label_splits")
LINK_TASK_PARTS = ("attributes",)  # the edges come with each split


@dataclass(frozen=True)
class Task:
    """A study's entry for a task, with its settings checked."""

    entry: TaskEntry
    protocol: Any

    @classmethod
    def parse(cls, entry: TaskEntry, where: str) -> "Task":
        return cls(entry, find_task(entry.task).Protocol.parse(entry.settings, where))

    @property
    def on_links(self) -> bool:
        return self.entry.task in LINK_TASKS

    @property
    def middle_split(self) -> Any:
        splits = self.protocol.splits()
        return splits[len(splits) // 2]

    def accepts(self, compared: ComparedMethod) -> bool:
        return bool(compared.method) or compared.name in find_task(self.entry.task).CONTROLS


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
        is_huge = estimates.file_bytes(recipe, data.size, params) > MAX_KEPT_BYTES
        rule, kind, name = HUGE_WALKS if is_huge else recipe.rule, "stage", recipe.module
    else:
        rule, kind, name = "train", "method", name_of(needs[0])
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
            data.only(*parts_read_by(recipe, name)),
            needs=[training_job([each[need] for each in earlier], data, seed, choice) for need in earlier[0]],
            choice=[choice] if choice else [],
        ),
        modules=[recipe.module],
        resources=Resources(
            data.size,
            max(recipe.memory(data.size, need.params) for need in needs),
            max(recipe.work_for(data.size, need.params) for need in needs),
        ),
        family=name,
    )


def embedding_job(
    compared: ComparedMethod,
    dataset: str,
    data: PlannedData,
    seed: int,
    task: Task | None,
    scored: bool = False,
) -> Job:
    """Vectors for the whole graph. A search is settled on the validation data of `task`."""
    needs = _candidates(compared, dataset, data, scored)
    if len(needs) == 1:
        return training_job(needs, data, seed)
    if task is None:
        raise InputError(f"{compared.where}.search: no task on {dataset} can choose among the values.")
    if not task.on_links:
        if not task.protocol.reserve:
            raise InputError(f"{compared.where}.search: give the task validation nodes, as in reserve: 0.1.")
        return _choice(compared, needs, data, seed, task)
    return training_job(needs, data, seed, _link_choice(compared, needs, data, seed, task, task.middle_split))


def score_job(compared: ComparedMethod, dataset: str, data: PlannedData, seed: int, task: Task) -> Job:
    """The job scores each embedding on the split at the same place. Either list may be empty."""
    splits, embeddings = [], []
    if task.on_links:
        for params in task.protocol.splits():
            split = _split(data, params, seed)
            splits.append(split.parts["graph"])
            if compared.method:
                needs = _candidates(compared, dataset, data, scored=True)
                searched = task.middle_split if task.entry.search_once else params
                choice = _link_choice(compared, needs, data, seed, task, searched) if needs[1:] else None
                embeddings.append(training_job(needs, split, seed, choice))
    elif compared.method:
        embeddings.append(embedding_job(compared, dataset, data, seed, task, scored=True))
    return _task_job(compared, data, seed, task, splits, embeddings)


def _task_job(
    compared: ComparedMethod,
    data: PlannedData,
    seed: int,
    task: Task,
    splits: list[Job],
    embeddings: list[Job],
) -> Job:
    method, name = compared.method, task.entry.task
    own_scorer = method and (method.chooses or (task.on_links and method.score_pairs))
    parts = LINK_TASK_PARTS if task.on_links else LABEL_TASK_PARTS
    return Job(
        rule="evaluate",
        step="evaluate",
        dataset=data.name,
        name=f"{name}-{compared.name}",
        title=f"{name} by {compared.name} on {data.title}",
        spec={
            "task": name,
            "protocol": task.protocol.model_dump(mode="json"),
            "control": None if method else compared.name,
            "scorer": compared.name if own_scorer else None,
            "seed": seed,
        },
        inputs=JobInputs(data.only(*parts), splits=splits, embeddings=embeddings),
        modules=[find_task(name).__name__, *(compared.modules() if own_scorer else [])],
        resources=estimates.scoring(compared, data.size, task.protocol, task.on_links),
        family=compared.name if method else "controls",
    )


def _candidates(compared: ComparedMethod, dataset: str, data: PlannedData, scored: bool) -> list[Need]:
    method = compared.method
    assert isinstance(method, Method)
    recipe = method.chooses.candidates if scored and method.chooses else method
    return [Need(recipe, method.sized(params, data.size)) for params in compared.candidates(dataset)]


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


def _link_choice(
    compared: ComparedMethod, needs: list[Need], data: PlannedData, seed: int, task: Task, split: Any
) -> Job:
    """Candidates are compared on edges held out of the split's training graph."""
    return _choice(compared, needs, _split(_split(data, split, seed), split.inner(), seed), seed, task)


def _choice(compared: ComparedMethod, needs: list[Need], data: PlannedData, seed: int, task: Task) -> Job:
    splits = [data.parts["graph"]] if task.on_links else []
    job = _task_job(compared, data, seed, task, splits, [training_job([need], data, seed) for need in needs])
    searched = [need.params.model_dump(mode="json", include=set(compared.entry.search)) for need in needs]
    title = f"choose settings of {compared.name} on {data.title}"
    return replace(job, rule="choose", step="choose", title=title, spec={**job.spec, "searched": searched})
