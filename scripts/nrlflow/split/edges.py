"""Holding out edges. A split depends on the graph and the seed alone, so all methods get the same one."""

from dataclasses import replace
from typing import get_args

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import TEST, UNUSED, VALIDATION, Dataset, HeldOutEdges
from nrlflow.graph.graph import Graph
from nrlflow.split import times
from nrlflow.split.edge_split import GIVEN, PAPERS_KINDS, SHARED_SOURCE, EdgeSplit, Pairs, SplitParams
from nrlflow.split.negatives import Negatives, draw_negatives, oriented, pair_keys, shared_source_negatives
from nrlflow.split.types import PairTypes, asked_pairs, edge_keys, pair_types

MAX_TUNING_EDGES = 10_000
# With this many, sampling moves an AUC by less than 0.001.
MAX_TEST_EDGES = 200_000
CANE_BATCH = 64


def has_times(data: Dataset) -> bool:
    """Whether the edges have times by which they can be split."""
    details = data.edge_details
    return details is not None and details.times is not None and times.can_split(details.times)


def split_edges(data: Dataset, params: SplitParams, seed: int) -> EdgeSplit:
    graph, given, types = data.graph, data.held_out_edges, pair_types(data)
    rng = np.random.default_rng([seed, params.split])
    if params.kind == "given" or (params.kind == "validation" and given and given.validation is not None):
        return _given_split(data, params, seed)
    edges, weights = graph.edges()
    keys, note = pair_keys(edges, graph.n_nodes), ""
    if params.kind == "cane":
        held = _hold_lines(len(edges), params, rng)
    elif params.kind in ("time", "time_per_source"):
        shares = params.train_ratio, params.train_ratio + params.tuning_share * (1 - params.train_ratio)
        held, roles, note = times.hold_latest(data, may_hold(data, edges), shares, params.kind != "time", rng)
    else:
        held = _hold(graph, keys, may_hold(data, edges), params, rng)
    kept = np.ones(len(edges), bool)
    kept[held] = False
    train = graph.with_edges(edges[kept], weights[kept])
    edges = oriented(edges, graph)

    if params.kind in PAPERS_KINDS:
        links = rng.permutation(np.flatnonzero(kept & (edges[:, 0] != edges[:, 1])))
        tuning_edges, test_edges = edges[links[:MAX_TUNING_EDGES]], edges[held[:MAX_TEST_EDGES]]
    elif note:
        tuning_edges, test_edges = (
            edges[held[roles == VALIDATION]],
            edges[held[roles == TEST][:MAX_TEST_EDGES]],
        )
        held = held[roles != UNUSED]
    else:
        # The two directions of a pair lie side by side, and the cut must not part them.
        cut = min(int(params.tuning_share * len(held)), MAX_TUNING_EDGES)
        cut -= cut > 0 and keys[held[cut]] == keys[held[cut - 1]]
        tuning_edges, test_edges = edges[held[:cut]], edges[held[cut:][:MAX_TEST_EDGES]]

    barred = np.sort(keys)
    if params.kind == "cane":
        test = _seen_pairs(test_edges, np.unique(edges[kept]), rng)
        tuning = Pairs(
            tuning_edges, {SHARED_SOURCE: draw_negatives(graph, tuning_edges, "uniform", barred, rng)}
        )
    elif note:  # what a model is tuned on must not depend on the future
        test = _with_negatives(graph, test_edges, barred, rng, types)
        tuning = _tuning_pairs(replace(data, graph=train), tuning_edges, seed)
    else:
        test = _with_negatives(graph, test_edges, barred, rng, types)
        tested = [pair_keys(pairs, graph.n_nodes) for pairs in test.negatives.values()]
        tuning = _with_negatives(graph, tuning_edges, np.sort(np.concatenate([barred, *tested])), rng, types)
    train = train.undirected() if params.symmetrise else train
    return EdgeSplit(_on_fewer_edges(data, train), params, edges[held], test, tuning, note)


def _on_fewer_edges(data: Dataset, graph: Graph) -> Dataset:
    """The data set with no trace of the edges that `graph` lacks."""
    details = data.edge_details
    if details is not None:
        kept = np.isin(edge_keys(details.pairs, graph), edge_keys(graph.edges()[0], graph))
        columns = {name: getattr(details, name) for name in ("pairs", "times", "types")}
        details = replace(details, **{name: each[kept] for name, each in columns.items() if each is not None})
    return replace(data, graph=graph, edge_details=details, held_out_edges=None)


