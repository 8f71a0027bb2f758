"""Network embedding: vectors, predictions and a fair comparison of methods, for any graph.

>>> model = nrlflow.fit("edges.csv", labels="labels.csv")  # then model.predict(), model.recommend(), …
>>> embedding = nrlflow.embed("edges.csv", "node2vec")
>>> scores = nrlflow.compare("edges.csv", labels="labels.csv")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nrlflow.api import embed, enhance, explain_link, extend, fit, orbit_counts
    from nrlflow.embedding import Embedding
    from nrlflow.errors import InputError
    from nrlflow.graph.graph import Graph
    from nrlflow.graph.read import read_graph
    from nrlflow.models.model import Model
    from nrlflow.pipeline.in_process import compare
    from nrlflow.transformer import NodeVectors

__all__ = [
    "Embedding",
    "Graph",
    "InputError",
    "Model",
    "NodeVectors",
    "compare",
    "embed",
    "enhance",
    "explain_link",
    "extend",
    "fit",
    "orbit_counts",
    "read_graph",
]
_MODULES = {
    "Embedding": "embedding",
    "Graph": "graph.graph",
    "InputError": "errors",
    "Model": "models.model",
    "NodeVectors": "transformer",
    "compare": "pipeline.in_process",
    "read_graph": "graph.read",
}


def __getattr__(name: str) -> Any:
    # Each of the workflow's jobs imports this package, and should not wait for all of it.
    if name not in __all__:
        raise AttributeError(f"module 'nrlflow' has no attribute {name!r}")
    return getattr(import_module(f"nrlflow.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return list(__all__)
