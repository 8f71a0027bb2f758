"""Whether a method follows the direction of a graph's edges."""

from typing import Literal

import numpy as np

from nrlflow.graph.graph import Graph
from nrlflow.progress import log
from nrlflow.settings import Settings

Direction = Literal["follow", "ignore"]

MIN_CORE_SHARE = 0.9


class DirectionParams(Settings):
    """Without a `direction`, a method follows it only if walks can travel that way."""

    direction: Direction | None = None


def core_share(graph: Graph) -> float:
    """The share of the linked nodes that are in the largest strongly connected set of their component.

    A walk that starts elsewhere soon ends or is trapped, or can never return to its start.
    """
    from scipy.sparse.csgraph import connected_components

    _, weak = connected_components(graph.adjacency, connection="weak")
    _, strong = connected_components(graph.adjacency, connection="strong")
    sizes = np.bincount(weak)
    cores = np.zeros_like(sizes)
    np.maximum.at(cores, weak, np.bincount(strong)[strong])
    linked = sizes[sizes > 1].sum()
    return float(cores[cores > 1].sum() / linked) if linked else 1.0


def follows_direction(graph: Graph) -> bool:
    """The choice that a method makes when `direction` is not set."""
    return graph.directed and core_share(graph) >= MIN_CORE_SHARE


def direction_note(graph: Graph) -> str:
    """That choice and its reason in words, or "" for an undirected graph."""
    if not graph.directed:
        return ""
    share = core_share(graph)
    reason = f"walks along the edges can go back and forth among {int(100 * share)}% of the linked nodes"
    if share >= MIN_CORE_SHARE:
        return f"Methods follow the direction of the edges, as {reason}. direction: ignore overrides this."
    return (
        f"Methods ignore the direction of the edges, as {reason}, and {MIN_CORE_SHARE:.0%} are needed. "
        "direction: follow overrides this."
    )


def with_direction(graph: Graph, direction: Direction | None) -> Graph:
    """The graph that a method with this parameter trains on."""
    if not graph.directed:
        return graph
    log.info("%s", f"direction: {direction}, as set" if direction else direction_note(graph))
    follows = direction == "follow" if direction else follows_direction(graph)
    return graph if follows else graph.undirected()
