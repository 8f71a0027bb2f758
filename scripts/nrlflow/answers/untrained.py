"""Marking the answers about nodes of which the edges say nothing."""

from typing import TYPE_CHECKING

from nrlflow.graph.audit import isolated
from nrlflow.graph.graph import Graph

if TYPE_CHECKING:
    import pandas as pd


def marked(graph: Graph, table: "pd.DataFrame") -> "pd.DataFrame":
    """Add the column `untrained`, which is true in the rows that involve a node without edges."""
    ids = table[table.columns.intersection(["node", "target", "neighbour"])]
    table["untrained"] = ids.isin(graph.ids[isolated(graph)].tolist()).any(axis=1)
    return table
