"""Tables that say something about each id, and the nodes that their rows belong to."""

import json
import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NoReturn
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.lookup import SIDES, own_ids, row_index
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.header import is_entry, take_header
from nrlflow.graph.readers.layout import frame_table, open_table, split_text
from nrlflow.graph.readers.numbers import is_word
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import quoted, read_text, reading, suffix
from nrlflow.graph.readers.table import Table

MIN_SHARE_MATCHED = 0.1


@dataclass(eq=False)
class NodeTable:
    """A table whose column `key` holds `ids`. Once joined, `rows` has the node of each, or -1.

    Features may come as a `matrix`, with a row for each id, in place of the other columns.
    """

    table: Table
    key: int = 0
    matrix: Any = None
    ids: list[str] = field(init=False)
    rows: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.ids = self.table.text(self.key).to_pylist()
        missing = np.array([not name and self.table.unit != "node" for name in self.ids])
        self.table.refuse(missing, "the id is missing. Fill it in or remove the line.")

    def others(self) -> list[int]:
        """The columns beside the ids, but for a data frame's row numbers."""
        numbered = bool(self.table.header) and headings.plain(self.table.header[0]) in headings.ROW_NUMBERS
        return [column for column in range(numbered, self.table.width) if column != self.key]

    def asked(self, options: ReadOptions, role: str) -> list[int]:
        """The columns that the user gave for a role. A mapping has none to choose from."""
        names = [] if self.table.unit == "entry" else options.columns.given(role)
        return [self.table.locate(name, role) for name in names]


def matrix_table(origin: str, ids: Sequence[str], matrix: Any) -> NodeTable:
    matrix = matrix if sparse.issparse(matrix) or np.ndim(matrix) != 1 else np.asarray(matrix)[:, None]
    if np.ndim(matrix) != 2 or matrix.shape[0] != len(ids) or matrix.dtype.kind not in "biuf":
        raise InputError(f"{origin} needs a row of numbers for each of {len(ids):,} ids, not {matrix.shape}.")
    return NodeTable(Table.of(origin, [("id", ids)], "entry"), matrix=matrix)


def read_node_table(source: Any, kind: str, known: set[str], options: ReadOptions) -> NodeTable:
    """From a path to a table or to JSON, a DataFrame, a Series, a mapping or a list of ids."""
    origin = f"the {kind}"
    if isinstance(source, str | os.PathLike):
        origin, source = str(source), _open(Path(source), kind, options.encoding)
    if isinstance(source, Collection) and not len(source):
        raise InputError(f"{origin} has no rows of data. Fill it, or leave it out.")
    is_framed = isinstance(source, pd.Series | pd.DataFrame)
    if "labels" in kind and is_framed and _lists_ids(frame := pd.DataFrame(source), known):
        source = frame.iloc[:, 0].tolist()
    if isinstance(source, Mapping | pd.Series):
        keys, values = zip(*source.items(), strict=True)
        heading = str(getattr(getattr(source, "index", None), "name", None) or "id")
        columns = [(heading, list(map(str, keys))), (getattr(source, "name", None) or kind, values)]
        return NodeTable(Table.of(origin, columns, "entry"))
    if isinstance(source, bytes):
        comments = (
            all(name[:1] not in "#%" for name in known) if options.comments is None else options.comments
        )
        table = split_text(origin, source, None, comments, known)
        hits = _hits(table[:500], known)
        key = 0 if hits[0] else int(np.argmax(hits))
        table = take_header(table, partial(is_entry, table, options.columns, known, key))
    elif isinstance(source, pd.DataFrame):
        table = frame_table(source, origin, with_index=True)
    elif "labels" in kind and isinstance(source, Collection) and np.ndim(list(source)[:1]) == 1:
        table = Table.of(origin, [("id", list(source))])
    else:
        raise InputError(
            f"{kind} must be a path, DataFrame, Series or mapping, not a {type(source).__name__}."
        )
    key = _id_column(table, known, options)
    table.remarks.append(f"The ids are in {table.name(key)}.")
    return NodeTable(table, key)


def _open(path: Path, kind: str, encoding: str) -> Any:
    if suffix(path) != ".json":
        return open_table(path, (kind, "nodes"), encoding)
    with reading(path, "JSON"):
        content = json.loads(read_text(path, encoding, by_lines=False))
    if not isinstance(content, dict):
        raise InputError(f'{path} must be one JSON object with the ids as keys: {{"id": ..., ...}}.')
    return content


def _lists_ids(frame: pd.DataFrame, known: set[str]) -> bool:
    """Whether a frame is one column of ids, beside an index that only numbers the rows."""
    if frame.shape[1] > 1 or frame.index.dtype.kind != "i" or frame.index.name:
        return False
    heading, hits = str(frame.columns[0]), len(known.intersection(map(str, frame.iloc[:, 0])))
    is_long = max(10, 0.9 * len(frame)) <= hits < 0.9 * len(known)
    says_so = headings.plain(heading) in headings.ID or (
        is_long and not headings.means(heading, headings.LABEL)
    )
    return hits > 0 and (says_so or known.isdisjoint(map(str, frame.index)))


def _hits(table: Table, known: set[str]) -> list[int]:
    """How many different ids of the graph each of the first columns holds."""
    return [len(known.intersection(table.distinct(column))) for column in range(min(table.width, 20))]


