"""What a study file may say. docs/studies.md describes each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from nrlflow.errors import nearest
from nrlflow.settings import Settings

TASKS = (
    "classification",
    "regression",
    "prioritisation",
    "link_prediction",
    "recommendation",
    "visualization",
)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _by_name(value: Any) -> Any:
    """`[a, b]` is short for `{a: {}, b: {}}`."""
    if isinstance(value, Mapping):
        return {name: entry or {} for name, entry in value.items()}
    return {str(name): {} for name in _as_list(value)}


Names = Annotated[list[str], BeforeValidator(_as_list)]
Values = Annotated[list[Any], BeforeValidator(_as_list), Field(min_length=1)]
FileName = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]


class Entry(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class OpenEntry(Entry):
    """An entry whose other keys are the settings of a method or task, which checks them itself."""

    settings: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        own = {key: values[key] for key in values if key in cls.model_fields}
        return {"settings": {key: values[key] for key in values if key not in own}, **own}


class View(Entry):
    """How a study sees a data set."""

    source: str | None = None
    directed: bool = True
    weighted: bool = True
    loops: bool = True


class MethodEntry(OpenEntry):
    method: str | None = None
    most_nodes: PositiveInt | None = None
    search: dict[str, Values] = Field(default_factory=dict)
    sweep: dict[str, Values] = Field(default_factory=dict)
    per_dataset: dict[str, dict[str, Any]] = Field(default_factory=dict)


class Table(Entry):
    paper: str
    table: str | None = None


class Reference(Table):
    """Published cells that a task reproduces. `methods` maps their names to the study's, if need be."""

    protocol: str | None = None
    methods: dict[str, str] = Field(default_factory=dict)


def _known_task(name: Any) -> Any:
    if name not in TASKS:
        raise ValueError(f"unknown task {name!r}; {nearest(str(name), TASKS)}")
    return name


class TaskEntry(OpenEntry):
    task: Annotated[str, BeforeValidator(_known_task)]
    name: str = ""
    datasets: Names | None = None
    methods: Names | None = None
    without: Names = Field(default_factory=list)
    published: list[Reference] = Field(default_factory=list)
    search_once: bool = False
    opt_in: str = ""


class Selection(Entry):
    """A part of the scores. What is left out selects all."""

    task: Names | None = None
    datasets: Names | None = None
    metric: Names | None = None
    protocol: Names | None = None
    train_ratios: Annotated[list[float], BeforeValidator(_as_list)] | None = None


class FigureEntry(Selection):
    name: FileName
    caption: str
    methods: Names = Field(default_factory=list)
    sweep: str | None = None
    analysis: str | None = None
    dataset: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    published: list[Table] = Field(default_factory=list)

    @model_validator(mode="after")
    def _analysis_has_data(self) -> "FigureEntry":
        if self.analysis and not self.dataset:
            raise ValueError("an analysis needs a dataset")
        return self


class Claim(Selection):
    text: str
    better: str | None = None
    than: Names = Field(default_factory=list)
    pairs: list[tuple[str, str]] = Field(default_factory=list)
    relation: Literal["better", "no_worse"] = "better"
    margin: float = 0
    figure_to_beat: float | None = None
    figure: str | None = None
    finding: str | None = None

    @model_validator(mode="after")
    def _can_be_judged(self) -> "Claim":
        if not (self.compared() or (self.better and self.figure_to_beat) or (self.figure and self.finding)):
            raise ValueError(
                "a claim needs better with than or figure_to_beat, or pairs, or figure and finding"
            )
        return self

    def compared(self) -> list[tuple[str, str]]:
        return [*self.pairs, *((self.better, other) for other in self.than if self.better)]


class Reason(Entry):
    """What is known of the published cells that it selects, by their published names: a miss, or no run."""

    text: str
    paper: Names | None = None
    table: Names | None = None
    dataset: Names | None = None
    method: Names | None = None
    metric: Names | None = None


class Experiment(Reason):
    """A run that tests one cause, told in `text`, of the mismatches that it selects.

    Its scores are those of `task`, which defaults to `name`, or of the analysis behind `figure`.
    """

    name: str
    task: Names | None = None
    figure: str | None = None
    protocol: str | None = None
    methods: dict[str, str] = Field(default_factory=dict)

    def tasks(self) -> list[str]:
        return self.task or ([] if self.figure else [self.name])


class PublishedScore(Entry):
    """Another's score, which the tables show beside ours. `task` is a task's name in the study.

    A score is `second_hand` if it was not read in `source` itself. `note` says how the protocols differ.
    """

    dataset: str
    task: str
    metric: str
    value: float
    method: str
    source: str
    second_hand: bool = False
    note: str = ""


def _task_entries(tasks: Any) -> Any:
    return [{"task": task} if isinstance(task, str) else task for task in _as_list(tasks)]


Methods = Annotated[dict[str, MethodEntry], BeforeValidator(_by_name)]
Tasks = Annotated[list[TaskEntry], BeforeValidator(_task_entries)]


class Study(Entry):
    """Methods and tasks that are left out get defaults."""

    title: str = ""
    summary: str = ""
    seed: NonNegativeInt = 0
    seeds: PositiveInt = 1
    split: Literal["time", "time_per_source", "random"] | None = None  # for the link tasks that name none
    all_vectors: bool = True
    text_vectors: bool | None = None  # by default only those that are small
    datasets: Annotated[dict[FileName, View], BeforeValidator(_by_name), Field(min_length=1)]
    methods: Methods | None = None
    tasks: Tasks | None = None
    published: list[Table] = Field(default_factory=list)
    best_published: list[PublishedScore] = Field(default_factory=list)
    figures: list[FigureEntry] = Field(default_factory=list)
    claims: list[Claim] = Field(default_factory=list)
    experiments: list[Experiment] = Field(default_factory=list)
    reasons: list[Reason] = Field(default_factory=list)

    @model_validator(mode="after")
    def _published_scores_have_a_place(self) -> "Study":
        tasks = TASKS if self.tasks is None else [task.name or task.task for task in self.tasks]
        for score in self.best_published:
            for kind, name, valid in ("data set", score.dataset, self.datasets), ("task", score.task, tasks):
                if name not in valid:
                    raise ValueError(f"best_published: unknown {kind} {name!r}; {nearest(name, valid)}")
        return self

    @model_validator(mode="after")
    def _experiments_can_be_told_apart(self) -> "Study":
        names = [experiment.name for experiment in self.experiments]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"experiments: two are named {twice!r}")
        return self

    @property
    def is_paper(self) -> bool:
        return bool(self.published or any(each.published for each in (self.tasks or []) + self.figures))
