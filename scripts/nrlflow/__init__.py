"""Network embedding: read a graph, embed it, enhance the vectors."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nrlflow.api import (
        Embedding,
        Graph,
        InputError,
        embed,
        enhance,
        explain_link,
        extend,
        orbit_counts,
        read_graph,
    )

__all__ = [
    "Embedding",
    "Graph",
    "InputError",
    "embed",
    "enhance",
    "explain_link",
    "extend",
    "orbit_counts",
    "read_graph",
]


def __getattr__(name: str) -> Any:
    # Each of the workflow's jobs imports this package, and should not wait for all of it.
    if name not in __all__:
        raise AttributeError(f"module 'nrlflow' has no attribute {name!r}")
    from nrlflow import api

    return getattr(api, name)
