"""What the page's explorer knows of the nodes, packed so that the page stays small and opens at once.

`nodes` is read when the page opens. The lists in a node's panel are in `chunks`, and the browser unpacks
only the chunk of the node that is asked for.
"""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nrlflow.graph.dataset import Dataset
from nrlflow.report.colourings import colourings, number
from nrlflow.report.node_map import NodeMap

MAX_NODES, HUBS = 60_000, 10_000
MAX_BYTES = 12e6
MAX_DRAWN_EDGES = 3000
MAX_TEXT = 200  # characters of a name or a reason
CHUNK = 500
LIST_LENGTHS = (10, 7, 5, 3, 2, 1, 0)  # the longest that fits MAX_BYTES is used

# By answer: the list's title, the column that it lists, and the column of numbers with its format.
PANEL = {
    "labels": ("Predicted label", "label", "confidence", "{:.0%}"),
    "values": ("Predicted value", "value", "", ""),
    "priorities": ("Priority", "rank", "score", "{:.3g}"),
    "neighbours": ("Most similar", "neighbour", "cosine", "{:.2f}"),
    "new_links": ("Suggested links", "target", "score", "{:.3g}"),
}


class PanelList(NamedTuple):
    """`entries` has the columns `row` and `item`, and may have `figure` and `reason`.

    If `of_nodes`, the items are rows of the graph, and otherwise text.
    """

    about: dict[str, str]
    entries: pd.DataFrame
    of_nodes: bool = False


def explored_rows(data: Dataset, seed: int) -> np.ndarray:
    """All nodes, or the hubs and a random sample of the others; those with most links come first."""
    rows = np.argsort(-data.graph.undirected().degrees(), kind="stable")
    if len(rows) <= MAX_NODES:
        return rows
    drawn = np.random.default_rng(seed).choice(len(rows) - HUBS, MAX_NODES - HUBS, replace=False)
    return np.r_[rows[:HUBS], rows[HUBS + np.sort(drawn)]]


