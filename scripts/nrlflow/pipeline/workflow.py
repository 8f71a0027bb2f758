"""What the Snakefile asks: which studies there are, and which job a path stands for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from nrlflow.errors import InputError, nearest
from nrlflow.home import STUDIES, read_yaml, shipped_studies
from nrlflow.limits import allowing_large, memory_limit
from nrlflow.pipeline.defaults import CUSTOM, with_defaults
from nrlflow.pipeline.download.registry import Registered, registry
from nrlflow.pipeline.forecast import Forecast, pending_jobs
from nrlflow.pipeline.job import Job, with_upstream
from nrlflow.pipeline.outputs import StudyOutputs, find_failures
from nrlflow.pipeline.plan import Plan
from nrlflow.pipeline.sources import OwnFiles, Source, own_source, registered_source
from nrlflow.pipeline.store import Store
from nrlflow.study import FileName, Names, Study, View

CHOICES = ("methods", "tasks", "seed", "seeds", "split", "text_vectors")
PAPERS = ("deepwalk", "line", "node2vec", "neu", "sns", "cane")
RECORDED = (*PAPERS, "leaderboard", "standard_splits")


class Config(OwnFiles):
    """The keys of `OwnFiles`, with the `CHOICES`, make the study `custom`. Descriptions show in the help."""

    edges: str | None = Field(None, description="a table with an edge on each line, or a graph file")  # type: ignore[assignment]
    methods: Any = Field(None, description="see nrlflow list methods; by default those that suit the graph")
    tasks: Any = Field(None, description="see nrlflow list tasks; by default all that the files allow")
    seed: NonNegativeInt = Field(0, description="of the splits and the training; 0 by default")
    seeds: PositiveInt = Field(1, description="how often each method is trained; once by default")
    split: Literal["time", "time_per_source", "random"] | None = Field(
        None, description="how edges are held out; by time if they have times"
    )
    text_vectors: bool | None = Field(
        None, description="write the vectors as text too; by default only small ones"
    )
    allow_large: bool = Field(False, description="run even what would take days or fill the disk")
    mirror: str | None = None
    fork_server: bool = True
    opt_in: Names = Field(default_factory=list)
    datasets: dict[FileName, dict[str, Any]] = Field(default_factory=dict)
    studies: dict[FileName, dict[str, Any]] = Field(default_factory=dict)


def _with_custom_study(config: Config) -> Config:
    files = config.model_dump(include=set(OwnFiles.model_fields), exclude_defaults=True)
    choices = config.model_dump(include=set(CHOICES), exclude_defaults=True)
    if not config.edges:
        for key in files | choices:
            raise InputError(f"{key} describes your own graph, so it needs edges=FILE.")
        return config
    study = {"title": Path(config.edges).name, "datasets": [CUSTOM], **choices}
    return config.model_copy(
        update={"datasets": config.datasets | {CUSTOM: files}, "studies": config.studies | {CUSTOM: study}}
    )


class Workflow:
    def __init__(self, config: Mapping[str, Any], store: Store = Store()) -> None:  # noqa: B008
        self.store = store
        self.config = _with_custom_study(Config.parse(config, "config"))
        self.studies = list(dict.fromkeys([*self.config.studies, *shipped_studies()]))
        self.default_studies = list(self.config.studies) or ["demo"]
        self._plans: dict[str, Plan] = {}
        self._outputs: dict[str, StudyOutputs] = {}
        self._sources: dict[tuple[str, View], Source] = {}
        self._jobs: dict[tuple[str, str], Job] = {}
        self._missed: set[str] = set()

    def plan(self, name: str) -> Plan:
        if name not in self._plans:
            written = self.config.studies.get(name)
            study = Study.parse(read_yaml(STUDIES / f"{name}.yaml") if written is None else written, name)
            sources = {dataset: self._source(dataset, view) for dataset, view in study.datasets.items()}
            self._plans[name] = plan = Plan(name, with_defaults(study, sources), sources, self.config.opt_in)
            self._jobs |= {(job.dataset, job.key): job for job in with_upstream(plan.targets())}
            missing = with_upstream(plan.targets(), lambda job: not self.store.has(job))
            self._missed |= {job.path for job in missing}
        return self._plans[name]

    def is_missed(self, job: Job) -> bool:
        """Whether a study that has been planned still has to run this job."""
        return job.path in self._missed

    def outputs(self, name: str) -> StudyOutputs:
        if name not in self._outputs:
            self._outputs[name] = StudyOutputs(self.plan(name), self.store)
        return self._outputs[name]

    @property
    def asked_studies(self) -> list[str]:
        """Those whose outputs Snakemake has asked for."""
        return list(self._outputs)

    def forecast(self, studies: Iterable[str], cores: int, memory: float | None = None) -> Forecast:
        """`memory` is the bytes that a job can have, by default on this machine."""
        outputs = list(map(self.outputs, studies))
        targets = [job for each in outputs for job in each.plan.targets()]
        jobs = pending_jobs(targets, self.store, memory or memory_limit())
        return Forecast([*jobs, *(writer for each in outputs for writer in each.pending(jobs))], cores)

    def require_affordable(self, forecast: Forecast) -> None:
        """What is opt-in is known to be large, and has been asked for."""
        with allowing_large(self.config.allow_large or bool(self.config.opt_in)):
            forecast.require_affordable(self.store.cache)

    def write_incomplete(self) -> None:
        """After a failure, write the outputs of the studies that the run asked for, from what did finish."""
        for plan in map(self.plan, self.asked_studies):
            StudyOutputs(plan, self.store, find_failures(plan, self.store)).write_incomplete()

    def job(self, dataset: str, key: str, likely_studies: Iterable[str] = ()) -> Job:
        """A job on a cluster node knows its own path, and plans studies until one of them has it."""
        for name in [*(name for name in likely_studies if name in self.studies), *self.studies]:
            if (dataset, key) in self._jobs:
                break
            self.plan(name)
        if (dataset, key) not in self._jobs:
            raise InputError(
                f"No study has the job {key}. Did code, files or settings change during the run?"
            )
        return self._jobs[dataset, key]

    def _source(self, name: str, view: View) -> Source:
        if (name, view) not in self._sources:
            self._sources[name, view] = self._find_source(view.source or name, view)
        return self._sources[name, view]

    def _find_source(self, name: str, view: View) -> Source:
        if name in self.config.datasets:
            entry, where = self.config.datasets[name], f"datasets.{name}"
            if "files" in entry:
                return registered_source(name, Registered.parse(entry, where), view)
            return own_source(name, OwnFiles.parse(entry, where), view, self.store)
        if name not in registry():
            hint = nearest(name, [*registry(), *self.config.datasets], "nrlflow list datasets shows them.")
            raise InputError(f"unknown data set {name!r}; {hint}")
        return registered_source(name, registry()[name], view)
