"""From a study to its jobs, and to the manifest that tells the report where their results are."""

import math
import pkgutil
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from nrlflow import analyses
from nrlflow.errors import InputError, nearest
from nrlflow.evaluate.tasks import find_task
from nrlflow.pipeline import builders
from nrlflow.pipeline.builders import Task
from nrlflow.pipeline.compared import ComparedMethod, compared_methods
from nrlflow.pipeline.job import Job
from nrlflow.pipeline.sources import Source
from nrlflow.published import published_cells
from nrlflow.study import FigureEntry, Selection, Study, TaskEntry


class Plan:
    def __init__(self, name: str, study: Study, sources: dict[str, Source], opted_in: list[str]) -> None:
        self.name, self.study, self.sources, self.opted_in = name, study, sources, opted_in
        self.compared = compared_methods(study.methods or {}, f"{name}: methods")
        self.scores: list[dict[str, Any]] = []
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
                    if compared.method and self._applies(compared, dataset):
                        self._embedding(compared, dataset)

    def running_datasets(self) -> list[str]:
        return [dataset for dataset in self.sources if not self.held_back(dataset)]

    def graphs(self) -> list[Job]:
        return [self.sources[dataset].job for dataset in self.running_datasets()]

    def targets(self) -> list[Job]:
        scored = [row["job"] for row in self.scores if row["job"]]
        return [
            *self.graphs(),
            *scored,
            *self.embeddings.values(),
            *self.candidates.values(),
            *self.analyses.values(),
        ]

    def _add_task(self, number: int, entry: TaskEntry) -> None:
        where = f"{self.name}: tasks.{number}"
        module = find_task(entry.task)
        task = Task(entry, module.Protocol.parse(entry.settings, where))
        datasets = entry.datasets or list(self.sources)
        if entry.task == "classification":
            unlabelled = [name for name in datasets if "labels" not in self.sources[name].has]
            if unlabelled and (entry.datasets or unlabelled == datasets):
                raise InputError(f"{where}: {unlabelled[0]} has no labels to classify; give labels=FILE.")
            datasets = [name for name in datasets if name not in unlabelled]
        for dataset in datasets:
            for compared in self._select(entry.methods):
                if compared.family in entry.without:
                    continue
                if task.on_links and "vectors" in compared.entry.settings:
                    raise InputError(
                        f"{where}: the ready-made vectors {compared.family} have seen the edges that this "
                        f"task holds out. Give a command or function, or add without: [{compared.family}]."
                    )
                if not (compared.method or compared.name in module.CONTROLS):
                    if entry.methods:
                        raise InputError(f"{where}: {compared.name} is no control for {entry.task}.")
                elif self._applies(compared, dataset):
                    self._add_scores(number, task, dataset, compared)

    def _add_scores(self, number: int, task: Task, dataset: str, compared: ComparedMethod) -> None:
        entry, source = task.entry, self.sources[dataset]
        reason, job = self.held_back(dataset, entry), None
        if not reason:
            job = builders.scores(compared, dataset, source.job, self.study.seed, task)
            self._tuning_task.setdefault((dataset, compared.label), task)
            if compared.method and not task.on_links:
                self._embedding(compared, dataset)
        row = {"entry": number, "dataset": dataset, "method": compared.label, "not_run": reason}
        row |= {"task": entry.task, "name": entry.name or entry.task}
        self.scores.append({**row, "protocol": task.protocol.model_dump(mode="json"), "job": job})

    def _embedding(self, compared: ComparedMethod, dataset: str) -> Job:
        pair = dataset, compared.label
        if pair not in self.embeddings:
            data, task = self.sources[dataset].job, self._tuning_task.get(pair)
            self.embeddings[pair] = builders.embedding(compared, dataset, data, self.study.seed, task)
            if compared.method and compared.method.chooses:
                self.candidates[pair] = builders.embedding(
                    compared, dataset, data, self.study.seed, task, scored=True
                )
        return self.embeddings[pair]

    def _analysis(self, figure: FigureEntry, dataset: str) -> Job:
        module = f"{analyses.__name__}.{figure.analysis}"
        analysis = import_module(module).ANALYSIS
        options = analysis.options.parse(figure.options, f"{self.name}: figures.{figure.name}.options")
        data, seed = self.sources[dataset].job, self.study.seed
        needs = {name: builders.made([need], data, seed) for name, need in analysis.needs(options).items()}
        shown = self._select(figure.methods) if figure.methods else []
        inputs = builders.with_data(data, needs)
        inputs |= {f"embedding:{each.label}": self._embedding(each, dataset) for each in shown}
        spec = {"module": module, "options": options.model_dump(mode="json"), "seed": seed}
        spec["methods"] = [compared.label for compared in shown]
        title = f"{figure.analysis} on {data.title}"
        memory = 1e9 + 4000 * data.size.nodes
        work = 30 + data.size.nodes / 100
        return Job(
            "analyse", "analyse", title, spec, inputs, [module], data.size, memory, work, alone=analysis.timed
        )

    def _select(self, names: list[str] | None) -> list[ComparedMethod]:
        if names is None:
            return self.compared
        return [each for name in names for each in self.compared if name in (each.family, each.label)]

    def _applies(self, compared: ComparedMethod, dataset: str) -> bool:
        """A method that needs text or features sits out on the data sets that have none."""
        if self.sources[dataset].job.size.nodes > (compared.entry.most_nodes or math.inf):
            return False
        required = set(compared.method.requires if compared.method else ())
        required |= {"text"} if compared.name == "tfidf" else set()
        if required and not any(required & source.has for source in self.sources.values()):
            kinds = sorted(required)
            raise InputError(f"{compared.where}: it needs node {' or '.join(kinds)}; give {kinds[0]}=FILE.")
        return not required or bool(required & self.sources[dataset].has)

    def held_back(self, dataset: str, task: TaskEntry | None = None) -> str:
        """Why this does not run unless asked for, or "" if it runs."""
        source = self.sources[dataset]
        gates = [(source.job.title, source.opt_in), *([(task.name, task.opt_in)] if task else [])]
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
            compared = (_without_variant(name, methods) for pair in claim.compared() for name in pair)
            self._require("method", compared, methods)

    def _require(self, kind: str, names: Iterable[str | None], valid: Iterable[str]) -> None:
        for name in names:
            if name is not None and name not in valid:
                raise InputError(f"{self.name}: unknown {kind} {name!r}; {nearest(name, valid)}")


def _without_variant(name: str, labels: set[str]) -> str:
    return name if name in labels else name.rpartition(" [")[0] or name
