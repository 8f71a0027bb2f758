"""A model's answers as tables of ids. Links and neighbours say in `attrs["note"]` whom they cover,
and in `attrs["recall"]` how much an approximate search found.
"""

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
from nrlflow.models.search import Searches, best_links
from nrlflow.split.negatives import oriented

if TYPE_CHECKING:
    import pandas as pd

MAX_SCORES = 5e9  # of an exact ranking; enough for every node of a graph of 70,000
MAX_PER_NODE = 1000
REASONS_AT_ONCE = 1 << 19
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
    searches: Searches | None,
    nodes: Any,
    k: int,
    explain: Callable[[np.ndarray], list[Reason]] | None = None,
    keep_zeros: bool = False,
) -> "pd.DataFrame":
    graph, limit = data.graph, ranking.nodes_within(MAX_SCORES, data.graph)
    askers = np.ones(graph.n_nodes, bool) if graph.sides is None else ~graph.sides
    rows, note = _choose_rows(graph, askers, nodes, graph.n_nodes if searches else limit)
    searches = searches if len(rows) > limit else None
    found, recall = _best(ranker, searches, rows, ranking.link_targets(graph), Barred.of(data), k)
    sources, ranks, targets, scores = found if keep_zeros else (part[found[-1] != 0] for part in found)
    table = named(data, node=sources, rank=ranks, target=targets, score=scores)
    if explain:
        pairs = np.column_stack([sources, targets])
        # In pieces, as the reasons of a large graph would take gigabytes as Python objects.
        pieces = np.split(pairs, range(REASONS_AT_ONCE, len(pairs), REASONS_AT_ONCE)) if len(pairs) else []
        table["reason"] = [text for piece in pieces for text in in_words(data, explain(piece))]
    return _noted(table, note, recall)


def neighbours(data: Dataset, embedding: Embedding, nodes: Any, k: int) -> "pd.DataFrame":
    graph = data.graph
    everyone = np.ones(graph.n_nodes, bool)
    rows, note = _choose_rows(graph, everyone, nodes, graph.n_nodes)
    has_direction = embedding.vectors.any(axis=1)
    itself = sparse.eye_array(graph.n_nodes, format="csr")
    parts, recalls = [], []
    for side in [everyone] if graph.sides is None else [~graph.sides, graph.sides]:
        targets = np.flatnonzero(side & has_direction)
        cosine, asked = links.similarity(embedding.vectors, targets, "cosine"), rows[np.isin(rows, targets)]
        searches = cosine.searches if len(asked) * len(targets) > MAX_SCORES else None
        found, recall = _best(cosine.rows, searches, asked, targets, Barred(itself[:, targets]), k)
        parts.append(found)
        recalls += [] if recall is None else [recall]
    sources, ranks, nearest, cosines = map(np.concatenate, zip(*parts, strict=True))
    table = named(data, node=sources, rank=ranks, neighbour=nearest, cosine=cosines)
    return _noted(table, note, min(recalls, default=None))


def _noted(table: "pd.DataFrame", note: str, recall: float | None) -> "pd.DataFrame":
    if recall is not None:
        note += f" The search is approximate: on a sample of nodes it found {recall:.1%} of the exact lists."
    table.attrs |= {"note": note, "recall": recall}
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


def _best(
    ranker: Ranker, searches: Searches | None, rows: np.ndarray, targets: np.ndarray, barred: Barred, k: int
) -> tuple[list[np.ndarray], float | None]:
    """The node, rank, target and score of each of the k best of each row, and the recall of a search."""
    if not 1 <= k <= MAX_PER_NODE:
        raise InputError(f"k must be from 1 to {MAX_PER_NODE:,}, not {k}.")
    if searches:
        (columns, scores), recall = best_links(ranker, searches, rows, barred, k)
    else:
        (columns, scores), recall = ranking.best_exactly(ranker, rows, barred, k), None
    listed, places = np.nonzero(scores > -np.inf)
    return [rows[listed], places + 1, targets[columns[listed, places]], scores[listed, places]], recall
