"""The Python interface. A graph may be a path, a DataFrame of edges, a networkx graph or a sparse matrix."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.read import ReadOptions, read_dataset
from nrlflow.limits import allowing_large, require_time
from nrlflow.models.methods import vector_method
from nrlflow.models.model import Model
from nrlflow.models.registry import CONTROLS, NETWORKS, PLUGIN, find_model, model_names
from nrlflow.recipe import Inputs, Need
from nrlflow.settings import Settings
from nrlflow.threads import available_cores, use_threads
from nrlflow.train import run
from nrlflow.train.registry import OWN, find_method, method_names

if TYPE_CHECKING:
    from nrlflow.train.methods.cane import Reading

INPUTS = ("labels", "features", "text", "names", "validation_labels", "validation_edges")


class _Run(Settings):
    seed: NonNegativeInt = 0
    threads: PositiveInt | None = None


def read_inputs(graph: Any, keywords: dict[str, Any], **inputs: Any) -> tuple[Dataset, dict[str, Any]]:
    """Read the data. The inputs and reading options are taken out of `keywords`, and the options returned."""
    options = {
        key: keywords.pop(key)
        for key in list(keywords)
        # NEU has a parameter `columns` too, which is a word.
        if key in ReadOptions.model_fields and not (key == "columns" and isinstance(keywords[key], str))
    }
    inputs |= {key: keywords.pop(key) for key in INPUTS if key in keywords}
    given = {key: value for key, value in inputs.items() if value is not None}
    return read_dataset(graph, **given, **options), options


def fit(
    graph: Any,
    method: str = "auto",
    *,
    labels: Any = None,
    features: Any = None,
    text: Any = None,
    names: Any = None,
    validation_labels: Any = None,
    validation_edges: Any = None,
    seed: int = 0,
    threads: int | None = None,
    allow_large: bool = False,
    **params: Any,
) -> Model:
    """Train a method or control on a graph, for predictions.

    Parameters
    ----------
    graph : a path, a DataFrame of edges, a networkx graph, a SciPy sparse matrix or a `Graph`.
    method : {methods}; most can be followed by "+neu". Or a control: {controls}.
    labels, features, text, names : what is known about the nodes, each a path, DataFrame, Series or
        mapping by id. Features may also be a matrix with a row for each of the graph's ids.
    validation_labels, validation_edges : data that chooses among settings, and is never trained on.
    seed : the same seed gives the same answers, which are also those of the workflow.
    threads : by default all cores. Their number changes no result.
    allow_large : run even what would take days or fill the disk.
    **params : the method's parameters, such as `dim=64`, and reading options, such as `bipartite=True`.

    Returns
    -------
    A `Model`, with `predict`, `probabilities`, `score_pairs`, `recommend`, `neighbours`, `update` and `save`.

    Examples
    --------
    >>> model = nrlflow.fit("edges.csv", labels="labels.csv")
    >>> model.predict()
    >>> nrlflow.fit("ratings.csv", "ease", bipartite=True).recommend([7], k=5)
    """
    kind = find_model(PLUGIN if method == OWN and "model" in params else method)
    how = _Run.parse({"seed": seed, "threads": threads}, "fit")
    known = {"labels": labels, "features": features, "text": text, "names": names}
    data, options = read_inputs(
        graph, params, **known, validation_labels=validation_labels, validation_edges=validation_edges
    )
    model = kind.build(data, kind.params.parse(params, method), how.seed)
    model.threads, model.allow_large = how.threads, allow_large
    model.read_options = ReadOptions.parse(options, "fit").model_dump(mode="json", exclude_unset=True)
    return model.prepare()


def embed(
    graph: Any,
    method: str,
    *,
    seed: int = 0,
    threads: int | None = None,
    labels: Any = None,
    features: Any = None,
    text: Any = None,
    allow_large: bool = False,
    **params: Any,
) -> Embedding:
    """Vectors for all nodes of a graph.

    Parameters
    ----------
    graph : a path, a DataFrame of edges, a networkx graph, a SciPy sparse matrix or a `Graph`.
    method : {vector_methods}. Each can be followed by "+neu".
    seed : the same seed gives the same bytes, which are also those of the workflow.
    threads : by default all cores. Their number changes no result.
    labels : only auto reads them, to choose its mixture. For predictions, use `fit`.
    features, text : each a path, DataFrame, Series or mapping by id.
    allow_large : run even what would take days or fill the disk.
    **params : the method's parameters, such as `dim=64` or `q=0.5`, and reading options, such as
        `directed=True`.

    Returns
    -------
    An `Embedding`, with `ids` and float32 `vectors` in the graph's order.

    Examples
    --------
    >>> embedding = nrlflow.embed("edges.csv", "node2vec", dim=64, q=0.5)
    >>> embedding["TP53"], embedding.to_frame()
    """
    if method in CONTROLS or method in NETWORKS:
        raise InputError(f"{method} makes no vectors of its own. Use it with nrlflow.fit.")
    recipe, how = vector_method(method), _Run.parse({"seed": seed, "threads": threads}, "embed")
    data, _ = read_inputs(graph, params, labels=labels, features=features, text=text)
    settings = recipe.sized(recipe.params.parse(params, method), data.size)
    run.check(method, Need(recipe, settings), data, allow_large)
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
    allow_large: bool = False,
    **params: Any,
) -> Embedding:
    """Vectors for a graph that has grown, without training from the start.

    `method` (deepwalk, node2vec, line or cane) and `params` are those that made `embedding`, and `graph`
    is the whole graph, old edges included. `Model.update` does the same for every method.

    >>> nrlflow.extend(embedding, "grown.csv", "node2vec", dim=64)
    """
    recipe, how = vector_method(method), _Run.parse({"seed": seed, "threads": threads}, "extend")
    if recipe.extend is None:
        able = [name for name in method_names() if find_method(name).extend]
        raise InputError(f"{method} cannot be extended; {', '.join(able)} can. Use fit and update instead.")
    data, _ = read_inputs(graph, params, text=text)
    settings = recipe.params.parse(params, method)
    new_nodes = max(data.graph.n_nodes - len(embedding.ids), 1)
    with allowing_large(allow_large):
        require_time(
            method, recipe.work_for(data.size._replace(nodes=new_nodes), settings) / available_cores()
        )
    with use_threads(how.threads):
        return recipe.extend(embedding, Inputs(data, how.seed), settings)


def enhance(
    embedding: Embedding | str | os.PathLike[str], graph: Any, *, threads: int | None = None, **params: Any
) -> Embedding:
    """NEU: mix each node's vector with those of the nodes one and two steps away.

    `embedding` may be any vectors, or a file of them. `params` are `rounds`, `one_step`, `two_steps`,
    `columns` and `direction`, and reading options. Returns new vectors, in the order of the old.

    >>> nrlflow.enhance("vectors.txt", "edges.csv", rounds=3)
    """
    from nrlflow.answers.export import read_vectors
    from nrlflow.enhancement import neu

    vectors = embedding if isinstance(embedding, Embedding) else read_vectors(os.fspath(embedding))
    data, _ = read_inputs(graph, params)
    with use_threads(_Run.parse({"threads": threads}, "enhance").threads):
        return neu.enhance(vectors, data.graph, neu.Params.parse(params, "enhance"))


def orbit_counts(graph: Any, size: int = 5, *, threads: int | None = None, **options: Any) -> np.ndarray:
    """How often each node stands in each position (orbit) of each graphlet of up to `size` nodes.

    Returns int64, one row a node: 15 columns for size 4, 73 for size 5. `options` are reading options.

    >>> nrlflow.orbit_counts("edges.csv", size=4)[:, 3]  # the triangles at each node
    """
    from nrlflow.graphlets import orbits

    with use_threads(_Run.parse({"threads": threads}, "orbit_counts").threads):
        return orbits.orbit_counts(read_dataset(graph, **options).graph, size)


def explain_link(
    embedding: Embedding, graph: Any, u: str, v: str, *, text: Any, **options: Any
) -> tuple["Reading", "Reading"]:
    """The words of u and of v, each with the weight that a CANE embedding gives it for their link.

    `text` is that which trained `embedding`. Each result has `words` and `weights`.

    >>> first, second = nrlflow.explain_link(embedding, "edges.csv", "a", "b", text="abstracts.tsv")
    """
    from nrlflow.train.methods import cane

    with use_threads(1):
        return cane.explain_link(embedding, read_dataset(graph, text=text, **options), u, v)


def _list_names_in_help() -> None:
    from textwrap import fill

    lists = {"methods": model_names(), "controls": CONTROLS, "vector_methods": ["auto", *method_names()]}
    wrapped = {key: fill(", ".join(names), 80, subsequent_indent=" " * 8) for key, names in lists.items()}
    for function in (fit, embed):
        function.__doc__ = (function.__doc__ or "").format(**wrapped)


_list_names_in_help()
