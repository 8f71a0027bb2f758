"""Network embedding: read a graph, embed it, enhance the vectors."""

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph

__all__ = ["Embedding", "Graph", "InputError"]
