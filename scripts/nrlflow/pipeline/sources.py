"""The jobs that turn a named data set into its parts, and what the planner may know of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import Field

from nrlflow.errors import InputError
from nrlflow.files import checksum_of
from nrlflow.graph.dataset import LabelKind
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.pipeline.download.registry import Registered
from nrlflow.pipeline.job import Job, PlannedData
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.resources import Resources
from nrlflow.pipeline.steps.read import read_files
from nrlflow.pipeline.store import Store
from nrlflow.pipeline.summary import Summary
from nrlflow.report.manifest import Origin
from nrlflow.result_files import PARTS
from nrlflow.study import Entry, View


class OwnFiles(Entry, ReadOptions):
    """The user's files, named as `read_dataset` names its arguments, with the options for reading them."""

    edges: str
    labels: str | None = Field(None, description="a label or a number for some nodes, or a list of positives")
    features: str | None = Field(None, description="numbers that describe each node")
    text: str | None = Field(None, description="a text for each node")
    names: str | None = Field(None, description="names to show beside the ids, such as titles")
    test_labels: str | None = Field(None, description="your own split: the labels to score on")
    validation_labels: str | None = Field(None, description="the labels to choose settings on")
    test_edges: str | None = Field(None, description="the edges to score on")
    validation_edges: str | None = Field(None, description="the edges to choose settings on")


FILES = [kind for kind in OwnFiles.model_fields if kind not in ReadOptions.model_fields]
_summaries: dict[str, Summary] = {}  # by the reading's key; `nrlflow run` plans twice in one process


@dataclass(frozen=True)
class Source:
    """A data set as one study sees it.

    `has` holds those of labels, features, text, times, test_labels, validation_labels and test_edges that
    it has, and positives if its labels are a list of those or 0 and 1.
    `audit` has the counts of the user's own graph, and `opt_in` says why a data set runs only on request.
    """

    data: PlannedData
    has: frozenset[str]
    label_kind: LabelKind | None
    origin: Origin
    opt_in: str = ""
    audit: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()  # how the user's files were read


def registered_source(name: str, entry: Registered, view: View) -> Source:
    """One job holds all parts: the files have fixed checksums, so no part changes alone."""
    downloads = [
        Job(
            rule="download",
            step="download",
            title=f"download {file.path}",
            spec=file.model_dump(),
            content=file.checksum,
        )
        for file in entry.files.values()
    ]
    job = Job(
        rule="graph",
        step="graph",
        dataset=name,
        name="data",
        title=name,
        spec={
            "generator": entry.generator,
            "files": [[layout, file.path] for layout, file in entry.files.items()],
            "directed": entry.directed,
            "view": view.model_dump(exclude={"source"}) | ({} if entry.directed else {"directed": True}),
        },
        inputs=JobInputs(files=downloads),
        resources=Resources(entry.size, 60 * entry.arcs),
    )
    checksums = {file.path: file.checksum for file in entry.files.values()}
    return Source(
        PlannedData(name, name, entry.size, dict.fromkeys(PARTS, job)),
        entry.contents(),
        "classes" if "labels" in entry.contents() else None,
        Origin(entry.title, entry.credit, entry.terms, False, checksums),
        entry.opt_in,
    )


def own_source(name: str, entry: OwnFiles, view: View, store: Store) -> Source:
    """The plan depends on what the files hold. They are read in memory, unless a run has stored them."""
    files = {kind: str(Path(path).expanduser()) for kind in FILES if (path := getattr(entry, kind))}
    for kind, path in files.items():
        if not Path(path).is_file():
            raise InputError(f"{kind}: there is no file {Path(path).absolute()}.")
    checksums = {path: checksum_of(Path(path)) for path in files.values()}
    reading = Job(
        rule="read",
        step="read",
        dataset=name,
        name="files",
        title=f"read the files of {name}",
        spec={
            "files": files,
            "checksums": checksums,
            "options": entry.model_dump(mode="json", exclude=set(FILES)),
            "view": view.model_dump(exclude={"source"}),
        },
    )
    if store.has(reading):
        _summaries[reading.key] = Summary.load(store.result(reading))
    elif reading.key not in _summaries:
        _summaries[reading.key] = Summary.of(read_files(reading.spec))
    summary = _summaries[reading.key]
    memory = 30 * sum(Path(path).stat().st_size for path in files.values())
    reading = replace(reading, resources=Resources(summary.size, memory))
    return summarised_source(name, summary, checksums, reading)


def summarised_source(name: str, summary: Summary, checksums: dict[str, str], reading: Job | None) -> Source:
    """Each part gets a job that is keyed by its content. Without `reading`, the caller stores the parts."""
    parts = {
        part: Job(
            rule="part",
            step="part",
            dataset=name,
            name=part,
            title=f"{part.replace('_', ' ')} of {name}",
            spec={"part": part, "checksum": checksum},
            inputs=JobInputs(files=[reading] if reading else []),
            content=checksum,
        )
        for part, checksum in summary.checksums.items()
    }
    data, origin = (
        PlannedData(name, name, summary.size, parts),
        Origin(name, "Your files.", "", True, checksums),
    )
    return Source(
        data, frozenset(summary.has), summary.label_kind, origin, audit=summary.audit, notes=summary.notes
    )
