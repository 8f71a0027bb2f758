"""Edges as an input lists them, and the graph that they make."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nrlflow.errors import InputError, TooLargeError
from nrlflow.graph.dataset import Dataset, EdgeDetails
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import SIDES
from nrlflow.graph.readers.numbers import LARGEST
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import quoted
from nrlflow.graph.readers.table import TEXT, Table, encode, look_alikes

MAX_ID_LENGTH = 1000
MAX_DECLARED_NODES = 10**8
MAX_SPARE_NODES = 2 * 10**6  # declared beyond ten for each edge
SMALLEST = float(np.finfo(np.float32).tiny)


@dataclass(eq=False)
class Edges:
    """`sources` and `targets` index `ids`, in any order and with repeats, as the rows of `table` if given.

    `directed`, `sides` and `two_sided` are what the input states, if anything. `mutual` marks the
    undirected edges of an input that may have both kinds, and `negative` the pairs that are known to be
    no edge. `headings` are those of the ends' columns, and `nodes` has the nodes' attributes.
    """

    origin: str
    ids: list[str]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    directed: bool | None = None
    sides: np.ndarray | None = None
    two_sided: bool = False
    mutual: np.ndarray | None = None
    negative: np.ndarray | None = None
    times: np.ndarray | None = None
    types: pa.Array | None = None
    headings: list[str] | None = None
    nodes: Table | None = None
    table: Table | None = None
    remarks: list[str] = field(default_factory=list)


def check_declared(origin: str, n_nodes: int, n_edges: int) -> None:
    if n_nodes > min(MAX_DECLARED_NODES, MAX_SPARE_NODES + 10 * n_edges):
        raise TooLargeError(
            f"{origin} declares {n_nodes:,} nodes for {n_edges:,} edges. The limit is {MAX_SPARE_NODES:,} "
            f"and ten for each edge, up to {MAX_DECLARED_NODES:,}. Correct the size, or give a list of edges."
        )


def check_weights(weights: np.ndarray, describe: Callable[[int], tuple[str, Any]]) -> np.ndarray:
    """`describe` gives the place of an edge and its weight as written."""
    if len(bad := np.flatnonzero(~(((weights >= SMALLEST) & (weights <= LARGEST)) | (weights == 0)))):
        (place, written), weight = describe(int(bad[0])), weights[bad[0]]
        problem = f"{written} is " + ("negative" if weight < 0 else "outside 1e-38 to 3e38")
        problem = f"{quoted([written])} is not a number" if np.isnan(weight) else problem
        raise InputError(
            f"{place}: the weight {'is missing' if written == '' else problem} (bad weights: {len(bad):,}). "
            'Give each edge a weight of 0 or more, or ignore all weights with columns="{weight: false}".'
        )
    return weights


def build_dataset(edges: Edges, options: ReadOptions) -> Dataset:
    """The graph, whose order of nodes depends on its ids alone, with its edges' details and the notes."""
    if not edges.ids:
        raise InputError(f"{edges.origin} has no nodes. Check that it is the right file.")
    if len(longest := max(edges.ids, key=len)) > MAX_ID_LENGTH:
        raise InputError(
            f"{edges.origin}: the id {quoted([longest])} has over {MAX_ID_LENGTH:,} characters. "
            "Check the separator and the columns, or shorten the ids."
        )
    notes = {"Edges": " ".join([f"{edges.origin}: {len(edges.sources):,} edges listed.", *edges.remarks])}
    if alike := look_alikes(edges.ids):
        notes["Similar ids"] = f"{alike} They are different nodes."
    if edges.sides is None and (edges.two_sided if options.bipartite is None else options.bipartite):
        edges = _separate_sides(edges)
    ids, sides, rank = _order_nodes(edges, notes)
    directed, notes["Direction"] = _direction(edges, options)
    # `listed` has the place in the input of each edge that is kept.
    listed, sources, targets = np.arange(len(edges.sources)), rank[edges.sources], rank[edges.targets]
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    elif edges.mutual is not None:
        back = np.flatnonzero(edges.mutual & (sources != targets))
        sources, targets = np.r_[sources, targets[back]], np.r_[targets, sources[back]]
        listed = np.r_[listed, back]
    keys = sources * len(ids) + targets
    zero = None if edges.weights is None else edges.weights == 0
    for heading, marked in (("Known negatives", edges.negative), ("Zero weights", zero)):
        if marked is not None and (dropped := marked[listed]).any():
            example = quoted(ids[row] for row in divmod(keys[dropped].min(), len(ids)))
            notes[heading] = f"Not edges: {dropped.sum():,} of the listed edges, such as {example}."
            keys, listed = keys[~dropped], listed[~dropped]
    matrix = _merge(keys, None if edges.weights is None else edges.weights[listed], ids, options, notes)
    # SNAP and Gephi call a graph directed also when it lists every edge both ways.
    if directed and options.directed is None and edges.headings is not None and not (matrix != matrix.T).nnz:
        edges = replace(edges, directed=False, remarks=[*edges.remarks, "All run both ways."])
        return build_dataset(edges, options)
    graph = replace(Graph.from_matrix(matrix, ids, directed), sides=sides)
    headed = edges.headings if edges.headings and all(edges.headings) else None
    details = _details(edges, keys, listed, len(ids), notes)
    return Dataset(graph, notes=notes, edge_details=details, end_headings=headed)


