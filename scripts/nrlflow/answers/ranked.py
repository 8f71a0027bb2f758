"""For each node, its likeliest new links and its nearest neighbours.

Each table says in `attrs["note"]` which nodes it covers.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, nearest
from nrlflow.evaluate import ranking
from nrlflow.evaluate.pair_scorers import ScorePairs
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph

if TYPE_CHECKING:
    import pandas as pd

# Enough for every node of a graph of 70,000.
MOST_SCORES = 5e9
MOST_PER_NODE = 1000
SCORERS = ("cosine", "dot", "distance", "model")


def new_links(
    data: Dataset,
    subject: Embedding | ranking.Ranker | str,
    scorer: str = "cosine",
    k: int = 10,
    nodes: Sequence[str] | None = None,
    seed: int = 0,
    score_pairs: ScorePairs | None = None,
) -> "pd.DataFrame":
    """The k best-scoring links that each node lacks, by an embedding, a ranker or the control of that name.

    `recommendation.choose_scorer` names the scorer that the task used. In a bipartite graph the
    first side gets links to the second.
    """
    graph = data.graph
    name, valid = (subject, list(ranking.CONTROLS)) if isinstance(subject, str) else (scorer, list(SCORERS))
    if name not in valid:
        raise InputError(f"links cannot be ranked by {name!r}; {nearest(name, valid)}")
    if isinstance(subject, str):
        ranker = ranking.CONTROLS[subject](data, seed)
    elif isinstance(subject, Embedding):
        check_ids(subject, graph)
        ranker = ranking.by_embedding(data, subject, scorer, score_pairs)
    else:
        ranker = subject
    askers = np.ones(graph.n_nodes, bool) if graph.sides is None else ~graph.sides
    rows, note = _choose_rows(graph, askers, nodes, ranking.nodes_within(MOST_SCORES, graph))
    table = _table(graph, ranker, rows, ranking.link_targets(graph), ranking.known_links(graph), k)
    if name != "distance":
        table = table[table["score"] != 0].reset_index(drop=True)  # no path, no shared word or no vector
    table.attrs["note"] = note
    return table


def nearest_neighbours(
    graph: Graph, embedding: Embedding, k: int = 10, nodes: Sequence[str] | None = None
) -> "pd.DataFrame":
    """The k nodes most like each node by cosine, linked or not; in a bipartite graph, on its own side."""
    import pandas as pd

    check_ids(embedding, graph)
    everyone = np.ones(graph.n_nodes, bool)
    rows, note = _choose_rows(graph, everyone, nodes, int(MOST_SCORES / graph.n_nodes))
    has_direction = embedding.vectors.any(axis=1)
    itself = sparse.eye_array(graph.n_nodes, format="csr")
    tables = []
    for side in [everyone] if graph.sides is None else [~graph.sides, graph.sides]:
        targets = np.flatnonzero(side & has_direction)
        ranker = ranking.by_similarity(embedding.vectors, targets, "cosine")
        tables.append(_table(graph, ranker, rows[np.isin(rows, targets)], targets, itself[:, targets], k))
    table = pd.concat(tables, ignore_index=True).rename(columns={"target": "neighbour", "score": "cosine"})
    table.attrs["note"] = note
    return table


def check_ids(embedding: Embedding, graph: Graph) -> None:
    if not np.array_equal(embedding.ids, graph.ids):
        raise InputError(
            "The embedding's ids are not the graph's, in its order. Use read_vectors(path, graph)."
        )


def _choose_rows(
    graph: Graph, allowed: np.ndarray, nodes: Sequence[str] | None, most: int
) -> tuple[np.ndarray, str]:
    rows = np.flatnonzero(allowed)
    if nodes is not None:
        row_of = dict(zip(graph.ids[rows].tolist(), rows.tolist(), strict=True))
        asked = [nodes] if isinstance(nodes, str) else list(map(str, nodes))
        if unknown := [name for name in asked if name not in row_of]:
            where = "the graph" if allowed.all() else "the graph's first side"
            raise InputError(
                f"{unknown[0]!r} is not a node of {where}, whose ids are like {next(iter(row_of))!r}."
            )
        return np.array(
            [row_of[name] for name in asked], dtype=int
        ), f"For the {len(asked):,} nodes asked for."
    if len(rows) <= most:
        return rows, f"For all {len(rows):,} {'nodes' if allowed.all() else 'nodes of the first side'}."
    busiest = rows[np.argsort(-graph.degrees()[rows], kind="stable")[:most]]
    return np.sort(
        busiest
    ), f"For the {most:,} of {len(rows):,} nodes with most links; name others with nodes=."


def _table(
    graph: Graph,
    ranker: ranking.Ranker,
    rows: np.ndarray,
    targets: np.ndarray,
    barred: sparse.csr_array,
    k: int,
) -> "pd.DataFrame":
    import pandas as pd

    if not 1 <= k <= MOST_PER_NODE:
        raise InputError(f"k must be from 1 to {MOST_PER_NODE:,}, not {k}.")
    blocks = ranking.rank(ranker, rows, barred, k, lambda nodes, scores, best: best) if len(rows) else []
    columns = np.vstack([np.zeros((0, k), int), *(best.columns for best in blocks)])
    scores = np.vstack([np.zeros((0, k), np.float32), *(best.scores for best in blocks)])
    listed, places = np.nonzero(scores > -np.inf)
    sources, found, alone = rows[listed], targets[columns[listed, places]], isolated(graph)
    ids = graph.ids.astype(object)
    return pd.DataFrame(
        {
            "node": ids[sources],
            "rank": places + 1,
            "target": ids[found],
            "score": scores[listed, places],
            "untrained": alone[sources] | alone[found],
        }
    )
