"""Vectors and tables in the forms that other programs read."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from nrlflow.embedding import Embedding
from nrlflow.files import atomic
from nrlflow.graph import vectors as vector_files
from nrlflow.graph.read import read_graph

if TYPE_CHECKING:
    import pandas as pd

MAX_TEXT_NUMBERS = 2_000_000  # larger vectors take over 50 MB as text, and are written only on request

# The apostrophe is among them so that taking one off always restores the text.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)(\s*[=+\-@]|['\t\r\n])")
_NEEDS_QUOTES = re.compile(r'["\t\r\n]|^[\s#%]|\s$')


def write_table(frame: "pd.DataFrame", path: str | Path) -> None:
    """Write CSV for spreadsheets, with an apostrophe before any text that they would run as a formula."""
    from pandas.api.types import is_numeric_dtype

    def escape(value: Any) -> Any:
        return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value

    safe = frame.rename(columns=escape)
    for position, dtype in enumerate(safe.dtypes):
        if not is_numeric_dtype(dtype):
            codes, values = safe.iloc[:, position].factorize(use_na_sentinel=False)  # ids repeat many times
            safe.isetitem(position, values.map(escape).to_numpy(object)[codes])
    with atomic(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n")


def write_tsv(embedding: Embedding, path: str | Path) -> None:
    """A header, then each id and its vector. Nine digits restore a float32 exactly."""
    dim = embedding.vectors.shape[1]
    numbers = "\t%.9g" * dim + "\n"
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(["id", *(f"d{column + 1}" for column in range(dim))]) + "\n")
        for name, vector in zip(embedding.ids.tolist(), embedding.vectors, strict=True):
            cell = '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name
            file.write(cell + numbers % tuple(vector.tolist()))


def write_word2vec(embedding: Embedding, path: str | Path) -> None:
    """White space and % in ids are percent-encoded, which `urllib.parse.unquote` undoes."""
    from gensim.models import KeyedVectors

    keys = [re.sub(r"[\s%]", lambda found: quote(found[0]), name) for name in embedding.ids.tolist()]
    vectors = KeyedVectors(embedding.vectors.shape[1])
    vectors.add_vectors(keys, embedding.vectors)
    with atomic(path) as scratch:
        vectors.save_word2vec_format(str(scratch))


def read_vectors(path: str | Path, graph: Any = None, **options: Any) -> Embedding:
    """Read ready-made vectors.

    Args:
        path: npz with `ids` and `vectors`, a table of ids and numbers, or word2vec text.
        graph: anything that `read_graph` takes, with its `options`.

    Returns:
        The file's vectors. Given a graph, those of its nodes in their order, with zeros where the
        file has none.

    Example:
        >>> read_vectors("vectors.txt", "edges.csv").to_frame()  # doctest: +SKIP
    """
    return vector_files.read_vectors(path, None if graph is None else read_graph(graph, **options))
