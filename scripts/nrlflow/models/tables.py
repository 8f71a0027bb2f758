"""A model's answers as tables of ids. Links and neighbours say in `attrs["note"]` whom they cover."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import rows_of
from nrlflow.models import links, ranking
from nrlflow.models.learners import Reason
from nrlflow.models.ranking import Barred, Ranker
from nrlflow.split.negatives import oriented

if TYPE_CHECKING:
    import pandas as pd

MAX_SCORES = 5e9  # enough for every node of a graph of 70,000
MAX_PER_NODE = 1000
NAME_COLUMNS = {"node": "name", "target": "target_name", "neighbour": "neighbour_name"}


def named(data: Dataset, **columns: Any) -> "pd.DataFrame":
    """A table in which the rows in `node`, `target` and `neighbour` become ids, each with its name."""
    import pandas as pd

    ids, table = data.graph.ids.astype(object), {}
    names = None if data.names is None else np.array(data.names, object)
    for heading, values in columns.items():
        table[heading] = ids[values] if heading in NAME_COLUMNS else values
        if heading in NAME_COLUMNS and names is not None:
            table[NAME_COLUMNS[heading]] = names[values]
    return pd.DataFrame(table)


def in_words(data: Dataset, reasons: Iterable[Reason]) -> list[str]:
    shown = data.graph.ids.tolist()
    shown = (
        shown if data.names is None else [name or id_ for name, id_ in zip(data.names, shown, strict=True)]
    )
    return [
        f"{kind}: {'; '.join(shown[row] for row in rows)}" if len(rows) else kind for kind, rows in reasons
    ]


def pair_rows(graph: Graph, pairs: Any) -> np.ndarray:
    """Pairs of ids as pairs of rows. An undirected pair is put in the order that models were tuned on."""
    listed = list(pairs.itertuples(index=False)) if hasattr(pairs, "itertuples") else list(pairs)
    if any(isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in listed):
        raise InputError("Give the pairs as [(u, v), …], or as a table of two columns.")
    sides = (None, None) if graph.sides is None else (False, True)
    ends = [rows_of(graph, [pair[end] for pair in listed], sides[end]) for end in (0, 1)]
    rows = oriented(np.column_stack(ends), graph)
    if graph.sides is not None and len(same := rows[graph.sides[rows[:, 0]] == graph.sides[rows[:, 1]]]):
        raise InputError(f"{' and '.join(graph.ids[same[0]])} are on the same side, and so cannot be linked.")
    return rows


def new_links(
    data: Dataset,
    ranker: Ranker,
    nodes: Any,
    k: int,
    explain: Callable[[np.ndarray], list[Reason]] | None = None,
    keep_zeros: bool = False,
) -> "pd.DataFrame":
    graph = data.graph
    askers = np.ones(graph.n_nodes, bool) if graph.sides is None else ~graph.sides
    rows, note = _choose_rows(graph, askers, nodes, ranking.nodes_within(MAX_SCORES, graph))
    found = _best(ranker, rows, ranking.link_targets(graph), Barred.of(data), k)
    sources, ranks, targets, scores = found if keep_zeros else (part[found[-1] != 0] for part in found)
    table = named(data, node=sources, rank=ranks, target=targets, score=scores)
    if explain:
        table["reason"] = in_words(data, explain(np.column_stack([sources, targets])) if len(table) else [])
    table.attrs["note"] = note
    return table


def neighbours(data: Dataset, embedding: Embedding, nodes: Any, k: int) -> "pd.DataFrame":
    graph = data.graph
    everyone = np.ones(graph.n_nodes, bool)
    rows, note = _choose_rows(graph, everyone, nodes, int(MAX_SCORES / graph.n_nodes))
    has_direction = embedding.vectors.any(axis=1)
    itself = sparse.eye_array(graph.n_nodes, format="csr")
    parts = []
    for side in [everyone] if graph.sides is None else [~graph.sides, graph.sides]:
        targets = np.flatnonzero(side & has_direction)
        ranker = links.similarity(embedding.vectors, targets, "cosine").rows
        parts.append(_best(ranker, rows[np.isin(rows, targets)], targets, Barred(itself[:, targets]), k))
    sources, ranks, found, cosines = map(np.concatenate, zip(*parts, strict=True))
    table = named(data, node=sources, rank=ranks, neighbour=found, cosine=cosines)
    table.attrs["note"] = note
    return table


def _choose_rows(graph: Graph, allowed: np.ndarray, nodes: Any, limit: int) -> tuple[np.ndarray, str]:
    if nodes is not None:
        rows = rows_of(graph, nodes, None if allowed.all() else False)
        if len(wrong := rows[~allowed[rows]]):
            raise InputError(f"{str(graph.ids[wrong[0]])!r} is a target, and links are suggested to sources.")
        return rows, f"For the {len(rows):,} nodes asked for."
    rows = np.flatnonzero(allowed)
    if len(rows) <= limit:
        return rows, f"For all {len(rows):,} {'nodes' if allowed.all() else 'nodes of the first side'}."
    busiest = np.sort(rows[np.argsort(-graph.degrees()[rows], kind="stable")[:limit]])
    return busiest, f"For the {limit:,} of {len(rows):,} nodes with most links; name others with nodes=."


def _best(ranker: Ranker, rows: np.ndarray, targets: np.ndarray, barred: Barred, k: int) -> list[np.ndarray]:
    """The node, rank, target and score of each of the k best of each row."""
    if not 1 <= k <= MAX_PER_NODE:
        raise InputError(f"k must be from 1 to {MAX_PER_NODE:,}, not {k}.")
    blocks = ranking.rank(ranker, rows, barred, k, lambda nodes, scores, best: best) if len(rows) else []
    columns = np.vstack([np.zeros((0, k), int), *(best.columns for best in blocks)])
    scores = np.vstack([np.zeros((0, k), np.float32), *(best.scores for best in blocks)])
    listed, places = np.nonzero(scores > -np.inf)
    return [rows[listed], places + 1, targets[columns[listed, places]], scores[listed, places]]
