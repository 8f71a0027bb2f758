"""The user's own method: a command, a Python function, or vectors made elsewhere."""

import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph
from nrlflow.graph.vectors import read_vectors
from nrlflow.recipe import Inputs, Method
from nrlflow.settings import Settings
from nrlflow.threads import thread_count
from nrlflow.train.plugins import call_with, checksums_of, load_object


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
        self.checksums.update(checksums_of([*self.files, *scripts, *named]))
        return self


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = inputs.data.graph
    if params.vectors:
        return read_vectors(params.vectors, graph)
    if params.function:
        return _call(params.function, inputs, params)
    return Embedding(graph.ids, _run(str(params.command), inputs, params).vectors)


def _call(reference: str, inputs: Inputs, params: Params) -> Embedding:
    """The function gets the graph and what else it has parameters for; never the labels."""
    data = inputs.data
    offered = {"seed": inputs.seed, "dim": params.dim, "features": data.features, "text": data.text}
    result = call_with(load_object(reference), data.graph, offered, **params.options)
    embedding = result if isinstance(result, Embedding) else Embedding(data.graph.ids, result)
    if not np.array_equal(embedding.ids, data.graph.ids) or not np.isfinite(embedding.vectors).all():
        raise InputError(f"{reference} must return one finite vector for each of graph.ids, in that order.")
    return embedding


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
        return read_vectors(output, Graph(np.arange(graph.n_nodes).astype(str), graph.adjacency))


METHOD = Method(
    params=Params,
    fit=fit,
    memory=lambda size, params: 40 * size.nodes * params.dim,
    work=lambda size, params: 60 + size.nodes / 100,  # a guess: gensim's speed on the usual walks
    citation="",
)
