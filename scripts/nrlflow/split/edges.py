"""Holding out edges. A split depends on the graph and the seed alone, so all methods get the same one."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.files import load_arrays, save_arrays
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.settings import Settings
from nrlflow.split.negatives import Negatives, draw_negatives, oriented, pair_keys, shared_source_negatives

Kind = Literal["fair", "node2vec", "neu", "cane"]
Ratio = Annotated[float, Field(gt=0, lt=1)]

SHARED_SOURCE = "shared_source"
INNER_RATIO = 0.8
TUNING_SHARE = 0.2
MOST_TUNING_EDGES = 10_000
# With this many, sampling moves an AUC by less than 0.001.
MOST_TEST_EDGES = 200_000
CANE_BATCH = 64


class SplitParams(Settings):
    """`fair` holds out random node pairs, a pair's two directions together. `node2vec` does so without
    cutting a component, `neu` without taking a node's last edge. `cane` splits the directed edges.

    With `symmetrise`, methods get the training edges as an undirected graph.
    """

    kind: Kind = "fair"
    train_ratio: Ratio = 0.8
    split: NonNegativeInt = 0
    symmetrise: bool = False

    def inner(self) -> Self:
        """The split of the training graph on which a method's parameters are chosen."""
        return self.model_copy(update={"train_ratio": INNER_RATIO})


class Splits(Settings):
    """What the protocols of all link tasks say about their splits."""

    train_ratios: tuple[Ratio, ...] = Field((0.8,), min_length=1)
    repeats: PositiveInt = 3

    def splits(self) -> list[SplitParams]:
        grid = ((ratio, split) for ratio in self.train_ratios for split in range(self.repeats))
        return [SplitParams(train_ratio=ratio, split=split) for ratio, split in grid]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Edges (m × 2), and the pairs that they should outrank, by the way those were drawn."""

    edges: np.ndarray
    negatives: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class EdgeSplit:
    """`held_out` has every edge that `train` lacks; on a bipartite graph an undirected one starts on the
    first side. `test` is what link prediction scores, and `tuning` what its scorers may learn from.

    Tuning edges are held out too in a fair split. The papers' splits have only training edges to offer.
    """

    train: Dataset
    params: SplitParams
    held_out: np.ndarray
    test: Pairs
    tuning: Pairs

    def save_pairs(self, path: str | Path) -> None:
        arrays = {"params": np.array(self.params.model_dump_json()), "held_out": self.held_out}
        for part, pairs in (("test", self.test), ("tuning", self.tuning)):
            arrays[part] = pairs.edges
            arrays |= {f"{part}:{kind}": drawn for kind, drawn in pairs.negatives.items()}
        save_arrays(path, arrays)

    @classmethod
    def load(cls, train: Dataset, path: str | Path) -> Self:
        arrays = load_arrays(path)

        def pairs(part: str) -> Pairs:
            names = [name for name in arrays if name.startswith(f"{part}:")]
            return Pairs(arrays[part], {name.partition(":")[2]: arrays[name] for name in names})

        params = SplitParams.model_validate_json(arrays["params"].item())
        return cls(train, params, arrays["held_out"], pairs("test"), pairs("tuning"))


def split_edges(data: Dataset, params: SplitParams, seed: int) -> EdgeSplit:
    graph = data.graph
    rng = np.random.default_rng([seed, params.split])
    edges, weights = graph.edges()
    keys = pair_keys(edges, graph.n_nodes)
    held = _hold_lines(len(edges), params, rng) if params.kind == "cane" else _hold(graph, keys, params, rng)
    kept = np.ones(len(edges), bool)
    kept[held] = False
    train = graph.with_edges(edges[kept], weights[kept])
    edges = oriented(edges, graph)

    if params.kind == "fair":
        # The two directions of a pair lie side by side, and the cut must not part them.
        cut = min(int(TUNING_SHARE * len(held)), MOST_TUNING_EDGES)
        cut -= cut > 0 and keys[held[cut]] == keys[held[cut - 1]]
        tuning_edges, test_edges = edges[held[:cut]], edges[held[cut:][:MOST_TEST_EDGES]]
    else:
        links = rng.permutation(np.flatnonzero(kept & (edges[:, 0] != edges[:, 1])))
        tuning_edges, test_edges = edges[links[:MOST_TUNING_EDGES]], edges[held[:MOST_TEST_EDGES]]

    barred = np.sort(keys)
    if params.kind == "cane":
        test = _seen_pairs(test_edges, np.unique(edges[kept]), rng)
        tuning = Pairs(
            tuning_edges, {SHARED_SOURCE: draw_negatives(graph, tuning_edges, "uniform", barred, rng)}
        )
    else:
        test = _with_negatives(graph, test_edges, barred, rng)
        tested = [pair_keys(pairs, graph.n_nodes) for pairs in test.negatives.values()]
        tuning = _with_negatives(graph, tuning_edges, np.sort(np.concatenate([barred, *tested])), rng)
    train = train.undirected() if params.symmetrise else train
    return EdgeSplit(replace(data, graph=train), params, edges[held], test, tuning)


def _hold(graph: Graph, keys: np.ndarray, params: SplitParams, rng: np.random.Generator) -> np.ndarray:
    """The positions of the held-out edges, in random order. Loops stay in training."""
    pairs, pair_of = np.unique(keys, return_inverse=True)
    first, second = np.divmod(pairs, graph.n_nodes)
    order = rng.permutation(np.flatnonzero(first != second))
    wanted = min(max(round((1 - params.train_ratio) * len(order)), 1), len(order) - 1)
    if params.kind != "fair" and wanted > 0:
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


def _with_negatives(graph: Graph, edges: np.ndarray, barred: np.ndarray, rng: np.random.Generator) -> Pairs:
    return Pairs(
        edges, {kind: draw_negatives(graph, edges, kind, barred, rng) for kind in get_args(Negatives)}
    )


def _seen_pairs(edges: np.ndarray, seen: np.ndarray, rng: np.random.Generator) -> Pairs:
    """CANE's code skips every node that is on no training edge."""
    scored = edges[np.isin(edges, seen).all(axis=1)]
    return Pairs(scored, {SHARED_SOURCE: shared_source_negatives(scored, np.intersect1d(edges, seen), rng)})