def _order_nodes(edges: Edges, notes: dict[str, str]) -> tuple[list[str], np.ndarray | None, np.ndarray]:
    """Sources before targets; ids made of digits first, shorter before longer; then the rest as text."""
    texts = pa.array(edges.ids, TEXT)
    lengths = pc.if_else(pc.utf8_is_decimal(texts), pc.utf8_length(texts), MAX_ID_LENGTH + 1)
    keys = ({} if edges.sides is None else {"side": edges.sides}) | {"length": lengths, "text": texts}
    order = np.asarray(pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]))
    ids, sides = texts.take(order).to_pylist(), None if edges.sides is None else edges.sides[order]
    if sides is not None:
        named = [f" ({heading})" if heading else "" for heading in edges.headings or ("", "")]
        notes["Sides"] = f"{np.sum(~sides):,} sources{named[0]} and {sides.sum():,} targets{named[1]}."
        if len(set(ids)) < len(ids):
            ids = [f"{SIDES[side]}:{name}" for side, name in zip(sides.tolist(), ids, strict=True)]
            notes["Sides"] += " Some ids occur on both sides, so all begin with source: or target:."
    return ids, sides, np.argsort(order)


def _direction(edges: Edges, options: ReadOptions) -> tuple[bool, str]:
    if edges.sides is not None:
        return False, "Undirected, as every bipartite graph is: a walk must be able to cross back."
    if options.directed is None and edges.directed is None:
        return False, "Undirected, the default for a list of edges; set directed=true if they are not."
    directed, why = bool(edges.directed), "as the input is"
    if options.directed is not None:
        directed, why = options.directed, "as asked"
        why += ", although the input is not" if edges.directed == (not directed) else ""
    return directed, f"{'Directed' if directed else 'Undirected'}, {why}."


def _separate_sides(edges: Edges) -> Edges:
    """One node for each id among the sources, and another for each among the targets."""
    used = np.zeros((2, len(edges.ids)), dtype=bool)
    used[0, edges.sources] = used[1, edges.targets] = True
    used[0] |= ~used[1]  # an adjacency list's rows without neighbours
    numbers, (sides, names) = (used.cumsum() - 1).reshape(used.shape), np.nonzero(used)
    ids = [edges.ids[name] for name in names]
    sources, targets = numbers[0, edges.sources], numbers[1, edges.targets]
    return replace(edges, ids=ids, sources=sources, targets=targets, sides=sides.astype(bool))


def _merge(
    keys: np.ndarray, weights: np.ndarray | None, ids: list[str], options: ReadOptions, notes: dict[str, str]
) -> sparse.csr_array:
    """One entry for each edge, whose key is its source × the number of nodes + its target."""
    n, summing = len(ids), options.repeated_edges == "sum"
    if weights is None:
        keys, weights = np.sort(keys), np.ones(len(keys))
    else:
        # A sum must not depend on the order of the rows.
        order = np.lexsort((weights, keys)) if summing else _sorting_order(keys)
        keys, weights = keys[order], weights[order]
    is_first = np.diff(keys, prepend=-1) != 0
    merged = (np.add if summing else np.maximum).reduceat(weights, np.flatnonzero(is_first))
    if merged.max(initial=0) > LARGEST:
        raise InputError("The weights of a repeated edge add up to over 3e38. Scale the weights down.")
    if len(repeats := keys[~is_first]):
        rule = "Each counts once, with its largest weight; repeated_edges=sum would add them up."
        rule = "Their weights were added." if summing else rule
        example = quoted(ids[row] for row in divmod(repeats[0], n))
        notes["Repeats"] = f"Repeated: {len(repeats):,} of the listed edges, such as {example}. {rule}"
    rows, columns = np.divmod(keys[is_first], n)
    return sparse.csr_array((merged, columns, np.searchsorted(rows, np.arange(n + 1))), shape=(n, n))


def _sorting_order(keys: np.ndarray) -> np.ndarray:
    """As `argsort`, which is several times slower than sorting each key with its place packed in."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 64:
        return np.argsort(keys)
    return np.sort(keys.astype("u8") << bits | np.arange(len(keys), dtype="u8")).view("i8") & (1 << bits) - 1


def _details(
    edges: Edges, keys: np.ndarray, listed: np.ndarray, n: int, notes: dict[str, str]
) -> EdgeDetails | None:
    """A row for each type of each edge, with its earliest time."""
    if (edges.times is None and edges.types is None) or not len(keys):
        return None
    times = np.zeros(len(keys)) if edges.times is None else edges.times[listed]
    names, types = (
        ([""], np.zeros(len(keys), int)) if edges.types is None else encode(edges.types.take(listed))
    )
    type_names, numbers = np.unique(names, return_inverse=True)
    kinds = keys * len(names) + numbers[types]
    order = _sorting_order(kinds)
    firsts = np.flatnonzero(np.diff(kinds[order], prepend=-1))
    keys, types = np.divmod(kinds[order[firsts]], len(names))
    details = EdgeDetails(np.column_stack(np.divmod(keys, n)))
    if edges.times is not None:
        details = replace(details, times=np.minimum.reduceat(times[order], firsts))
        span = np.array([times.min(), times.max()])
        span = span.astype(int).astype("datetime64[s]") if 1e7 < abs(span).max() < 1e11 else span
        notes["Times"] = f"From {span[0]} to {span[1]}. A repeated edge has its earliest time."
    if edges.types is not None:
        details = replace(details, types=types, type_names=type_names)
        notes["Edge types"] = f"{len(names):,} types: {quoted(type_names, 8)}."
    return details
