"""The user's own method: a command, a Python function, or vectors made elsewhere."""

import inspect
import os
import re
import runpy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from nrlflow.answers.export import read_vectors
from nrlflow.download.fetch import checksum_of
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.progress import log
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings
from nrlflow.threads import thread_count

FEWEST_MATCHES = 0.1


class Params(Settings):
    """`options` go to the function. `files` are what the method reads beside the files that it names.

    `checksums` is filled in from all those files, so that a change in one reruns the method.
    """

    command: str | None = Field(None, pattern=r"\{output\}")
    function: str | None = Field(None, pattern=r"^.+\.py:\w+$")
    vectors: str | None = None
    dim: PositiveInt = 128
    options: dict[str, Any] = Field(default_factory=dict)
    files: list[str] = Field(default_factory=list)
    checksums: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _hash_files(self) -> Self:
        if [self.command, self.function, self.vectors].count(None) != 2:
            raise ValueError("give one of command, function and vectors")
        scripts = filter(os.path.isfile, shlex.split(self.command or ""))
        named = filter(None, [self.vectors, (self.function or "").rpartition(":")[0]])
        for name in [*self.files, *scripts, *named]:
            if not os.path.isfile(name):
                raise ValueError(f"there is no file {name}")
            self.checksums[name] = checksum_of(Path(name))
        return self


def fit(inputs: Inputs, params: Params) -> Embedding:
    ids = inputs.data.graph.ids
    if params.vectors:
        vectors = _in_order(read_vectors(params.vectors), ids, params.vectors)
    elif params.function:
        vectors = _in_order(_call(params.function, inputs, params), ids, params.function)
    else:
        numbers = np.arange(len(ids)).astype(str)
        vectors = _in_order(_run(str(params.command), inputs, params), numbers, str(params.command))
    return Embedding(ids, vectors)


def _call(reference: str, inputs: Inputs, params: Params) -> Embedding:
    """The function gets the graph and what else it has parameters for; never the labels."""
    file, _, name = reference.rpartition(":")
    sys.path.insert(0, str(Path(file).resolve().parent))
    function = runpy.run_path(file).get(name)
    if not callable(function):
        raise InputError(f"{file} defines no function {name}.")
    data = inputs.data
    offered = {"seed": inputs.seed, "dim": params.dim, "features": data.features, "text": data.text}
    wanted = {key: value for key, value in offered.items() if key in inspect.signature(function).parameters}
    result = function(data.graph, **(wanted | params.options))
    return result if isinstance(result, Embedding) else Embedding(data.graph.ids, result)


def _run(command: str, inputs: Inputs, params: Params) -> Embedding:
    """The command sees nodes as the numbers 0 … n − 1, so that no id can trouble it. No shell is involved."""
    graph = inputs.data.graph
    with tempfile.TemporaryDirectory(prefix="nrlflow-") as folder:
        edges, output = Path(folder, "edges.txt"), Path(folder, "vectors.txt")
        np.savetxt(edges, np.column_stack(graph.edges()), fmt=["%d", "%d", "%.9g"])
        values = {"edges": edges, "output": output, "nodes": graph.n_nodes, "dim": params.dim}
        values |= {"seed": inputs.seed, "threads": thread_count()}
        placeholder = re.compile(r"\{(" + "|".join(values) + r")\}")
        words = [placeholder.sub(lambda found: str(values[found[1]]), word) for word in shlex.split(command)]
        try:
            subprocess.run(words, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise InputError(f"Your command failed: {error}") from None
        if not output.exists():
            raise InputError(f"{command} wrote nothing to {{output}}.")
        return read_vectors(output)


def _in_order(embedding: Embedding, ids: np.ndarray, origin: str) -> np.ndarray:
    """A node without a vector gets zeros."""
    row_of = {name: row for row, name in enumerate(embedding.ids.tolist())}
    rows = np.array([row_of.get(name, -1) for name in ids.tolist()])
    found = rows >= 0
    if found.mean() < FEWEST_MATCHES:
        raise InputError(
            f"{origin} has vectors for {found.sum():,} of the {len(ids):,} nodes. Its ids begin "
            f"{embedding.ids[:3].tolist()}, the graph's {ids[:3].tolist()}; spell them alike."
        )
    if not found.all():
        log.info("%s has no vector for %d nodes, such as %r.", origin, np.sum(~found), str(ids[~found][0]))
    if not np.isfinite(embedding.vectors).all():
        raise InputError(f"{origin} gave vectors with NaN or infinity.")
    return np.where(found[:, None], embedding.vectors[rows], 0)


METHOD = Method(params=Params, fit=fit, memory=lambda size, params: 40 * size.nodes * params.dim, citation="")
