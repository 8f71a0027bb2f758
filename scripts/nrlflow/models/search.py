"""The best links of very many nodes, without scoring every target, and how many such a search misses."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from nrlflow.models import ranking
from nrlflow.models.paths import MAX_FAN_OUT, largest_entries, largest_products
from nrlflow.models.ranking import Barred, Best, Ranker
from nrlflow.progress import Progress
from nrlflow.threads import parallel_map, thread_count, use_threads

WANTED_RECALL = 0.97
SAMPLE = 1000  # nodes that tune a search, and as many others that measure it
TIE = 1e-5  # scores that differ by less than this share of their size count as equal
MAX_BARRED = 1024  # a node with more links of its own is ranked exactly
SPARE_FOR_TYPES = 8
CANDIDATES_AT_ONCE, EXACT_NODES_AT_ONCE = 1 << 19, 4096
CELLS_PER_ROOT, POINTS_PER_CELL, CLUSTERING_ROUNDS = 4, 40, 6
PROBES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


class Search(NamedTuple):
    """`find(nodes, count)` gives about each node's `count` best targets, which may include barred ones.

    A search `is_exact` if the model scores no other targets than those that it finds.
    """

    find: Callable[[np.ndarray, int], Best]
    is_exact: bool = False


# Searches for one score, each more thorough than the last. They are set up as they are taken.
Searches = Callable[[], Iterable[Search]]


def best_links(
    ranker: Ranker, searches: Searches, nodes: np.ndarray, barred: Barred, k: int
) -> tuple[Best, float | None]:
    """By the quickest search that is good enough; and its recall against `ranker`, unless it is exact."""
    order = np.random.default_rng(0).permutation(len(nodes))
    tuning, checking, least = nodes[order[-SAMPLE:]], order[:SAMPLE], None
    for search in searches():
        if search.is_exact:
            return _search(search, ranker, nodes, barred, k), None
        least = ranking.best_exactly(ranker, tuning, barred, k).scores if least is None else least
        if recall(_search(search, ranker, tuning, barred, k).scores, least) >= WANTED_RECALL:
            break
    best = _search(search, ranker, nodes, barred, k)
    return best, recall(
        best.scores[checking], ranking.best_exactly(ranker, nodes[checking], barred, k).scores
    )


def recall(found: np.ndarray, exact: np.ndarray) -> float:
    """The share of the exact lists' places that are filled as well. A score of 0 is no link to find."""
    listed = np.isfinite(exact) & (exact != 0)
    least = np.where(listed, exact, np.inf).min(axis=1, keepdims=True).clip(max=np.finfo(np.float32).max)
    hits = ((found >= least - TIE * np.abs(least)) & (found != 0)).sum(axis=1)
    return float(np.minimum(hits, listed.sum(axis=1)).sum() / listed.sum()) if listed.any() else 1.0


