"""The jobs that turn a named data set into a graph."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nrlflow.errors import InputError
from nrlflow.files import checksum_of
from nrlflow.graph.dataset import Size
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.pipeline.download.registry import Registered
from nrlflow.pipeline.job import Job
from nrlflow.pipeline.runner import run_step
from nrlflow.result_files import AUDIT
from nrlflow.study import Entry, View

KINDS = ("edges", "labels", "features", "text")


class OwnFiles(Entry, ReadOptions):
    edges: str
    labels: str | None = None
    features: str | None = None
    text: str | None = None


@dataclass(frozen=True)
class Source:
    """A data set as one study sees it. `about` is what the report says of its origin."""

    job: Job
    has: frozenset[str]
    about: dict[str, Any]
    opt_in: str = ""
    audit: Mapping[str, int] = field(default_factory=dict)


def registered_source(name: str, entry: Registered, view: View) -> Source:
    files = {
        str(layout): Job(
            "download", "download", f"download {file.path}", file.model_dump(), content=file.checksum
        )
        for layout, file in entry.files.items()
    }
    spec = {
        "generator": entry.generator,
        "files": {layout: file.path for layout, file in entry.files.items()},
        "directed": entry.directed,
        "view": view.model_dump(exclude={"source"}) | ({} if entry.directed else {"directed": True}),
    }
    job = Job("graph", "graph", name, spec, files, size=Size(entry.nodes, entry.arcs), memory=60 * entry.arcs)
    about = entry.model_dump(include={"title", "credit", "terms"})
    about |= {"own": False, "checksums": {file.path: file.checksum for file in entry.files.values()}}
    return Source(job, entry.contents(), about, entry.opt_in)


def own_source(name: str, entry: OwnFiles, view: View) -> Source:
    """The files are read at once, since the plan depends on their size."""
    files = {kind: str(Path(path).expanduser()) for kind in KINDS if (path := getattr(entry, kind))}
    for kind, path in files.items():
        if not Path(path).is_file():
            raise InputError(f"{kind}: there is no file {Path(path).absolute()}.")
    checksums = {path: checksum_of(Path(path)) for path in files.values()}
    spec = {
        "name": name,
        "files": files,
        "checksums": checksums,
        "options": entry.model_dump(mode="json", exclude=set(KINDS)),
        "view": view.model_dump(exclude={"source"}),
    }
    job = Job(
        "graph", "read", name, spec, memory=30 * sum(Path(path).stat().st_size for path in files.values())
    )
    if not Path(job.path).exists():
        run_step(job.order(), job.path, threads=1)
    audit = json.loads(Path(job.path, AUDIT).read_text())
    about = {"title": name, "credit": "Your files.", "terms": "", "own": True, "checksums": checksums}
    return Source(
        replace(job, size=Size(audit["nodes"], audit["arcs"])), frozenset(files), about, audit=audit
    )
