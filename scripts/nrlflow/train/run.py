"""Running a method or stage, with the checks that all of them share."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nrlflow import limits
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.dataset import Dataset
from nrlflow.recipe import Inputs, Method, Need, Stage
from nrlflow.settings import Settings
from nrlflow.threads import available_cores

LEAN_METHODS = "The memory of prone, line and node2vec grows only with the edges."


def require_inputs(name: str, required: Sequence[str], data: Dataset) -> None:
    if required and all(getattr(data, kind) is None for kind in required):
        raise InputError(f"{name} needs node {' or '.join(required)}: give {required[0]}=FILE.")


def check(name: str, need: Need, data: Dataset, allow_large: bool = False) -> None:
    """Refuse what cannot work, or would take days or fill the disk, before any of it starts."""
    work, files = 0.0, []
    for recipe, params in _with_earlier(need):
        check_step(name, Need(recipe, params), data)
        work += recipe.work_for(data.size, params)
        files += [recipe.file_bytes(data.size, params)] if isinstance(recipe, Stage) else []
    with limits.allowing_large(allow_large):
        limits.require_time(name, work / available_cores())
        limits.require_disk(name, sum(files), Path(tempfile.gettempdir()))
        limits.require_proportion(name, max(files, default=0), data.size.nodes)


def check_step(name: str, need: Need, data: Dataset) -> None:
    """Its own inputs and memory alone: a cluster job books none for what earlier jobs have made."""
    recipe, params = need
    require_inputs(name, recipe.requires if isinstance(recipe, Method) else (), data)
    wanted, present = recipe.memory(data.size, params), limits.memory_limit()
    if wanted > present:
        raise TooLargeError(
            f"{name} needs about {limits.amount(wanted)} for {data.size.nodes:,} nodes, and this machine "
            f"allows {limits.amount(present)}. {LEAN_METHODS}"
        )


def _with_earlier(need: Need) -> Iterator[Need]:
    yield need
    for earlier in need.recipe.needs(need.params).values():
        yield from _with_earlier(earlier)


def fit(method: Method, inputs: Inputs, params: Settings) -> Embedding:
    embedding = method.fit(inputs, params)
    if not np.isfinite(embedding.vectors).all():
        raise InputError("Training diverged: some vectors are not finite. Lower the learning rate.")
    return embedding


def embed(method: Method, data: Dataset, params: Settings, seed: int = 0) -> Embedding:
    """Run a method outside the workflow, with its intermediates in a scratch folder."""
    with tempfile.TemporaryDirectory(prefix="nrlflow-", ignore_cleanup_errors=True) as folder:
        embedding: Embedding = _make(Need(method, method.sized(params, data.size)), data, seed, Path(folder))
    return embedding


def _make(need: Need, data: Dataset, seed: int, folder: Path) -> Any:
    recipe, params = need
    folder.mkdir(exist_ok=True)
    made = {name: _make(earlier, data, seed, folder / name) for name, earlier in recipe.needs(params).items()}
    inputs = Inputs(data, seed, made)
    if isinstance(recipe, Method):
        return fit(recipe, inputs, params)
    recipe.write(inputs, params, folder / "result")
    return recipe.read(folder / "result")
