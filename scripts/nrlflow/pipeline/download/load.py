"""Registered data sets as `Dataset`s."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from nrlflow.errors import InputError, nearest
from nrlflow.graph import generated
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.layouts import load_files
from nrlflow.pipeline.download.fetch import fetch
from nrlflow.pipeline.download.registry import registry


def build(generator: str | None, files: Mapping[str, Path], directed: bool) -> Dataset:
    return getattr(generated, generator)() if generator else load_files(files, directed)


def load_dataset(name: str) -> Dataset:
    """Fetch and load a registered data set outside the workflow, keeping no files."""
    if name not in registry():
        raise InputError(f"unknown data set {name!r}; {nearest(name, registry())}")
    entry = registry()[name]
    with tempfile.TemporaryDirectory() as folder:
        for file in entry.files.values():
            fetch(file, Path(folder, file.path))
        files: dict[str, Path] = {layout: Path(folder, file.path) for layout, file in entry.files.items()}
        return build(entry.generator, files, entry.directed)