def explorer(
    data: Dataset,
    answers: Mapping[str, pd.DataFrame],
    rows: np.ndarray,
    points: NodeMap | None,
    max_bytes: float,
) -> dict[str, Any]:
    """`answers` are tables by the names of their files, with the method in `attrs["method"]`."""
    graph = data.graph.undirected()
    place = np.full(graph.n_nodes, -1)
    place[rows] = np.arange(len(rows))
    xy = np.full((len(rows), 2), None, object)
    if points:
        xy[place[points.rows]] = points.xy
    lists = list(_panel_lists(data, answers, rows))
    few_edges = graph.adjacency.nnz <= 2 * MAX_DRAWN_EDGES and len(rows) == graph.n_nodes
    nodes = {
        "ids": graph.ids[rows].tolist(),
        "names": [data.names[row][:MAX_TEXT] for row in rows] if data.names else None,
        "degrees": graph.degrees()[rows].tolist(),
        "x": xy[:, 0].tolist(),
        "y": xy[:, 1].tolist(),
        "edges": place[graph.without_loops().edges()[0]].tolist() if few_edges else [],
        "colourings": list(colourings(data, answers, rows)),
        "facts": _facts(data, answers, rows),
        "lists": [each.about for each in lists],
        "chunk": CHUNK,
    }
    entries = [_by_place(data, each, place) for each in lists]
    starts, room = range(0, len(rows), CHUNK), max_bytes - len(packed(nodes))
    probes = starts[:: max(len(starts) // 6, 1)]
    for length in LIST_LENGTHS:
        if np.mean([len(_chunk(entries, start, length)) for start in probes]) * len(starts) <= room:
            break
    chunks = [_chunk(entries, start, length) for start in starts]
    return {"nodes": nodes, "chunks": chunks, "length": length, "total": graph.n_nodes, "shown": len(rows)}


def packed(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _facts(data: Dataset, answers: Mapping[str, pd.DataFrame], rows: np.ndarray) -> dict[str, list[Any]]:
    """What the panel says under a node's name."""
    facts: dict[str, list[Any]] = {}
    if data.node_types is not None:
        facts["type"] = [data.node_types[row] for row in rows]
    if "communities" in answers:
        community = answers["communities"].set_index("node")["community"]
        facts["community"] = community.reindex(data.graph.ids[rows], fill_value=0).tolist()
    return facts


def _panel_lists(data: Dataset, answers: Mapping[str, pd.DataFrame], rows: np.ndarray) -> Iterator[PanelList]:
    ids = pd.Index(data.graph.ids)
    if data.labels is not None:
        nodes, labels = data.labels.members.nonzero()
        title = "Known value" if data.labels.kind == "numbers" else "Known label"
        yield PanelList({"title": title}, pd.DataFrame({"row": nodes, "item": data.labels.names[labels]}))
    for name, (title, item, figure, form) in PANEL.items():
        if name not in answers:
            continue
        table, of_nodes = answers[name], item in ("neighbour", "target")
        entries = pd.DataFrame({"row": ids.get_indexer(table["node"])})
        table, entries = (part[entries["row"].isin(rows).to_numpy()] for part in (table, entries))
        if of_nodes:
            entries["item"] = ids.get_indexer(table[item])
        else:
            texts: dict[str, Any] = {"label": str, "value": number, "rank": "rank {:,}".format}
            entries["item"] = list(map(texts[item], table[item]))
        if figure:
            entries["figure"] = list(map(form.format, table[figure].tolist()))
        if "reason" in table:
            entries["reason"] = [reason[:MAX_TEXT] for reason in table["reason"].tolist()]
        about = {"title": title, "by": answers[name].attrs["method"], "figure": figure}
        if "at_chance" in table and table["at_chance"].any():
            about["warning"] = "In the tests, these were not clearly better than a guess."
        yield PanelList(about, entries, of_nodes)
    yield from _links(data, rows)


def _links(data: Dataset, rows: np.ndarray) -> Iterator[PanelList]:
    """The heaviest links first, and of equal ones those to the best-connected nodes."""
    graph, degrees = data.graph, data.graph.undirected().degrees()
    ways = {"Links to": graph.adjacency, "Linked from": graph.adjacency.T.tocsr()}
    for title, adjacency in (ways if graph.directed else {"Linked with": graph.adjacency}).items():
        arcs = adjacency[rows].tocoo()
        order = np.lexsort((-degrees[arcs.col], -arcs.data, arcs.row))
        entries = pd.DataFrame(
            {"row": rows[arcs.row[order]], "item": arcs.col[order], "weight": arcs.data[order]}
        )
        entries = entries.groupby("row").head(LIST_LENGTHS[0])
        weights = entries.pop("weight")
        if graph.weighted:
            entries["figure"] = list(map(number, weights.tolist()))
        yield PanelList({"title": title, "figure": "weight" * graph.weighted}, entries, of_nodes=True)


def _by_place(data: Dataset, panel_list: PanelList, place: np.ndarray) -> dict[str, np.ndarray]:
    """Columns in the explorer's order. A listed node is its place, or its name if it is not in the sample."""
    entries = panel_list.entries.assign(place=place[panel_list.entries["row"]])
    entries = entries[entries["place"] >= 0].sort_values("place", kind="stable").drop(columns="row")
    columns = {name: entries[name].to_numpy(object) for name in entries}
    rank = entries.groupby("place").cumcount().to_numpy()
    if panel_list.of_nodes:
        listed = entries["item"].to_numpy(int)
        columns["item"] = place[listed].astype(object)
        for entry in np.flatnonzero(place[listed] < 0):
            row = listed[entry]
            columns["item"][entry] = str((data.names and data.names[row]) or data.graph.ids[row])[:MAX_TEXT]
    else:
        rank = np.where(rank < LIST_LENGTHS[0], -1, rank)  # labels are kept, however short the other lists
    return columns | {"place": entries["place"].to_numpy(), "rank": rank}


def _chunk(lists: list[dict[str, np.ndarray]], start: int, length: int) -> str:
    chunk = []
    for columns in lists:
        kept = np.arange(*np.searchsorted(columns["place"], [start, start + CHUNK]))
        kept = kept[columns["rank"][kept] < length]
        counts = np.bincount(columns["place"][kept] - start, minlength=CHUNK)
        shown = {name: columns[name][kept].tolist() for name in columns if name not in ("place", "rank")}
        chunk.append({"counts": counts.tolist(), **shown})
    return packed(chunk)
