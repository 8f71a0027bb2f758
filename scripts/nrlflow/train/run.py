"""Running a method or stage, with the checks that all of them share."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.dataset import Dataset
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.settings import Settings

LEAN_METHODS = "The memory of prone, line and node2vec grows only with the edges."


def require_inputs(name: str, required: Sequence[str], data: Dataset) -> None:
    if required and all(getattr(data, kind) is None for kind in required):
        raise InputError(f"{name} needs node {' or '.join(required)}: give {required[0]}=FILE.")


def check(name: str, need: Need, data: Dataset) -> None:
    """Refuse what cannot work, before any of it starts."""
    recipe, params = need
    require_inputs(name, recipe.requires if isinstance(recipe, Method) else (), data)
    wanted, present = recipe.memory(data.size, params), psutil.virtual_memory().total
    if wanted > present:
        raise TooLargeError(
            f"{name} needs about {wanted / 1e9:,.0f} GB for {data.size.nodes:,} nodes, and this machine has "
            f"{present / 1e9:,.0f} GB. {LEAN_METHODS}"
        )
    for earlier in recipe.needs(params).values():
        check(name, earlier, data)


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
