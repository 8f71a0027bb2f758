"""From a study to its jobs."""

import math
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module

from nrlflow import analyses
from nrlflow.errors import InputError, nearest
from nrlflow.models.model import TASK_OF_KIND
from nrlflow.pipeline import builders
from nrlflow.pipeline.builders import Task
from nrlflow.pipeline.compared import ComparedMethod, compared_methods
from nrlflow.pipeline.job import Job
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.resources import Resources
from nrlflow.pipeline.sources import Source
from nrlflow.published import published_cells
from nrlflow.study import FigureEntry, Selection, Study, TaskEntry

ANALYSIS_PARTS = ("graph", "attributes", "labels")


@dataclass(frozen=True)
class PlannedScore:
    """One method, by its label, on one data set in the study's task number `entry`."""

    entry: int
    task: Task
    dataset: str
    method: str
    job: Job | None
    not_run: str  # why there is no job
    repeat: int = 0  # which of the study's `seeds`


class Plan:
    """The jobs of one study. `embeddings` and `candidates` are by data set and method label."""

    def __init__(self, name: str, study: Study, sources: dict[str, Source], opted_in: list[str]) -> None:
        self.name, self.study, self.sources, self.opted_in = name, study, sources, opted_in
        self.compared = compared_methods(study.methods or {}, f"{name}: methods")
        self.scores: list[PlannedScore] = []
        self.embeddings: dict[tuple[str, str], Job] = {}
        self.candidates: dict[tuple[str, str], Job] = {}  # of the methods that choose among some
        self.analyses: dict[str, Job] = {}
        self._tuning_task: dict[tuple[str, str], Task] = {}

        self._check_names()
        for number, entry in enumerate(study.tasks or ()):
            if entry.task != "visualization":
                self._add_task(number, entry)
        for figure in study.figures:
            if figure.analysis and figure.dataset and not self.held_back(figure.dataset):
                self.analyses[figure.name] = self._analysis(figure, figure.dataset)
        if study.all_vectors and not study.is_paper:
            for dataset in self.running_datasets():
                for compared in self.compared:
                    if compared.kind.exports and self._applies(compared, dataset):
                        self._embedding(compared, dataset)

    def running_datasets(self) -> list[str]:
        return [dataset for dataset in self.sources if not self.held_back(dataset)]

    def targets(self) -> list[Job]:
        """The jobs whose results the study's outputs are made from."""
        parts = [job for name in self.running_datasets() for job in self.sources[name].data.parts.values()]
        # With the reading of the user's files in the store, the next run can be planned without it.
        readings = [earlier for job in parts for earlier in job.inputs if earlier.rule == "read"]
        scored = [row.job for row in self.scores if row.job]
        # The report says how the first split was made, and the answers take the settings chosen on it.
        first_splits = [job.inputs.splits[0] for job in scored if job.spec["task"] == "recommendation"]
        first_splits += [choice for job in scored for choice in job.inputs.choice[:1]]
        whole = [*self.embeddings.values(), *self.candidates.values(), *self.analyses.values()]
        return [*readings, *parts, *scored, *first_splits, *whole]

    def _add_task(self, number: int, entry: TaskEntry) -> None:
        where = f"{self.name}: tasks.{number}"
        task = Task.parse(entry, where)
        datasets = entry.datasets or list(self.sources)
        if not task.on_links:
            unfit = {name: reason for name in datasets if (reason := _unfit(self.sources[name], entry.task))}
            if unfit and (entry.datasets or len(unfit) == len(datasets)):
                raise InputError(f"{where}: " + " ".join(next(iter(unfit.items()))))
            datasets = [name for name in datasets if name not in unfit]
        for dataset in datasets:
            suited = task.for_data(self.sources[dataset].has)
            for compared in self._select(entry.methods):
                if compared.family in entry.without:
                    continue
                if task.on_links and compared.is_ready_made:
                    raise InputError(
                        f"{where}: the ready-made vectors {compared.family} have seen the edges that this "
                        f"task holds out. Give a command or function, or add without: [{compared.family}]."
                    )
                if not compared.can_do(entry.task):
                    if entry.methods:
                        raise InputError(f"{where}: {compared.name} cannot do {entry.task}.")
                elif self._applies(compared, dataset):
                    self._add_scores(number, suited, dataset, compared)

    def _add_scores(self, number: int, task: Task, dataset: str, compared: ComparedMethod) -> None:
        entry, source = task.entry, self.sources[dataset]
        if reason := self.held_back(dataset, entry):
            self.scores.append(PlannedScore(number, task, dataset, compared.label, None, reason))
            return
        for repeat in range(self.study.seeds):
            job = builders.score_job(compared, dataset, source.data, self.study.seed, task, repeat)
            self.scores.append(PlannedScore(number, task, dataset, compared.label, job, "", repeat))
        self._tuning_task.setdefault((dataset, compared.label), task)
        if compared.kind.exports and not task.on_links:
            self._embedding(compared, dataset)

    def _embedding(self, compared: ComparedMethod, dataset: str) -> Job:
        pair, kind = (dataset, compared.label), compared.kind
        if not (kind.method and kind.exports):
            raise InputError(f"{compared.where}: {compared.name} has no vectors to show in a figure.")
        if pair not in self.embeddings:
            how = dataset, self.sources[dataset].data, self.study.seed, self._tuning_task.get(pair)
            self.embeddings[pair] = builders.embedding_job(compared, kind.exports, *how)
            if kind.chooses:
                self.candidates[pair] = builders.embedding_job(compared, kind.method, *how)
        return self.embeddings[pair]

    def _label_free(self, compared: ComparedMethod, dataset: str) -> Job:
        """An analysis may score or colour vectors by the labels, so it gets none that have seen those."""
        exported, method, data = (
            self._embedding(compared, dataset),
            compared.kind.exports,
            self.sources[dataset].data,
        )
        if not (method and method.reads_labels):
            return exported
        blind = replace(data, parts=data.only(*(part for part in data.parts if part != "labels")))
        return builders.embedding_job(compared, method, dataset, blind, self.study.seed, None)

    def _analysis(self, figure: FigureEntry, dataset: str) -> Job:
        module = f"{analyses.__name__}.{figure.analysis}"
        analysis = import_module(module).ANALYSIS
        options = analysis.options.parse(figure.options, f"{self.name}: figures.{figure.name}.options")
        data, seed = self.sources[dataset].data, self.study.seed
        shown = self._select(figure.methods) if figure.methods else []
        return Job(
            rule="analyse",
            step="analyse",
            dataset=data.name,
            name=str(figure.analysis),
            title=f"{figure.analysis} on {data.title}",
            spec={
                "module": module,
                "options": options.model_dump(mode="json"),
                "seed": seed,
                "methods": [compared.label for compared in shown],
            },
            inputs=JobInputs(
                data.only(*ANALYSIS_PARTS),
                needs=[
                    builders.training_job([need], data, seed) for need in analysis.needs(options).values()
                ],
                embeddings=[self._label_free(compared, dataset) for compared in shown],
            ),
            modules=[module],
            resources=Resources(
                data.size, 1e9 + 4000 * data.size.nodes, 30 + data.size.nodes / 100, analysis.timed
            ),
        )

    def _select(self, names: list[str] | None) -> list[ComparedMethod]:
        if names is None:
            return self.compared
        return [each for name in names for each in self.compared if name in (each.family, each.label)]

    def _applies(self, compared: ComparedMethod, dataset: str) -> bool:
        """A method that needs text or features sits out on the data sets that have none."""
        if self.sources[dataset].data.size.nodes > (compared.entry.most_nodes or math.inf):
            return False
        required = set(compared.kind.requires)
        if required and not any(required & source.has for source in self.sources.values()):
            kinds = sorted(required)
            raise InputError(f"{compared.where}: it needs node {' or '.join(kinds)}; give {kinds[0]}=FILE.")
        return not required or bool(required & self.sources[dataset].has)

    def held_back(self, dataset: str, task: TaskEntry | None = None) -> str:
        """Why this does not run unless asked for, or "" if it runs."""
        source = self.sources[dataset]
        gates = [(source.data.name, source.opt_in), *([(task.name, task.opt_in)] if task else [])]
        for name, reason in gates:
            if reason and name not in self.opted_in:
                return f"Opt-in: {reason.rstrip('.')}. Run it with --config opt_in=[{name}]."
        return ""

    def _check_names(self) -> None:
        study, tasks = self.study, self.study.tasks or []
        methods = {name for each in self.compared for name in (each.family, each.label)}
        tables = {(cell["paper"], cell["table"]) for cell in published_cells()} if study.is_paper else set()
        for table in [*study.published, *(reference for task in tasks for reference in task.published)]:
            self._require("paper", [table.paper], {paper for paper, _ in tables})
            self._require("table", [table.table], {name for paper, name in tables if paper == table.paper})
        for compared in self.compared:
            self._require("data set", compared.entry.per_dataset, self.sources)
        for task in tasks:
            self._require("data set", task.datasets or (), self.sources)
            self._require("method", [*(task.methods or ()), *task.without], methods)
        selections: list[Selection] = [*study.figures, *study.claims]
        for selection in selections:
            self._require("data set", selection.datasets or (), self.sources)
            self._require("task", selection.task or (), {task.name or task.task for task in tasks})
        known = {module.name for module in pkgutil.iter_modules(analyses.__path__)} - {"analysis"}
        known = {name for name in known if not name.startswith("_")}
        for figure in study.figures:
            self._require("analysis", [figure.analysis], known)
            self._require("data set", [figure.dataset], self.sources)
            self._require("method", (_without_variant(name, methods) for name in figure.methods), methods)
        for claim in study.claims:
            self._require("figure", [claim.figure], {each.name for each in study.figures if each.analysis})
            names = (_without_variant(name, methods) for pair in claim.compared() for name in pair)
            self._require("method", names, methods)
        for experiment in study.experiments:
            self._require("task", experiment.tasks(), {task.name or task.task for task in tasks})
            self._require(
                "figure", [experiment.figure], {each.name for each in study.figures if each.analysis}
            )
            self._require("method", experiment.methods.values(), methods)

    def _require(self, kind: str, names: Iterable[str | None], valid: Iterable[str]) -> None:
        for name in names:
            if name is not None and name not in valid:
                raise InputError(f"{self.name}: unknown {kind} {name!r}; {nearest(name, valid)}")


def _unfit(source: Source, task: str) -> str:
    """Why a data set's labels do not suit a task, or "" if they do."""
    if source.label_kind is None:
        return "has no labels to learn from; give labels=FILE."
    if task == TASK_OF_KIND[source.label_kind] or (task == "prioritisation" and "positives" in source.has):
        return ""
    wanted = next(kind for kind, suited in TASK_OF_KIND.items() if suited == task)
    return (
        f"has labels that were read as {source.label_kind}. Use the task {TASK_OF_KIND[source.label_kind]}, "
        f"or set label_kind={wanted}."
    )


def _without_variant(name: str, labels: set[str]) -> str:
    return name if name in labels else name.rpartition(" [")[0] or name