def _given_split(data: Dataset, params: SplitParams, seed: int) -> EdgeSplit:
    graph, given = data.graph, data.held_out_edges or HeldOutEdges()
    if params.kind == "validation":
        given = HeldOutEdges(given.validation, given.validation_negatives)
    none = np.zeros((0, 2), np.int32)
    test, validation = (
        oriented(none if each is None else each, graph) for each in (given.test, given.validation)
    )
    tuning = _tuning_pairs(data, validation, seed)
    tuning.negatives[GIVEN] = tuning.negatives["uniform"]
    if given.validation_negatives is not None:
        listed = np.random.default_rng(seed).permutation(given.validation_negatives.reshape(-1, 2))
        tuning.negatives[GIVEN] = oriented(listed[: 10 * MAX_TUNING_EDGES], graph)
    if given.test_negatives is None:
        barred = np.sort(pair_keys(np.vstack([graph.edges()[0], validation, test]), graph.n_nodes))
        pairs = _with_negatives(graph, test, barred, np.random.default_rng([seed, 0]), pair_types(data))
    else:
        negatives = oriented(given.test_negatives.reshape(-1, 2), graph).reshape(given.test_negatives.shape)
        pairs = Pairs(test, {GIVEN: negatives})
    share = len(graph.edges()[0]) / (len(graph.edges()[0]) + len(validation) + len(test))
    train = replace(
        data, held_out_edges=HeldOutEdges(None, None, given.validation, given.validation_negatives)
    )
    params = params.model_copy(update={"train_ratio": round(share, 2)})
    note = f"The data's own {len(test):,} test edges." + times.newcomers_note(graph, test)
    return EdgeSplit(train, params, np.vstack([validation, test]), pairs, tuning, note)


def _tuning_pairs(data: Dataset, edges: np.ndarray, seed: int) -> Pairs:
    """With negatives that are drawn without a look at the test edges."""
    graph = data.graph
    barred = np.sort(pair_keys(np.vstack([graph.edges()[0], edges]), graph.n_nodes))
    types = pair_types(_on_fewer_edges(data, graph))
    return _with_negatives(graph, edges, barred, np.random.default_rng([seed, 0, 1]), types)


def may_hold(data: Dataset, edges: np.ndarray) -> np.ndarray:
    """Loops stay in training, and so do edges of other types than the one to predict."""
    asked, graph = asked_pairs(data), data.graph
    fits = True if asked is None else np.isin(edge_keys(edges, graph), edge_keys(asked, graph))
    allowed: np.ndarray = (edges[:, 0] != edges[:, 1]) & fits
    return allowed


def _hold(
    graph: Graph, keys: np.ndarray, allowed: np.ndarray, params: SplitParams, rng: np.random.Generator
) -> np.ndarray:
    """The positions of the held-out edges, in random order."""
    pairs, pair_of = np.unique(keys, return_inverse=True)
    first, second = np.divmod(pairs, graph.n_nodes)
    order = rng.permutation(np.unique(pair_of[allowed]))
    wanted = min(max(round((1 - params.train_ratio) * len(order)), 1), len(order) - 1)
    if params.kind in PAPERS_KINDS and wanted > 0:
        spare = _spanning_forest if params.kind == "node2vec" else _last_edges
        order = np.delete(order, spare(first[order], second[order], graph.n_nodes))
    if wanted < 1 or not len(order):
        raise InputError(
            f"The {params.kind} split finds no edge that this graph can spare; drop the link tasks."
        )
    turn = np.full(len(pairs), -1)
    turn[order[:wanted]] = np.arange(min(wanted, len(order)))
    held = np.flatnonzero(turn[pair_of] >= 0)
    return held[np.argsort(turn[pair_of[held]], kind="stable")]


def _spanning_forest(first: np.ndarray, second: np.ndarray, n_nodes: int) -> np.ndarray:
    """The edges that would be bridges when their turn came, were the others removed in order."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    ends = first.astype(np.int32), second.astype(np.int32)
    ranked = sparse.csr_array((np.arange(len(first), 0, -1.0), ends), shape=(n_nodes, n_nodes))
    return len(first) - minimum_spanning_tree(ranked).data.astype(np.int64)


def _last_edges(first: np.ndarray, second: np.ndarray, n_nodes: int) -> np.ndarray:
    last = np.full(n_nodes, -1)
    for ends in (first, second):
        np.maximum.at(last, ends, np.arange(len(ends)))
    return last[last >= 0]


def _hold_lines(lines: int, params: SplitParams, rng: np.random.Generator) -> np.ndarray:
    kept = int(params.train_ratio * lines) // CANE_BATCH * CANE_BATCH
    if not kept:
        raise InputError(
            f"CANE's split trains on whole batches of {CANE_BATCH} edges, and {params.train_ratio:.0%} of "
            f"{lines} edges is less than one. Use the fair split."
        )
    return rng.permutation(lines)[kept:]


def _with_negatives(
    graph: Graph, edges: np.ndarray, barred: np.ndarray, rng: np.random.Generator, types: PairTypes | None
) -> Pairs:
    return Pairs(
        edges, {kind: draw_negatives(graph, edges, kind, barred, rng, types) for kind in get_args(Negatives)}
    )


def _seen_pairs(edges: np.ndarray, seen: np.ndarray, rng: np.random.Generator) -> Pairs:
    """CANE's code skips every node that is on no training edge."""
    scored = edges[np.isin(edges, seen).all(axis=1)]
    return Pairs(scored, {SHARED_SOURCE: shared_source_negatives(scored, np.intersect1d(edges, seen), rng)})
