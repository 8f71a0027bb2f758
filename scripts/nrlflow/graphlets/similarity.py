"""For each node, the nodes nearby whose graphlet degree vectors are most like its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt, field_validator
from scipy import sparse

from nrlflow.embedding import unit_rows
from nrlflow.files import load_arrays, pack_csr, save_arrays, unpack_csr
from nrlflow.graph.graph import Graph
from nrlflow.graphlets import orbits, table
from nrlflow.graphlets.nearest import nearest_within
from nrlflow.recipe import Inputs, Need, Stage
from nrlflow.settings import Settings


class SimilarityParams(Settings):
    """In the paper's letters: K is `similar`, S `hops`, O `orbits` and R `peripheral_weight`."""

    similar: PositiveInt = 5
    hops: PositiveInt | Literal["anywhere"] = 1
    orbits: Literal[14, 72] = 14
    peripheral_weight: PositiveFloat = 9
    distance: Literal["cosine", "euclidean"] = "cosine"

    @field_validator("hops", mode="wrap")
    @classmethod
    def _name_both_forms(cls, given: object, parse: Callable[[object], object]) -> object:
        try:
            return parse(given)
        except ValueError:
            raise ValueError(f"give a whole number from 1 up, or 'anywhere', not {given!r}") from None


def structural_points(counts: np.ndarray, params: SimilarityParams) -> np.ndarray:
    """Points whose Euclidean distances rank pairs of nodes as `params.distance` does."""
    weights = np.ones(len(table.ORBITS))
    weights[table.peripheral_orbits()] = params.peripheral_weight
    points = (counts * weights[: counts.shape[1]])[:, 1 : params.orbits + 1]
    if params.distance == "euclidean":
        return np.ascontiguousarray(points)
    # Nodes in no graphlet get an axis of their own: like each other and unlike all the rest.
    return np.column_stack([unit_rows(points), ~points.any(axis=1)])


def structural_similarity(graph: Graph, counts: np.ndarray, params: SimilarityParams) -> sparse.csr_array:
    """Row i has the scores of i's similar nodes, which sum to 1. A node with no candidate has itself."""
    nodes = graph.n_nodes
    hops = None if params.hops == "anywhere" else min(params.hops, nodes)
    points = structural_points(counts, params)
    chosen, squares = nearest_within(graph.simple().adjacency, points, min(params.similar, nodes), hops)
    alone = chosen[:, 0] < 0
    chosen[alone, 0], squares[alone, 0] = np.flatnonzero(alone), 0
    scores = 1 - squares / 2 if params.distance == "cosine" else 1 / (1 + np.sqrt(squares))
    # The floor gives equal shares where all candidates are at right angles, as a star's leaves to its centre.
    scores = np.where(chosen >= 0, np.maximum(scores, 1e-9 if params.distance == "cosine" else 0), 0)
    scores /= scores.sum(axis=1, keepdims=True)
    rows, places = np.nonzero(chosen >= 0)
    entries = scores[rows, places].astype(np.float32), (rows.astype(np.int32), chosen[rows, places])
    return sparse.csr_array(entries, shape=(nodes, nodes))


def _write(inputs: Inputs, params: SimilarityParams, path: Path) -> None:
    save_arrays(
        path, pack_csr("scores", structural_similarity(inputs.data.graph, inputs.made["orbits"], params))
    )


def _read(path: Path) -> sparse.csr_array:
    return unpack_csr("scores", load_arrays(path))


STAGE = Stage(
    rule="graphlets",
    params=SimilarityParams,
    needs=lambda p: {"orbits": Need(orbits.STAGE, orbits.OrbitParams(size=4 if p.orbits == 14 else 5))},
    write=_write,
    read=_read,
    memory=lambda size, p: size.nodes * (40 * p.orbits + 80 * min(p.similar, size.nodes)) + 40 * size.arcs,
    seeded=False,
)
