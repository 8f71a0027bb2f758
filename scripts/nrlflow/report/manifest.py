"""What the pipeline tells the report: the study, and the folders of its results."""

from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import TypeAdapter

from nrlflow.study import Study


@dataclass(frozen=True)
class Origin:
    """Where a data set comes from. `own` is true of the user's files."""

    title: str
    credit: str
    terms: str
    own: bool
    checksums: dict[str, str]


@dataclass(frozen=True)
class DatasetResult:
    """`parts` has the folder of each part, and is empty if the data set did not run."""

    origin: Origin
    parts: dict[str, str]


@dataclass(frozen=True)
class MethodInfo:
    """`family` is the method's entry in the study, and `swept` its values of that entry's sweep."""

    name: str
    family: str
    swept: dict[str, Any]
    control: bool
    uses: list[str]
    citation: str


@dataclass(frozen=True)
class JobResult:
    """The folder of a result, of all training behind it, and of the searches among that training."""

    path: str
    training: list[str]
    choices: list[str]
    params: dict[str, Any]


@dataclass(frozen=True)
class ScoreResult:
    """One method on one data set in the task `study.tasks[entry]`. Without a `job`, `not_run` says why.

    `splits` are the folders of the edge splits, and `choices` those of the searches among the settings
    `candidates`. `repeat` counts the study's `seeds`.
    """

    entry: int
    task: str
    name: str
    dataset: str
    method: str
    protocol: dict[str, Any]
    repeat: int = 0
    not_run: str = ""
    failed: bool = False
    job: JobResult | None = None
    splits: list[str] = field(default_factory=list)
    candidates: list[dict[str, Any]] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class EmbeddingResult:
    """Vectors for the whole graph. `candidates` is the folder of the vectors that may be scored."""

    dataset: str
    method: str
    job: JobResult
    candidates: str


@dataclass(frozen=True)
class AnalysisResult:
    path: str
    module: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Manifest:
    """`jobs` lists the folders of all results, and `failures` has each failed job's message by its title."""

    name: str
    study: Study
    datasets: dict[str, DatasetResult]
    methods: dict[str, MethodInfo]
    scores: list[ScoreResult]
    embeddings: list[EmbeddingResult]
    analyses: dict[str, AnalysisResult]
    jobs: list[str]
    failures: dict[str, str]

    def to_json(self) -> str:
        return TypeAdapter(Manifest).dump_json(self).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        return TypeAdapter(cls).validate_json(text)
