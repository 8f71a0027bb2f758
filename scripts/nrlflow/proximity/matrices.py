"""The sparse proximity matrices of a graph, as a cached stage. Rows of isolated nodes are empty."""

from pathlib import Path
from typing import Literal

import numpy as np
from scipy import sparse

from nrlflow.files import load_arrays, pack_csr, save_arrays, unpack_csr
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs, Need, Stage
from nrlflow.settings import Settings

Kind = Literal["transition", "normalised", "edge_log"]


class MatrixParams(Settings):
    """`transition` is of the undirected graph; `normalised` is I less the normalised Laplacian."""

    kind: Kind
    loops: bool = True


def strengths(adjacency: sparse.csr_array) -> np.ndarray:
    """Row sums in float64, which no weights overflow."""
    return adjacency @ np.ones(adjacency.shape[1])


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 for 0."""
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def with_entries(pattern: sparse.csr_array, entries: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((entries.astype(np.float32), pattern.indices, pattern.indptr), pattern.shape)


def transition(adjacency: sparse.csr_array) -> sparse.csr_array:
    """P = D⁻¹A."""
    scale = reciprocal(strengths(adjacency))
    return with_entries(adjacency, adjacency.data * scale.repeat(np.diff(adjacency.indptr)))


def normalised(adjacency: sparse.csr_array) -> sparse.csr_array:
    """D^-½ A D^-½."""
    scale = np.sqrt(reciprocal(strengths(adjacency)))
    both_ends = scale.repeat(np.diff(adjacency.indptr)) * scale[adjacency.indices]
    return with_entries(adjacency, adjacency.data * both_ends)


def relative_weights(graph: Graph) -> sparse.csr_array:
    """The adjacency without direction or loops, with a mean weight of 1."""
    adjacency = graph.undirected().without_loops().adjacency
    return (
        with_entries(adjacency, adjacency.data / adjacency.data.mean(dtype=float))
        if adjacency.nnz
        else adjacency
    )


def edge_log(graph: Graph) -> sparse.csr_array:
    """ln P − ln ν on the undirected edges other than loops, where the noise ν ∝ (column sums of P)^0.75."""
    adjacency = relative_weights(graph)
    steps = transition(adjacency)
    noise = np.bincount(steps.indices, steps.data) ** 0.75
    ratios = steps.data * noise.sum() / noise.clip(min=np.finfo(float).tiny)[steps.indices]
    # The logarithm of a weight near 0 would outweigh all strong edges, where it should count as no edge.
    return with_entries(steps, np.log(ratios if (adjacency.data == 1).all() else ratios.clip(min=1)))


def build(graph: Graph, params: MatrixParams) -> sparse.csr_array:
    if params.kind == "edge_log":
        return edge_log(graph)
    adjacency = (graph if params.loops else graph.without_loops()).undirected().adjacency
    return transition(adjacency) if params.kind == "transition" else normalised(adjacency)


def write(inputs: Inputs, params: MatrixParams, path: Path) -> None:
    save_arrays(path, pack_csr("matrix", build(inputs.data.graph, params)))


def read(path: Path) -> sparse.csr_array:
    return unpack_csr("matrix", load_arrays(path))


STAGE = Stage(
    params=MatrixParams,
    rule="proximity",
    write=write,
    read=read,
    memory=lambda size, params: 80 * size.arcs + 40 * size.nodes,
    seeded=False,
)


def need(kind: Kind, loops: bool = True) -> dict[str, Need]:
    """The `needs` of a method that finds one matrix in `inputs.made[kind]`."""
    return {kind: Need(STAGE, MatrixParams(kind=kind, loops=loops))}
