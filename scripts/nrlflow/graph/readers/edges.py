"""Edges as a file lists them, and the graph that they make."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph
from nrlflow.graph.readers.numbers import LARGEST
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import quoted

SIDES = ("source", "target")
LONGEST_ID = 1000
SMALLEST = float(np.finfo(np.float32).tiny)


@dataclass(eq=False)
class Edges:
    """`sources` and `targets` index `names`, in any order and with repeats.

    `directed` is what the file states, if anything, and `sides` likewise. `headings` are those of
    the two ends' columns.
    """

    origin: str
    names: list[str]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    directed: bool | None = None
    sides: np.ndarray | None = None
    headings: tuple[str, str] = ("", "")
    remarks: list[str] = field(default_factory=list)


def check_weights(weights: np.ndarray, describe: Callable[[int], tuple[str, str]]) -> None:
    """`describe` gives the place of an edge and its weight as written."""
    bad = np.flatnonzero(~(((weights >= SMALLEST) & (weights <= LARGEST)) | (weights == 0)))
    if not len(bad):
        return
    place, written = describe(bad[0])
    weight = weights[bad[0]]
    if not written:
        problem = "is missing"
    elif np.isnan(weight):
        problem = f"{quoted([written])} is not a number"
    else:
        problem = f"{written} is " + ("negative" if weight < 0 else "outside 1e-38 to 3e38")
    count = f" ({len(bad):,} edges have a bad weight)" if len(bad) > 1 else ""
    raise InputError(
        f"{place}: the weight {problem}{count}. Give each edge a weight of 0 or more, remove the edge, "
        'or ignore all weights with columns="{weight: false}".'
    )


def id_order(ids: np.ndarray) -> np.ndarray:
    """Ids made of digits first, shorter before longer, so that 2 precedes 10; then the rest as text."""
    by_text = np.argsort(ids, kind="stable")
    lengths = np.where(np.strings.isdecimal(ids), np.strings.str_len(ids), np.iinfo(np.int16).max)
    return by_text[np.argsort(lengths[by_text].astype(np.int16), kind="stable")]


def build_graph(edges: Edges, options: ReadOptions) -> tuple[Graph, dict[str, str]]:
    """The graph, whose node order depends on its ids alone, and the notes on how it was read."""
    if not edges.names:
        raise InputError(f"{edges.origin} has no nodes. Check that it is the right file.")
    if len(longest := max(edges.names, key=len)) > LONGEST_ID:
        raise InputError(
            f"{edges.origin}: the id {quoted([longest])} has over {LONGEST_ID:,} characters. "
            "Check the separator and the columns, or shorten the ids."
        )
    notes = {"Edges": " ".join([f"{edges.origin}: {len(edges.sources):,} edges listed.", *edges.remarks])}
    if alike := _look_alikes(edges.names):
        notes["Similar ids"] = (
            f"{len(alike):,} ids differ from another only in their Unicode form or a final .0, such as "
            f"{alike[0][0]!a} and {alike[0][1]!a}. They are different nodes."
        )
    if options.bipartite and edges.sides is None:
        edges = _separate_sides(edges)
    ids = np.array(edges.names, dtype=str)
    order = id_order(ids)
    sides = None
    if edges.sides is not None:
        order = order[np.argsort(edges.sides[order], kind="stable")]
        sides = edges.sides[order]
    ids = ids[order]
    if sides is not None:
        notes["Sides"] = f"{np.sum(~sides):,} sources and {sides.sum():,} targets."
        if len(set(edges.names)) < len(ids):
            ids = np.strings.add(np.where(sides, f"{SIDES[1]}:", f"{SIDES[0]}:"), ids)
            notes["Sides"] += " Some ids occur on both sides, so all begin with source: or target:."
    rank = np.empty(len(ids), np.int64)
    rank[order] = np.arange(len(ids))
    directed, notes["Direction"] = _direction(edges, options)
    matrix = _merge(rank[edges.sources], rank[edges.targets], edges.weights, ids, directed, options, notes)
    return replace(Graph.from_matrix(matrix, ids, directed), sides=sides), notes


def _look_alikes(names: list[str]) -> list[tuple[str, str]]:
    odd = [name for name in names if not name.isascii() or name.endswith(".0")]
    known = set(names) if odd else set()
    pairs = ((name, unicodedata.normalize("NFKC", name).removesuffix(".0")) for name in odd)
    return sorted(pair for pair in pairs if pair[0] != pair[1] and pair[1] in known)


def _direction(edges: Edges, options: ReadOptions) -> tuple[bool, str]:
    if edges.sides is not None:
        return False, "Undirected, as every bipartite graph is: a walk must be able to cross back."
    if options.directed is None and edges.directed is None:
        return (
            False,
            "Undirected, the default for a list of edges; set directed=true if they have a direction.",
        )
    directed = bool(edges.directed if options.directed is None else options.directed)
    word = "Directed" if directed else "Undirected"
    if options.directed is None:
        return directed, f"{word}, as the input is."
    return directed, f"{word}, as asked" + (
        ", although the input is not." if edges.directed == (not directed) else "."
    )


def _separate_sides(edges: Edges) -> Edges:
    """One node for each id among the sources, and another for each among the targets."""
    used = np.zeros((2, len(edges.names)), dtype=bool)
    used[0, edges.sources] = used[1, edges.targets] = True
    used[0] |= ~used[1]  # an adjacency list's rows without neighbours
    numbers = (used.cumsum() - 1).reshape(used.shape)
    sides, names = np.nonzero(used)
    return replace(
        edges,
        names=[edges.names[name] for name in names.tolist()],
        sources=numbers[0, edges.sources],
        targets=numbers[1, edges.targets],
        sides=sides.astype(bool),
    )


def _merge(
    sources: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray | None,
    ids: np.ndarray,
    directed: bool,
    options: ReadOptions,
    notes: dict[str, str],
) -> sparse.csr_array:
    """One entry for each edge. Adds notes on zero weights and repeats."""
    n = len(ids)
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    keys = sources * n + targets

    def example(key: int) -> str:
        return f"such as {quoted(ids[list(divmod(key, n))])}"

    if weights is None:
        keys, weights = np.sort(keys), np.ones(len(keys))
    else:
        if (zero := weights == 0).any():
            notes["Zero weights"] = (
                f"Dropped for a weight of 0: {zero.sum():,} of the listed edges, {example(keys[zero].min())}."
            )
            keys, weights = keys[~zero], weights[~zero]
        # A sum must not depend on the order of the rows.
        order = np.lexsort((weights, keys)) if options.repeated_edges == "sum" else np.argsort(keys)
        keys, weights = keys[order], weights[order]
    is_first = np.diff(keys, prepend=-1) != 0
    firsts = np.flatnonzero(is_first)
    merged = (np.add if options.repeated_edges == "sum" else np.maximum).reduceat(weights, firsts)
    if merged.max(initial=0) > LARGEST:
        raise InputError("The weights of a repeated edge add up to over 3e38. Scale the weights down.")
    if len(firsts) < len(keys):
        rule = "Their weights were added."
        if options.repeated_edges == "max":
            unequal = np.sum(merged != np.minimum.reduceat(weights, firsts))
            rule = (
                f"Where weights differ (for {unequal:,}), the largest is kept"
                if unequal
                else "Each counts once"
            )
            rule += "; repeated_edges=sum would add them up."
        way = "" if directed else " or reversed"
        repeats = keys[~is_first]
        notes["Repeats"] = (
            f"Repeated{way}: {len(repeats):,} of the listed edges, {example(repeats[0])}. {rule}"
        )
    rows, columns = np.divmod(keys[firsts], n)
    return sparse.csr_array((merged, columns, np.searchsorted(rows, np.arange(n + 1))), shape=(n, n))
