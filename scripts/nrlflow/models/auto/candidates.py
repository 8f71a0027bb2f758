"""What `auto` chooses among: several embeddings and features side by side. No label has a part in them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt, field_validator
from scipy import sparse

from nrlflow.embedding import PARTS, Embedding, unit_columns, unit_rows
from nrlflow.enhancement import neu
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset, Size
from nrlflow.graphlets import orbits
from nrlflow.models.auto.parts import balanced
from nrlflow.models.control_vectors import degree_vectors
from nrlflow.proximity.factorise import svd
from nrlflow.proximity.matrices import normalised, transition
from nrlflow.proximity.products import times
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.settings import Settings
from nrlflow.text.features import scaled_features
from nrlflow.text.tfidf import tfidf
from nrlflow.train.registry import find_method

GRAPHLETS = "graphlets"
LINE_SAMPLES_PER_NODE = 2000
SMOOTH_ALREADY = ("prone", "spectral", "line")  # NEU adds little to these
AVERAGED = ("node2vec", "line")  # the neighbours' mean of these tells a node's role
ROUNDS = 3
CONTENT_COLUMNS, TOPICS, TOPIC_ROUNDS = 256, 32, (3, 6)


class Params(Settings):
    """`parts` maps methods, or `graphlets`, to their settings; each gets `dim` columns.

    By default it has those of the usual parts that `budget`, in units of work, pays for.
    """

    dim: PositiveInt = 128
    budget: PositiveFloat = 100
    parts: dict[str, dict[str, Any]] | None = None

    @field_validator("parts")
    @classmethod
    def _can_be_made(cls, parts: dict[str, dict[str, Any]] | None) -> Any:
        if parts is not None and (not parts or any(name.startswith("auto") for name in parts)):
            raise ValueError("name at least one part, and not auto itself")
        for name, settings in (parts or {}).items():
            _need(name, settings, 128)
        return parts


def _need(name: str, settings: dict[str, Any], dim: int) -> Need:
    if name == GRAPHLETS:
        return Need(orbits.STAGE, orbits.OrbitParams.parse({"size": 4} | settings, name))
    method = find_method(name)
    return Need(method, method.params.parse({"dim": dim} | settings, name))


def needs(params: Params) -> dict[str, Need]:
    return {name: _need(name, settings, params.dim) for name, settings in (params.parts or {}).items()}


def total_work(need: Need, size: Size) -> float:
    earlier = need.recipe.needs(need.params).values()
    return need.recipe.work_for(size, need.params) + sum(total_work(each, size) for each in earlier)


def sized(params: Params, size: Size) -> Params:
    """The usual parts in order of their worth for the cost. The first is taken whatever the budget."""
    if params.parts:
        return params
    line = {"order": 2, "samples": LINE_SAMPLES_PER_NODE * size.nodes}
    usual = {"prone": {}, GRAPHLETS: {}, "node2vec": {}, "spectral": {}, "line": line, "netmf": {}}
    parts: dict[str, Any] = {}
    left = params.budget
    for name, settings in usual.items():
        work = total_work(_need(name, settings, params.dim), size)
        if work <= left or not parts:
            parts[name], left = settings, left - work
    return params.model_copy(update={"parts": parts})


def _directions(vectors: np.ndarray) -> np.ndarray:
    return balanced(unit_rows(vectors))


def _standardised(columns: np.ndarray) -> np.ndarray:
    varied = columns[:, np.ptp(columns, axis=0) > 0].astype(float)
    return balanced(unit_columns(varied - varied.mean(axis=0)).astype(np.float32))


def _structure(inputs: Inputs) -> Iterator[tuple[str, np.ndarray]]:
    graph = inputs.data.graph
    steps, trained = transition(graph.undirected().adjacency), ~isolated(graph)[:, None]
    for name, made in inputs.made.items():
        if name == GRAPHLETS:
            degrees = degree_vectors(graph)
            own = np.hstack([np.log1p(made), degrees], dtype=np.float32)
            yield name, _standardised(np.hstack([own, times(steps, own)]))
            yield "degrees", _standardised(degrees)  # a few labels can learn these, and not all the orbits
            continue
        # Without text, the vector of a node with no edge is only its random start.
        vectors = made.vectors if find_method(name).requires else made.vectors * trained
        yield name, _directions(vectors)
        if name not in SMOOTH_ALREADY:
            yield f"{name}+neu", _directions(neu.propagate(steps, vectors, neu.Params(rounds=ROUNDS)))
        if name in AVERAGED:
            yield f"{name} of the neighbours", _directions(times(steps, unit_rows(vectors)))


def _reduced(matrix: Any, columns: int) -> np.ndarray:
    values, vectors = svd(matrix, min(columns, *matrix.shape))
    reduced: np.ndarray = vectors * values
    return reduced


def _contents(data: Dataset) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Text and features as few columns, and whether they count words, whose total means little."""
    if data.text is not None and (words := tfidf(data.text)).nnz:
        yield "text", _reduced(words, CONTENT_COLUMNS), True
    if data.features is None or not data.features.count_nonzero():
        return
    if data.features.shape[1] <= CONTENT_COLUMNS:
        yield "features", _standardised(data.features.toarray()), False
    else:
        weighted = scaled_features(data.features)
        lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1)).clip(min=1e-20)
        yield (
            "features",
            _reduced((sparse.diags_array(1 / lengths) @ weighted).tocsr(), CONTENT_COLUMNS),
            True,
        )


def with_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """A + I, where a loop weighs as much as the median edge."""
    typical = np.float32(np.median(adjacency.data) if adjacency.nnz else 1)
    return adjacency + typical * sparse.eye_array(adjacency.shape[0], dtype=np.float32, format="csr")


def _content(data: Dataset) -> Iterator[tuple[str, np.ndarray]]:
    steps = normalised(with_loops(data.graph.undirected().without_loops().adjacency))
    for name, vectors, counts_words in _contents(data):
        if not vectors.size:
            continue
        scaled = _directions if counts_words else balanced
        yield name, scaled(vectors)
        for rounds in TOPIC_ROUNDS:
            smoothed = scaled(neu.propagate(steps, balanced(vectors), neu.Params(rounds=rounds)))
            if rounds == ROUNDS:
                yield f"{name}+neu", smoothed
            yield f"topics of the {name} after {rounds} rounds", scaled(_reduced(smoothed, TOPICS))


def fit(inputs: Inputs, params: Params) -> Embedding:
    blocks = dict([*_structure(inputs), *_content(inputs.data)])
    names = np.repeat(list(blocks), [block.shape[1] for block in blocks.values()])
    return Embedding(inputs.data.graph.ids, np.hstack(list(blocks.values())), {PARTS: names})


def memory(size: Size, params: Params) -> float:
    return 10 * size.nodes * (3 * len(params.parts or ()) * params.dim + 2 * CONTENT_COLUMNS) + 60 * size.arcs


METHOD = Method(
    params=Params,
    fit=fit,
    needs=needs,
    sized=sized,
    memory=memory,
    uses=("weights", "direction", "features", "text"),
    citation="",
)
