"""LINE: first- and second-order proximity, learned from sampled edges."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Size
from nrlflow.graph.direction import DirectionParams, with_direction
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs, Method
from nrlflow.train.densify import densified_size, densify
from nrlflow.train.engine.edges import HANDLES, SAMPLES, prepare_arcs, sample_arcs
from nrlflow.train.engine.losses import NOISE_POWER, noise_shares
from nrlflow.train.engine.rounds import Engine, Schedule, engine_memory
from nrlflow.train.growth import (
    NEW,
    carried_over,
    check_model,
    earlier_rows,
    recording_direction,
    trained_direction,
)

SAMPLES_PER_NODE = 10_000
MIN_BLOCKS = 1000  # of an update: a few new nodes still need enough rounds


class Params(DirectionParams):
    """With both orders each gets half of `dim` and all of `samples`, which default to 10⁴ a node.

    `edge_sampling: false` is the paper's LINE-SGD, which scales the gradient by the edge's weight.
    """

    dim: int = Field(128, ge=1)
    order: Literal[1, 2, "both"] = "both"
    samples: int | None = Field(None, ge=1)
    negatives: int = Field(5, ge=1, le=1000)
    rate: float = Field(0.025, gt=0, le=10)
    densify: int = Field(0, ge=0)
    edge_sampling: bool = True


def _columns(params: Params) -> dict[int, slice]:
    """The columns of each order."""
    border = {1: params.dim, 2: 0, "both": params.dim // 2}[params.order]
    columns = {1: slice(0, border), 2: slice(border, params.dim)}
    return {order: part for order, part in columns.items() if part.start < part.stop}


def _arcs(graph: Graph, params: Params) -> dict[int, sparse.csr_array]:
    graph = densify(graph, params.densify)
    return {order: (graph.undirected() if order == 1 else graph).adjacency for order in _columns(params)}


def _strengths(arcs: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Out and in."""
    ones = np.ones(arcs.shape[0])
    return arcs @ ones, ones @ arcs


def _blocks(params: Params, nodes: int, of: int) -> int:
    samples = SAMPLES_PER_NODE * of if params.samples is None else params.samples
    return -(-samples * nodes // of // SAMPLES)


def _fit_order(arcs: sparse.csr_array, order: int, dim: int, inputs: Inputs, params: Params) -> np.ndarray:
    """n rows of vectors, followed for the second order by n rows of contexts."""
    n, (out, into) = arcs.shape[0], _strengths(arcs)
    if arcs.nnz == 0:
        return np.zeros((order * n, dim), dtype=np.float32)
    drawn, loads = prepare_arcs(
        arcs, params.edge_sampling, params.negatives, out + into, (0, (order - 1) * n)
    )
    checkpoint = inputs.checkpoint and inputs.checkpoint.with_name(f"{inputs.checkpoint.name}.{order}")
    schedule = Schedule(f"LINE, order {order}", _blocks(params, n, n), params.rate, inputs.seed, checkpoint)
    engine = Engine(loads, dim, schedule, HANDLES)
    engine.randomise(n)
    engine.run(sample_arcs, schedule.blocks, drawn)
    engine.table[:n][out == 0] = 0  # never trained; scaled to unit length, its start would look like signal
    return engine.table


def _joined(inputs: Inputs, params: Params, tables: dict[int, np.ndarray]) -> Embedding:
    graph, n = inputs.data.graph, inputs.data.graph.n_nodes
    vectors, lengths = np.empty((n, params.dim), np.float32), {}
    for order, columns in _columns(params).items():
        vectors[:, columns] = unit_rows(tables[order][:n])
        lengths[f"lengths_{order}"] = np.linalg.norm(tables[order][:n], axis=1, keepdims=True)
    context = {"context": np.hstack([table[-n:] for table in tables.values()])} if 2 in tables else {}
    return Embedding(graph.ids, vectors, lengths | context)


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph = with_direction(inputs.data.graph, params.direction)
    arcs = _arcs(graph, params)
    tables = {
        order: _fit_order(arcs[order], order, columns.stop - columns.start, inputs, params)
        for order, columns in _columns(params).items()
    }
    return recording_direction(_joined(inputs, params, tables), inputs.data.graph, graph)


def _fit_new(
    table: np.ndarray, arcs: sparse.csr_array, new: np.ndarray, contexts: bool, inputs: Inputs, params: Params
) -> None:
    """Fit the vectors, or the contexts, of new nodes to all terms that they occur in. Nothing else moves."""
    n, (out, into) = len(new), _strengths(arcs)
    own = ((arcs.T if contexts else arcs) * new[:, None]).tocsr()
    own.eliminate_zeros()
    if own.nnz == 0:
        return
    first_rows, noise, noise_factors = (0, len(table) - n), out + into, None
    if contexts:
        # A context is noise to all sources, so here the sources are its noise, drawn by their weight.
        noise_factors = noise_shares(noise) * out.sum() / np.where(into > 0, into, np.inf)
        first_rows, noise = (n, 0), out ** (1 / NOISE_POWER)
    drawn, loads = prepare_arcs(own, params.edge_sampling, params.negatives, noise, first_rows, noise_factors)
    moving = np.isin(np.arange(len(table)), first_rows[0] + np.flatnonzero(new))
    blocks = max(_blocks(params, int(new.sum()), n), MIN_BLOCKS)
    engine = Engine(
        loads * moving, table.shape[1], Schedule("LINE", blocks, params.rate, inputs.seed), HANDLES
    )
    engine.table[:] = table
    engine.steps *= moving
    engine.run(sample_arcs, blocks, drawn)
    table[:] = engine.table


def extend(old: Embedding, inputs: Inputs, params: Params) -> Embedding:
    check_model(old, params.dim, [f"lengths_{order}" for order in _columns(params)])
    if sum(name.startswith("lengths_") for name in old.state) != len(_columns(params)):
        raise InputError("The embedding was trained with both orders: set order to 'both'.")
    graph = with_direction(inputs.data.graph, params.direction or trained_direction(old))
    rows = earlier_rows(old, graph)
    new, arcs, tables = rows == NEW, _arcs(graph, params), {}
    for order, columns in _columns(params).items():
        parts = [old.vectors[:, columns] * old.state[f"lengths_{order}"]]
        parts += [old.state["context"][:, columns]] if order == 2 else []
        tables[order] = np.concatenate([carried_over(part, rows) for part in parts])
        # The vectors come twice, for the sake of new nodes that link only to other new nodes.
        for contexts in (False, True, False) if order == 2 else (False,):
            _fit_new(tables[order], arcs[order], new, contexts, inputs, params)
    grown = _joined(inputs, params, tables)
    grown.vectors[~new] = old.vectors[rows[~new]]  # to the last bit, which scaling twice is not
    return recording_direction(grown, inputs.data.graph, graph)


def _memory(size: Size, params: Params) -> float:
    """The tables, the vectors and contexts copied out of them, and the arcs while they are prepared."""
    table = engine_memory(2 * size.nodes, params.dim, HANDLES)
    return table + 8.0 * size.nodes * params.dim + 80 * densified_size(size, params.densify).arcs


METHOD = Method(
    params=Params,
    fit=fit,
    extend=extend,
    memory=_memory,
    work=lambda size, params: 2e-9 * SAMPLES * _blocks(params, size.nodes, size.nodes) * (params.dim + 32),
    uses=("weights", "direction"),
    citation="Tang, Qu, Wang, Zhang, Yan and Mei. LINE: Large-scale Information Network Embedding. WWW 2015.",
)
