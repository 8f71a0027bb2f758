"""Reading vectors that were made elsewhere."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph
from nrlflow.graph.readers.features import finite_columns, read_features
from nrlflow.graph.readers.join import match
from nrlflow.graph.readers.node_files import Entries
from nrlflow.graph.readers.numbers import is_number
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import Table, read_text, suffix
from nrlflow.progress import log


def read_vectors(path: str | Path, graph: Graph | None = None) -> Embedding:
    """Read ready-made vectors: npz with `ids` and `vectors`, a table of ids and numbers, or word2vec text.

    Given a graph, return them in the order of its nodes, with zeros for a node that the file lacks.
    """
    known = set(graph.ids.tolist()) if graph else set()
    entries = _word2vec(Path(path), known) or read_features(path, known, ReadOptions())
    if known.isdisjoint(entries.ids) and all(map(is_number, entries.ids)) and "." in "".join(entries.ids):
        raise InputError(f"{path} has numbers but no ids. Begin each line with the id of its node.")
    name, count = Counter(entries.ids).most_common(1)[0]
    if count > 1:
        raise InputError(f"{path} has {count} vectors for the id {name!r}. Begin each line with its own id.")
    vectors = entries.values.toarray() if sparse.issparse(entries.values) else entries.values
    if graph is None:
        return Embedding(np.array(entries.ids), vectors)
    rows, matches = match(entries, graph)
    log.info("%s: %s", path, matches)
    ordered = np.zeros((graph.n_nodes, vectors.shape[1]), np.float32)
    ordered[rows[rows >= 0]] = vectors[rows >= 0]
    return Embedding(graph.ids, ordered)


def _word2vec(path: Path, known: set[str]) -> Entries | None:
    """The entries of a file that opens with word2vec's line of sizes. It knows no quotes or comments."""
    if suffix(path) in (".npz", ".mat"):
        return None
    text = read_text(path, "utf-8")
    if not (sizes := re.match(rb"\s*(\d+) (\d+) *\n", text)):
        return None
    count, dim = int(sizes[1]), int(sizes[2])
    table = Table.split(path, text.replace(b'"', b"%22"), "space", comments=False)[1:]
    if len(table) != count or not count or (table.widths != dim + 1).any():
        raise InputError(
            f"{path}: line 1 announces {count:,} lines of an id and {dim:,} numbers, which do not follow. "
            "Check that the file is whole and that no id contains a space."
        )
    # Another program's 50%25 was never escaped, which the graph's ids show.
    ids = [
        name if name in known and unquote(name) not in known else unquote(name)
        for name in table.texts(table.column(0))
    ]
    return Entries(str(path), ids, finite_columns(table, list(range(1, dim + 1)), "point"))
