"""Joining labels, features and text to the graph by id."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Labels
from nrlflow.graph.graph import Graph
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edges import SIDES, id_order
from nrlflow.graph.readers.node_files import Entries
from nrlflow.graph.readers.table import quoted

LEAST_SHARE_MATCHED = 0.1


def own_ids(graph: Graph) -> list[str]:
    """The ids as the user wrote them, without the side that a bipartite graph may put in front."""
    ids = graph.ids.tolist()
    if graph.sides is None or not all(
        map(str.startswith, ids, (f"{SIDES[s]}:" for s in graph.sides.tolist()))
    ):
        return ids
    return [name.partition(":")[2] for name in ids]


def name_side(entries: Entries, graph: Graph, ends: tuple[str, str], side: str | None) -> None:
    """Where the graph's ids begin with their side, make those of the entries do so too."""
    ids = graph.ids.tolist()
    if own_ids(graph) == ids or not set(ids).isdisjoint(entries.ids):
        return
    if side is None:
        by_heading = [
            s
            for s, end in zip(SIDES, ends, strict=True)
            if end and headings.plain(end) == headings.plain(entries.heading)
        ]
        hits = {s: len({f"{s}:{name}" for name in entries.ids}.intersection(ids)) for s in SIDES}
        explained = len(set(own_ids(graph)).intersection(entries.ids))
        fitting = by_heading or [s for s in SIDES if hits[s] == explained]
        if len(fitting) != 1 and explained:
            raise InputError(
                f"{entries.origin}: its ids could be those of either side of the graph. "
                "Set side=source or side=target, or write them as source:ID and target:ID."
            )
        side = fitting[0]
    entries.ids = [f"{side}:{name}" for name in entries.ids]
    entries.remarks.append(f"They are those of the {side} side.")


def match(entries: Entries, graph: Graph) -> tuple[np.ndarray, str]:
    """The node of each entry, or -1, and a sentence on those that have none."""
    row_of = {name: row for row, name in enumerate(graph.ids.tolist())}
    rows = np.array([row_of.get(name, -1) for name in entries.ids], dtype=np.int64)
    unknown = sorted({name for name in entries.ids if name not in row_of})
    covered = np.zeros(graph.n_nodes, dtype=bool)
    covered[rows[rows >= 0]] = True
    matched, absent = int(covered.sum()), graph.ids[~covered]
    if matched < max(1, LEAST_SHARE_MATCHED * min(matched + len(unknown), graph.n_nodes)):
        raise InputError(
            f"{entries.origin}: only {matched:,} of its {matched + len(unknown):,} ids are in the graph. "
            f"It has {quoted(unknown)}; the graph has {quoted(absent)}. Spell ids alike: 7 is not 7.0 "
            'or 007. If they are in another column, name it, as in columns="{id: 2}".'
        )
    if len(unknown) == len(absent) == 1:
        n = str(graph.n_nodes)
        if {unknown[0], str(absent[0])} == {"0", n} and all(map(str.isdecimal, entries.ids)):
            raise InputError(
                f"{entries.origin} has the id {unknown[0]} but not {absent[0]}, and the graph the reverse: "
                "one counts from 0 and the other from 1. Number them alike."
            )
    sentence = f"Ids that match a node: {matched:,}."
    if unknown:
        sentence += f" Ids that the graph lacks, left out: {len(unknown):,} ({quoted(unknown)})."
    if len(absent):
        sentence += f" Nodes not listed: {len(absent):,} ({quoted(absent)})."
    return rows, sentence


def with_nodes(graph: Graph, ids: Iterable[str]) -> Graph:
    """The graph with these ids as nodes too."""
    if graph.sides is not None:
        raise InputError("add_nodes cannot tell the side of a new node in a bipartite graph. Leave it out.")
    names = np.array([*graph.ids.tolist(), *set(ids).difference(graph.ids.tolist())], dtype=str)
    adjacency = graph.adjacency.copy()
    adjacency.resize((len(names), len(names)))
    order = id_order(names)
    return Graph.from_matrix(adjacency[order][:, order], names[order], graph.directed)


def join_labels(entries: Entries, rows: np.ndarray, n_nodes: int) -> Labels:
    pairs = [
        (row, label)
        for row, labels in zip(rows.tolist(), entries.values, strict=True)
        if row >= 0
        for label in labels
    ]
    if not pairs:
        raise InputError(f"{entries.origin} gives no node of the graph a label. Check its columns.")
    nodes, labels = zip(*pairs, strict=True)
    return Labels.from_pairs(np.array(nodes), np.array(labels), n_nodes)


def join_features(entries: Entries, rows: np.ndarray, n_nodes: int) -> sparse.csr_array:
    """A node that is not listed has zeros."""
    values = sparse.csr_array(entries.values, dtype=np.float32)
    found = np.flatnonzero(rows >= 0)
    nodes, firsts, node_of = np.unique(rows[found], return_index=True, return_inverse=True)
    if len(nodes) < len(found) and len(
        other := (values[found] != values[found[firsts[node_of]]]).nonzero()[0]
    ):
        entry = found[other[0]]
        raise InputError(
            f"{entries.place(entry)}: the id {entries.ids[entry]!r} is listed before, with other values. "
            "Give each node one row that begins with its id."
        )
    choice = sparse.csr_array((np.ones(len(nodes), np.float32), (nodes, found[firsts])), (n_nodes, len(rows)))
    features = choice @ values
    features.sort_indices()
    return features


def join_texts(entries: Entries, rows: np.ndarray, n_nodes: int) -> list[str]:
    """Several texts of one node are joined in alphabetical order, which no row order changes."""
    texts: dict[int, set[str]] = {}
    for row, text in zip(rows.tolist(), entries.values, strict=True):
        texts.setdefault(row, set()).add(text)
    joined = [" ".join(sorted(texts.get(row, set()) - {""})) for row in range(n_nodes)]
    if not any(joined):
        raise InputError(f"{entries.origin} gives no node of the graph a text. Check its columns.")
    return joined