def _search(search: Search, ranker: Ranker, nodes: np.ndarray, barred: Barred, k: int) -> Best:
    """A node asks for as many more targets as it has barred ones, and goes with nodes that ask alike."""
    own = np.diff(barred.links.indptr)[nodes].clip(min=1)
    counts = (k + 2 ** np.ceil(np.log2(own)).astype(int)) * (1 if barred.types is None else SPARE_FOR_TYPES)
    counts = np.full(len(nodes), k) if search.is_exact else np.where(own > MAX_BARRED, 0, counts)
    best, progress = Best.empty(len(nodes), k), Progress("searching", len(nodes))

    def fill(count: int, places: np.ndarray) -> None:
        found = search.find(nodes[places], count)
        found.scores[barred.holds(nodes[places], found.columns)] = -np.inf
        best.columns[places], best.scores[places] = _narrowed(found, k)
        progress.advance(len(places))

    blocks = []
    for count in np.unique(counts[counts > 0]).tolist():
        places = np.flatnonzero(counts == count)
        size = EXACT_NODES_AT_ONCE if search.is_exact else max(CANDIDATES_AT_ONCE // count, 1)
        blocks += [(count, each) for each in np.array_split(places, len(places) // size + 1)]
    parallel_map(lambda block: fill(*block), blocks)
    best.columns[counts == 0], best.scores[counts == 0] = ranking.best_exactly(
        ranker, nodes[counts == 0], barred, k
    )
    return best


def best_listed(places: np.ndarray, columns: np.ndarray, scores: np.ndarray, rows: int, count: int) -> Best:
    """The best of scored entries, which are sorted by their row `places`."""
    slots = np.arange(len(places)) - np.searchsorted(places, np.arange(rows))[places]
    padded = Best.empty(rows, slots.max(initial=0) + 1)
    padded.columns[places, slots], padded.scores[places, slots] = columns, scores
    return _narrowed(padded, count)


def _narrowed(found: Best, count: int) -> Best:
    """The `count` best of each row's entries, which may be in any order."""
    kept = ranking.best_of(found.scores, count)
    return Best(np.take_along_axis(found.columns, kept.columns, 1), kept.scores)


def among_vectors(queries: np.ndarray, targets: np.ndarray, by_distance: bool = False) -> Iterator[Search]:
    """The largest products, or negated squared distances, by an inverted file.

    Faiss clusters the targets and finds each query's nearest cells. All queries of a cell are then scored
    as one matrix product, which is many times faster than Faiss's own scan of one query at a time.
    """
    faiss: Any = import_module("faiss")  # only large graphs need it
    if by_distance:  # centred, so that the terms of 2 u · v − |u|² − |v|² do not cancel
        queries, targets = (each - targets.mean(axis=0) for each in (queries, targets))
    cells = max(min(int(CELLS_PER_ROOT * len(targets) ** 0.5), len(targets) // POINTS_PER_CELL), 1)
    metric = faiss.METRIC_L2 if by_distance else faiss.METRIC_INNER_PRODUCT
    index = faiss.index_factory(targets.shape[1], f"IVF{cells},Flat", metric)
    index.cp.niter, index.cp.max_points_per_centroid = CLUSTERING_ROUNDS, POINTS_PER_CELL
    index.cp.min_points_per_centroid = 1
    # Faiss brings its own BLAS, which was not loaded when the caller set its limits.
    with use_threads(thread_count()), threadpool_limits(1, "openmp"):
        index.train(targets)
        by_cell, borders = _grouped(index.quantizer.assign(targets, 1), cells)

    def find(probes: int, nodes: np.ndarray, count: int) -> Best:
        asked, probes, best = queries[nodes], min(probes, cells), Best.empty(len(nodes), count)
        with threadpool_limits(1, "openmp"):
            visits, starts = _grouped(index.quantizer.assign(asked, probes), cells)
        for cell in np.flatnonzero(np.diff(starts) * np.diff(borders)).tolist():
            rows = visits[starts[cell] : starts[cell + 1]] // probes
            # Equal vectors can fill one cell, so its targets are taken in pieces.
            step = max(ranking.SCORES_AT_ONCE // len(rows), 1)
            own, kept = asked[rows], Best(best.columns[rows], best.scores[rows])
            for first in range(borders[cell], borders[cell + 1], step):
                members = targets[by_cell[first : min(first + step, borders[cell + 1])]]
                scores = own @ members.T
                if by_distance:
                    scores = 2 * scores - np.vecdot(own, own)[:, None] - np.vecdot(members, members)
                ranking.improve(kept, scores, first)
            best.columns[rows], best.scores[rows] = kept
        return Best(by_cell[best.columns], best.scores)

    for probes in PROBES:
        yield Search(partial(find, probes))


def _grouped(cell_of: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of the flattened entries in the order of their cells, and where each cell starts."""
    small = cell_of.ravel().astype(np.min_scalar_type(cells))  # NumPy sorts 16 bits in linear time
    return np.argsort(small, kind="stable"), np.append(0, np.bincount(small, minlength=cells).cumsum())


def along_paths(
    left: sparse.csr_array, right: sparse.csr_array, score: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Iterator[Search]:
    """The largest entries of `left @ right`, in the order of `score(nodes, columns)`.

    Only some paths through a hub are followed, as all would make the cost quadratic.
    """

    def find(cut: sparse.csr_array, effort: int, nodes: np.ndarray, count: int) -> Best:
        found = largest_products(left, cut, nodes, effort * count, fan_out=effort**2 * MAX_FAN_OUT)
        places, columns = found.nonzero()
        return best_listed(places, columns, score(nodes[places], columns), len(nodes), count)

    for effort in (1, 2, 4, 8):
        yield Search(partial(find, largest_entries(right, effort**2 * MAX_FAN_OUT), effort))


def same_for_all(scores: np.ndarray) -> list[Search]:
    order = np.argsort(-scores, kind="stable")

    def find(nodes: np.ndarray, count: int) -> Best:
        columns = np.tile(order[:count], (len(nodes), 1))
        return Best(columns, scores[columns].astype(np.float32))

    return [Search(find)]
