"""The Python interface. Wherever it takes a graph, that may be a path, networkx graph or sparse matrix."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph
from nrlflow.graph.read import read_dataset, read_graph
from nrlflow.recipe import Inputs, Need
from nrlflow.settings import Settings
from nrlflow.threads import use_threads
from nrlflow.train import run
from nrlflow.train.registry import find_method, method_names

if TYPE_CHECKING:
    from nrlflow.train.methods.cane import Reading

__all__ = [
    "Embedding",
    "Graph",
    "InputError",
    "embed",
    "enhance",
    "explain_link",
    "extend",
    "orbit_counts",
    "read_graph",
]


class _Run(Settings):
    seed: NonNegativeInt = 0
    threads: PositiveInt | None = None


def embed(
    graph: Any,
    method: str,
    *,
    seed: int = 0,
    threads: int | None = None,
    labels: Any = None,
    features: Any = None,
    text: Any = None,
    **params: Any,
) -> Embedding:
    """Vectors for all nodes. Labels, features and text are each a path or a mapping by id."""
    recipe, how = find_method(method), _Run.parse({"seed": seed, "threads": threads}, "embed")
    settings = recipe.params.parse(params, method)
    data = read_dataset(graph, labels, features, text)
    settings = recipe.sized(settings, data.size)
    run.check(method, Need(recipe, settings), data)
    with use_threads(how.threads):
        return run.embed(recipe, data, settings, how.seed)


def extend(
    embedding: Embedding,
    graph: Any,
    method: str,
    *,
    seed: int = 0,
    threads: int | None = None,
    text: Any = None,
    **params: Any,
) -> Embedding:
    """Vectors for a graph that has grown since `method` made `embedding`, without training from the start."""
    recipe, how = find_method(method), _Run.parse({"seed": seed, "threads": threads}, "extend")
    if recipe.extend is None:
        able = [name for name in method_names() if find_method(name).extend]
        raise InputError(f"{method} cannot take in new nodes; {', '.join(able)} can.")
    settings = recipe.params.parse(params, method)
    with use_threads(how.threads):
        return recipe.extend(embedding, Inputs(read_dataset(graph, text=text), how.seed), settings)


def enhance(
    embedding: Embedding | str | os.PathLike[str], graph: Any, *, threads: int | None = None, **params: Any
) -> Embedding:
    """NEU on any vectors, or on a file of them."""
    from nrlflow.answers.export import read_vectors
    from nrlflow.enhancement import neu

    vectors = embedding if isinstance(embedding, Embedding) else read_vectors(os.fspath(embedding))
    with use_threads(_Run.parse({"threads": threads}, "enhance").threads):
        return neu.enhance(vectors, read_graph(graph), neu.Params.parse(params, "enhance"))


def orbit_counts(graph: Any, size: int = 5, *, threads: int | None = None) -> np.ndarray:
    """Graphlet degree vectors as int64, one row a node: 15 columns for size 4, 73 for size 5."""
    from nrlflow.graphlets import orbits

    with use_threads(_Run.parse({"threads": threads}, "orbit_counts").threads):
        return orbits.orbit_counts(read_graph(graph), size)


def explain_link(
    embedding: Embedding, graph: Any, u: str, v: str, *, text: Any
) -> tuple["Reading", "Reading"]:
    """The words of u and of v, each with the weight that a CANE embedding gives it for their link."""
    from nrlflow.train.methods import cane

    with use_threads(1):
        return cane.explain_link(embedding, read_dataset(graph, text=text), u, v)
