"""From a plan to the manifest, which tells the report where the results are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from nrlflow.pipeline.builders import LARGE_ON_SPLIT
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.job import Job, with_upstream
from nrlflow.pipeline.plan import Plan, PlannedScore
from nrlflow.pipeline.store import Store
from nrlflow.report.manifest import (
    AnalysisResult,
    DatasetResult,
    EmbeddingResult,
    JobResult,
    Manifest,
    MethodInfo,
    ScoreResult,
)

TRAINING_RULES = ("walks", "proximity", "graphlets", "text", "train", LARGE_ON_SPLIT, "choose")


def build_manifest(plan: Plan, store: Store, failures: Mapping[Job, str]) -> Manifest:
    """After `failures`, the results that are missing from the store are left out or marked."""
    finder = _Finder(plan, store, after_failure=bool(failures))
    return Manifest(
        name=plan.name,
        study=plan.study,
        datasets={name: finder.dataset(name) for name in plan.sources},
        methods={compared.label: _describe(compared) for compared in plan.compared},
        scores=[finder.score(row) for row in plan.scores],
        embeddings=[
            EmbeddingResult(*pair, finder.result(job), finder.path(plan.candidates.get(pair, job)))
            for pair, job in plan.embeddings.items()
            if not finder.lost([job])
        ],
        analyses={
            name: AnalysisResult(finder.path(job), job.spec["module"], job.spec["options"])
            for name, job in plan.analyses.items()
            if not finder.lost([job])
        },
        jobs=sorted(map(finder.path, with_upstream(plan.targets()))),
        failures={job.title: message for job, message in failures.items()},
    )


@dataclass(frozen=True)
class _Finder:
    plan: Plan
    store: Store
    after_failure: bool

    def path(self, job: Job) -> str:
        return str(self.store.result(job))

    def lost(self, jobs: Iterable[Job]) -> bool:
        return self.after_failure and not all(map(self.store.has, jobs))

    def is_readable(self, dataset: str) -> bool:
        parts = self.plan.sources[dataset].data.parts
        return not self.plan.held_back(dataset) and not self.lost(parts.values())

    def dataset(self, name: str) -> DatasetResult:
        source = self.plan.sources[name]
        parts = source.data.parts if self.is_readable(name) else {}
        return DatasetResult(source.origin, {part: self.path(job) for part, job in parts.items()})

    def score(self, row: PlannedScore) -> ScoreResult:
        entry, protocol = row.task.entry, row.task.protocol.model_dump(mode="json")
        cell = ScoreResult(
            row.entry, entry.task, entry.name or entry.task, row.dataset, row.method, protocol, row.repeat
        )
        if not row.job:
            return replace(cell, not_run=row.not_run)
        if self.lost(filter(None, [row.job, self.plan.embeddings.get((row.dataset, row.method))])):
            return replace(cell, failed=True, not_run="A job failed; the report has its message.")
        return replace(
            cell,
            job=self.result(row.job),
            splits=list(map(self.path, row.job.inputs.splits)),
            candidates=row.job.spec["candidates"],
            choices=list(map(self.path, row.job.inputs.choice)),
        )

    def result(self, job: Job) -> JobResult:
        training = [each for each in with_upstream([job]) if each.rule in TRAINING_RULES]
        return JobResult(
            self.path(job),
            list(map(self.path, training)),
            [self.path(each) for each in training if each.rule == "choose"],
            job.spec["candidates"][0],
        )


def _describe(compared: ComparedMethod) -> MethodInfo:
    method = compared.kind.exports
    uses, citation = (list[str](method.uses), method.citation) if method else ([], "")
    return MethodInfo(
        compared.name, compared.family, compared.swept, compared.kind.is_control, uses, citation
    )
