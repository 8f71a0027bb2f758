"""What DeepWalk and node2vec share: training on walks, and updating the result when the graph grows."""

import tempfile
from pathlib import Path

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.graph.direction import with_direction
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs, Need
from nrlflow.train.engine.tree import grow_tree
from nrlflow.train.engine.windows import window_worker
from nrlflow.train.engine.word2vec import WarmStart, Word2Vec, Word2VecParams
from nrlflow.train.growth import (
    NEW,
    carried_over,
    check_model,
    earlier_rows,
    fold_in_new_nodes,
    recording_direction,
    trained_direction,
)
from nrlflow.walks.corpus import STAGE, WalkParams, Walks, write_walks

MIN_WALKS = 400  # of an update: a few new nodes still need enough rounds


def _walks(params: Word2VecParams) -> WalkParams:
    return WalkParams(**params.model_dump(include=set(WalkParams.model_fields)))


def walk_needs(params: Word2VecParams) -> dict[str, Need]:
    return {"walks": Need(STAGE, _walks(params))}


def fit_walks(inputs: Inputs, params: Word2VecParams) -> Embedding:
    graph = with_direction(inputs.data.graph, params.direction)
    trained = _trained(Word2Vec(inputs, inputs.made["walks"], params), graph, params)
    return recording_direction(trained, inputs.data.graph, graph)


def extend_walks(old: Embedding, inputs: Inputs, params: Word2VecParams) -> Embedding:
    """Walk from the nodes that are new or whose edges have changed, and move only those.

    An old node moves in proportion to the change in its weight. Old output rows are frozen, which
    keeps new vectors in the space that a classifier was fitted in.
    """
    kind = ["visits"] if params.negatives else ["leaf_links", "fork_links"]
    check_model(old, params.dim, ["outputs", "strengths", *kind])
    graph = with_direction(inputs.data.graph, params.direction or trained_direction(old))
    rows, strengths = earlier_rows(old, graph), _strengths(graph)
    new, before = rows == NEW, carried_over(old.state["strengths"], rows)
    change = np.abs(strengths - before) / np.maximum(strengths, before).clip(min=np.finfo(float).tiny)
    if params.negatives:
        visits = carried_over(old.state["visits"], rows).astype(float)
        visits[new] = strengths[new] * old.state["visits"].sum() / (old.state["strengths"].sum() or 1)
        links, outputs, loose = np.empty(0, np.int32), carried_over(old.state["outputs"], rows), new
    else:
        leaves, inner_nodes = grow_tree(
            old.state["leaf_links"][rows[~new]], old.state["fork_links"], new.sum(), inputs.seed
        )
        visits, links = np.empty(0), np.concatenate([leaves, inner_nodes])
        links[np.argsort(new, kind="stable")] = leaves
        outputs = np.pad(old.state["outputs"], ((0, new.sum()), (0, 0)))
        loose = np.arange(len(outputs)) >= len(old.state["outputs"])
    # SGD leaves alone the directions that the frozen outputs do not span, so from a random start all new
    # vectors would differ from the old ones in the same way.
    start = fold_in_new_nodes(Embedding(old.ids, old.vectors), graph, inputs.seed).vectors
    # With zero outputs and zero inputs, neither would move the other.
    start += np.random.default_rng(inputs.seed).uniform(-0.5, 0.5, start.shape) / params.dim
    vectors = np.where(new[:, None], start, carried_over(old.vectors, rows))
    warm_start = WarmStart(visits, links, np.concatenate([vectors, outputs]), np.concatenate([change, loose]))
    # With nothing changed, one node's walks move nothing, and the model comes back in the graph's order.
    starts = np.flatnonzero(change) if change.any() else np.arange(1)
    passes = max(params.walks, MIN_WALKS // len(starts))
    with tempfile.TemporaryDirectory(prefix="nrlflow-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "walks.npy")
        write_walks(graph, starts, _walks(params).model_copy(update={"walks": passes}), inputs.seed, path)
        trained = _trained(Word2Vec(inputs, Walks(path), params, warm_start=warm_start), graph, params)
    return recording_direction(trained, inputs.data.graph, graph)


def _strengths(graph: Graph) -> np.ndarray:
    """The weight of each node's edges, in and out."""
    ones = np.ones(graph.n_nodes)
    strengths: np.ndarray = graph.adjacency @ ones + ones @ graph.adjacency
    # Rounded, since the order of the nodes changes the last bits of a sum.
    return strengths.astype(np.float32).astype(float)


def _trained(model: Word2Vec, graph: Graph, params: Word2VecParams) -> Embedding:
    model.train(window_worker(params.cbow, params.negatives))
    n, table, links = graph.n_nodes, model.engine.table, model.objective.links
    kind = (
        {"visits": model.visits} if params.negatives else {"leaf_links": links[:n], "fork_links": links[n:]}
    )
    return Embedding(graph.ids, table[:n], {"outputs": table[n:], "strengths": _strengths(graph), **kind})
