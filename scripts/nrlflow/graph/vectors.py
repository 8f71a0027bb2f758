"""Reading vectors that were made elsewhere."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.assemble import open_nodes
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.graph.lookup import row_index
from nrlflow.graph.readers.features import finite_numbers, read_features
from nrlflow.graph.readers.layout import FRAME_READERS, split_text
from nrlflow.graph.readers.node_tables import NodeTable, join
from nrlflow.graph.readers.numbers import is_number
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import read_text, suffix
from nrlflow.progress import log


def read_vectors(path: str | Path, graph: Graph | None = None) -> Embedding:
    """Read ready-made vectors: npz with `ids` and `vectors`, a table of ids and numbers, or word2vec text.

    Given a graph, return them in the order of its nodes, with zeros for a node that the file lacks.
    """
    known, data = (row_index(graph), Dataset(graph)) if graph else ({}, None)
    nodes = _word2vec(Path(path), known) or open_nodes(path, "features", data, ReadOptions())
    vectors = read_features(nodes, [], ReadOptions(), categories=False).toarray()
    if known.keys().isdisjoint(nodes.ids) and all(map(is_number, nodes.ids)) and "." in "".join(nodes.ids):
        raise InputError(f"{path} has numbers but no ids. Begin each line with the id of its node.")
    name, count = Counter(nodes.ids).most_common(1)[0]
    if count > 1:
        raise InputError(f"{path} has {count} vectors for the id {name!r}. Begin each line with its own id.")
    if data is None:
        return Embedding(np.array(nodes.ids, object), vectors)
    log.info("%s: %s", path, join(nodes, data))
    ordered = np.zeros((data.graph.n_nodes, vectors.shape[1]), np.float32)
    ordered[nodes.rows[nodes.rows >= 0]] = vectors[nodes.rows >= 0]
    return Embedding(data.graph.ids, ordered)


def _word2vec(path: Path, known: dict[str, int]) -> NodeTable | None:
    """The rows of a file that opens with word2vec's line of sizes. It knows no quotes or comments."""
    if suffix(path) in (".npz", ".mat", ".xlsx", ".json", *FRAME_READERS):
        return None
    text = read_text(path, "utf-8")
    if not (sizes := re.match(rb"\s*(\d+) (\d+) *\n", text)):
        return None
    count, dim = int(sizes[1]), int(sizes[2])
    table = split_text(str(path), text.replace(b'"', b"%22"), "space", comments=False)[1:]
    if len(table) != count or not count or (table.widths != dim + 1).any():
        raise InputError(
            f"{path}: line 1 announces {count:,} lines of an id and {dim:,} numbers, which do not follow. "
            "Check that the file is whole and that no id contains a space."
        )
    nodes = NodeTable(table, matrix=finite_numbers(table, list(range(1, dim + 1)), "point"))
    # Another program's 50%25 was never escaped, which the graph's ids show.
    nodes.ids = [
        name if name in known and unquote(name) not in known else unquote(name) for name in nodes.ids
    ]
    return nodes