def _id_column(table: Table, known: set[str], options: ReadOptions) -> int:
    if (wanted := options.columns.id) is not None and (str(wanted).isdecimal() or table.header):
        return table.locate(wanted, "id")
    if not table.header:
        return 0
    sample = table[:: len(table) // 20_000 + 1]
    hits = _hits(sample, known)
    columns = [column for column, count in enumerate(hits) if count >= max(hits) / 10]
    # Row numbers and classes match numeric ids by chance, so a heading counts for more than matches.
    if named := headings.find(table.header, headings.ID | headings.USER | headings.ITEM, columns):
        if all(headings.plain(table.header[column]) == "name" for column in named):
            named = [*headings.find(table.header, {"id", "node"}, columns), *named]
        best = max(named, key=hits.__getitem__)
        if hits[best] >= max(hits) / 2 or headings.words(table.header[best])[-1] in ("id", "node", "nodeid"):
            return best
    columns = [c for c in columns if not headings.means(table.header[c], headings.LABEL)] or columns
    if headings.plain(table.header[0]) in headings.ROW_NUMBERS and table.width > 2 and 1 in columns:
        # An index without a name gives way to a column of ids beside it.
        has_ids = hits[1] >= 0.8 * len(sample.distinct(1)) >= 0.4 * len(sample)
        if has_ids and (hits[0] <= hits[1] or sample.sample(0)[:1] == ["0"]):
            return 1 if is_word(table.header[1]) or hits[1] == len(sample) else 0
    return next((column for column in columns if hits[column] >= max(hits) / 2), columns[0])


def join(nodes: NodeTable, data: Dataset, side: str | None = None) -> str:
    """Find the node of each row, by its id or else by its name. Returns a sentence on the matches."""
    graph, origin, row_of = data.graph, nodes.table.origin, row_index(data.graph)
    ids, given = nodes.ids, set(nodes.ids)
    if graph.sides is not None and given.isdisjoint(row_of) and (found := given.intersection(own_ids(graph))):
        side = side or _side_of(nodes, data, [s for s in SIDES if all(f"{s}:{n}" in row_of for n in found)])
        ids = [f"{side}:{name}" for name in ids]
        nodes.table.remarks.append(f"They are those of the {side} side.")
    if data.names and len(given.intersection(data.names)) > len(row_of.keys() & ids):
        counts = Counter(data.names)
        nodes.table.refuse(
            np.array([counts[n] > 1 for n in ids]), "several nodes have this name. Give the id."
        )
        row_of = row_of | {name: row for row, name in enumerate(data.names)}
        nodes.table.remarks.append("They are the nodes' names.")
    if any(not name.isascii() and name not in row_of for name in ids):  # macOS writes é as two characters
        spelled = {normalize("NFC", name): name for name in row_of}
        ids = [name if name in row_of else spelled.get(normalize("NFC", name), name) for name in ids]
    nodes.rows = np.array([row_of.get(name, -1) for name in ids], dtype=np.int64)
    unknown, absent = sorted(set(ids) - row_of.keys()), np.delete(graph.ids, nodes.rows[nodes.rows >= 0])
    matched = graph.n_nodes - len(absent)
    if matched < max(1, MIN_SHARE_MATCHED * min(matched + len(unknown), graph.n_nodes)):
        raise InputError(
            f"{origin}: only {matched:,} of its {matched + len(unknown):,} ids are in the graph. "
            f"It has {quoted(unknown)}; the graph has {quoted(absent)}. Spell ids alike: 7 is not 7.0 "
            'or 007. Each row needs an id; if that is in another column, name it, as in columns="{id: 2}".'
        )
    is_shifted = len(unknown) == 1 and {*unknown, *absent[:2]} == {"0", str(graph.n_nodes)}
    if is_shifted and all(map(str.isdecimal, ids)):
        raise InputError(
            f"{origin} has the id {unknown[0]} but not {absent[0]}, and the graph the reverse: "
            "one counts from 0 and the other from 1. Number them alike."
        )
    sentence = f"Ids that match a node: {matched:,}."
    sentence += f" Ids that the graph lacks, left out: {len(unknown):,} ({quoted(unknown)})." * bool(unknown)
    return sentence + f" Nodes not listed: {len(absent):,} ({quoted(absent)})." * bool(len(absent))


def _side_of(nodes: NodeTable, data: Dataset, possible: list[str]) -> str:
    """The side whose column of the edges has the same heading, or else the only one that is `possible`."""
    heading, ends = headings.plain(nodes.table.heading(nodes.key)), data.end_headings or ()
    fitting = [side for side, end in zip(SIDES, ends, strict=False) if headings.plain(end) == heading]
    if len(fitting := fitting or possible) != 1:
        raise InputError(
            f"{nodes.table.origin}: its ids could be those of either side of the graph. "
            "Set side=source or side=target, or write them as source:ID and target:ID."
        )
    return fitting[0]


def ask_for_column(table: Table, columns: list[int], role: str) -> NoReturn:
    names = quoted((table.heading(column) or column + 1 for column in columns), 20) or "none is left"
    remedy = f'Choose one with columns="{{{role}: HEADING}}".'
    raise InputError(f"{table.origin}: the {role} could be in any of the columns {names}. {remedy}")
