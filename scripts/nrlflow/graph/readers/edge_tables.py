"""Edge lists, adjacency lists and adjacency matrices in text files."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edge_columns import end_columns, holds_dictionaries, weight_column
from nrlflow.graph.readers.edges import Edges, check_weights
from nrlflow.graph.readers.layout import (
    find_separator,
    recurs,
    settle_marked_rows,
    split_top,
    words_over_numbers,
)
from nrlflow.graph.readers.numbers import is_number, is_word, read_numbers, to_number
from nrlflow.graph.readers.objects import matrix_edges
from nrlflow.graph.readers.options import Columns, ReadOptions
from nrlflow.graph.readers.table import SAMPLE_ROWS, Table, quoted

_NUMBERING = re.compile(r"\d+|(?<=[_ ])\w$")
# These are a header even where, as in a graph of words, they are also nodes.
SURE_HEADINGS = ({"source", "target"}, {"from", "to"}, {"src", "dst"})


def read_edge_table(path: Path, text: bytes, options: ReadOptions) -> Edges:
    comments = options.comments is not False
    table = Table.split(path, text, options.separator or find_separator(path, text, comments), comments)
    table, skipped = settle_marked_rows(table, options.comments)
    if not len(table):
        raise InputError(f"{path} has no rows of data. Check that it is the right file.")
    form = options.format or _find_form(table, options.columns)
    if form == "adjlist":
        edges = _adjacency_list(table, options.header)
    elif form == "matrix":
        edges = _adjacency_matrix(table, options)
    else:
        table, remarks = split_top(table, text, partial(_is_edge, options.columns), options.header)
        edges = _edge_list(table, options)
        edges.remarks[:0] = remarks
    edges.remarks += skipped
    return edges


def _find_form(table: Table, columns: Columns) -> str:
    if columns.source is not None:
        return "edgelist"
    if re.search(r"adj(acency)?[-_ ]?list|\.adj\b", table.path.name.lower()):
        return "adjlist"
    if _matrix_names(table):
        return "matrix"
    if len(table) >= 4 and (table.widths == len(table)).all() and all(map(is_number, table.row(0))):
        raise InputError(f"{table.path} is a square table of numbers. Set format=matrix or format=edgelist.")
    if table.separator == "space" and np.count_nonzero(np.bincount(table.widths)) >= 3:
        heads = table.hashes(table.column(0))
        if (
            len(np.unique(heads)) == len(heads)
            and np.isin(table.hashes(table.from_column(1)[1]), heads).all()
        ):
            return "adjlist"
    return "edgelist"


def _is_edge(columns: Columns, table: Table, row: int) -> bool:
    """Whether a row at the top is an edge, and not a title or header."""
    cells = table.row(row)
    named = [name for name in (columns.source, columns.target, columns.weight) if isinstance(name, str)]
    if any(is_word(name) and name.casefold() in map(str.casefold, cells) for name in named):
        return False
    if any(pair <= set(map(str.lower, cells)) for pair in SURE_HEADINGS):
        return False
    if not cells[0] and cells[1:] == [str(column) for column in range(len(cells) - 1)]:
        return False  # pandas numbers the columns that have no name
    if not any(map(is_word, cells[:2])) or recurs(table, row, 2):
        return True
    below = table[row + 1 : row + SAMPLE_ROWS]
    if len(below) and _is_title(table, row):
        return False
    if (
        any(map(is_number, cells))
        and sum(map(headings.is_known, cells)) < 2
        and len(cells) == below.usual_width()
    ):
        return True
    if words_over_numbers(table, row):
        return False
    # user_1,user_2 is a header, unless the rows below look just like it.
    others = set(below.texts(below.from_column(0)[1][:2000])).difference(cells)
    shapes = {_NUMBERING.sub("", text) for text in others}
    if any(_NUMBERING.sub("", cell) in shapes for cell in cells[:2] if cell):
        return True
    known = sum(headings.means(cell, headings.ANY) for cell in cells)
    return not (known >= 2 or cells[:2] == ["u", "v"] or headings.numbered_pair(cells, range(len(cells))))


def _is_title(table: Table, row: int) -> bool:
    below = table[row + 1 :]
    lone = sum(map(bool, table.row(row))) == 1 < below.usual_width()
    if table.separator != "space":
        return lone
    gaps = np.diff(table.lines[row : row + 4])
    set_apart = len(gaps) > 1 and gaps[0] > 1 and (gaps[1:] == 1).all() and not is_number(table.row(row)[-1])
    prose = table.widths[row] > below.usual_width() and is_word(table.row(row)[-1])
    return bool(lone or prose or set_apart)


def _edge_list(table: Table, options: ReadOptions) -> Edges:
    table.refuse_wide_rows()
    source, target = end_columns(table, options.columns)
    names, codes = table.distinct(np.concatenate([table.column(source), table.column(target)]))
    ends = codes.reshape(2, -1)
    if table.header and {table.header[source], table.header[target]} <= set(names):
        copies = np.equal([names.index(table.header[column]) for column in (source, target)], ends.T).all(
            axis=1
        )
        # Files that were joined end to end repeat their header. Were it an edge, its ends would have others.
        if (
            copies.any()
            and not copies.all()
            and not np.isin(ends[:, ~copies], ends[:, copies.argmax()]).any()
        ):
            edges = _edge_list(table[~copies], options)
            edges.remarks.append(
                f"Skipped the header where it is repeated, as at line {table.lines[copies.argmax()]}."
            )
            return edges
    _check_ids(table, names, ends)
    if not table.header and options.header is None:
        _refuse_possible_header(table, names, ends)
    edges = Edges(str(table.path), names, ends[0], ends[1])
    if table.header:
        edges.headings = table.header[source], table.header[target]
        _refuse_merged_sides(edges, options)
    others = [column for column in range(table.width) if column not in (source, target)]
    weight = weight_column(table, others, options.columns.weight)
    if weight is not None:
        edges.weights = _weights(table, weight, options)
    roles = {source: "source", target: "target"} | ({} if edges.weights is None else {weight: "weight"})
    read = [f"{table.name(column)}: {roles.get(column, 'not used')}" for column in range(table.width)]
    edges.remarks.append("; ".join(read).replace("c", "C", 1) + ".")
    return edges


def _check_ids(table: Table, names: list[str], ends: np.ndarray) -> None:
    for code, name in enumerate(names):
        if not name or "\n" in name:
            row = int((ends == code).any(axis=0).argmax())
            problem = (
                "an id runs over several lines. Close its quote" if name else "an id is missing. Fill it in"
            )
            raise InputError(
                f"{table.place(row)}: in {quoted(table.row(row), 4)}, {problem} or remove the line."
            )


def _refuse_possible_header(table: Table, names: list[str], ends: np.ndarray) -> None:
    """Two unknown headings above text ids look like an edge, but like none of the others."""
    counts = np.bincount(ends.ravel())
    first = [names[code] for code in ends[:, 0]]
    if len(table) < 10 or counts[ends[:, 0]].max() > 1 or any(re.search(r"\d", name) for name in first):
        return
    if (
        not any(map(is_number, table.row(0)))
        and np.sum(counts[ends].max(axis=0) == 1) <= 1 + len(table) // 100
    ):
        raise InputError(
            f"{table.place(0)}: {quoted(first)} occur nowhere else, so this may be a header or an edge. "
            "Set header=true or header=false."
        )


def _refuse_merged_sides(edges: Edges, options: ReadOptions) -> None:
    users, items = edges.headings
    if options.bipartite is not None or headings.means(users, headings.ITEM):
        return
    two_kinds = headings.means(users, headings.USER) and headings.means(items, headings.ITEM)
    if two_kinds and len(shared := np.intersect1d(edges.sources, edges.targets)):
        raise InputError(
            f"{edges.origin}: {len(shared):,} ids, such as {quoted([edges.names[shared[0]]])}, occur both as "
            f"{users} and as {items}. Set bipartite=true to keep them apart, or bipartite=false if they are "
            "the same nodes."
        )


def _weights(table: Table, column: int, options: ReadOptions) -> np.ndarray | None:
    cells = table.column(column)
    if holds_dictionaries(table, column):
        return _dictionary_weights(table, cells, options.columns.weight)
    weights = read_numbers(table, cells[:, None], options.decimal)[:, 0]

    def describe(row: int) -> tuple[str, str]:
        hint = "" if table.header or cells[row] else " (for an adjacency list, set format=adjlist)"
        return table.place(row) + hint, table.texts(cells[row : row + 1])[0]

    check_weights(weights, describe)
    return weights


def _dictionary_weights(table: Table, cells: np.ndarray, wanted: object) -> np.ndarray | None:
    """The weights in networkx's `{'weight': 2}`, also where it wrote `np.float64(2.0)`."""
    key = wanted if isinstance(wanted, str) and not wanted.isdecimal() else "weight"
    pattern = re.compile(rf"""['"]{re.escape(key)}['"]\s*:\s*(?:np\.\w+\()?['"]?([^,}})'"]*)""")
    texts, codes = table.distinct(cells)
    written = [found[1] if (found := pattern.search(text)) else "" for text in texts]
    if not any(written) and wanted is None:
        return None
    try:
        values = np.array(written, dtype=np.float64)
    except ValueError:
        values = np.array([to_number(text, "point") for text in written])
    check_weights(values[codes], lambda row: (table.place(row), written[codes[row]]))
    return values[codes]


def _adjacency_list(table: Table, header: bool | None) -> Edges:
    remarks = ["Read as an adjacency list: each line is a node, then its neighbours."]
    if header is None and words_over_numbers(table, 0):
        header = not np.isin(
            table.hashes(table[1:].from_column(0)[1]), table.hashes(table[:1].from_column(0)[1])
        ).any()
    if header:
        remarks.append(f"Skipped line {table.lines[0]} as a title: {quoted(table.row(0))}.")
        table = table[1:]
    rows, neighbours = table.from_column(1)
    filled = table.cells[neighbours, 1] > 0
    names, codes = table.distinct(np.concatenate([table.column(0), neighbours[filled]]))
    if "" in names:
        _check_ids(table, names, codes[None, : len(table)])
    return Edges(str(table.path), names, codes[rows[filled]], codes[len(table) :], remarks=remarks)


def _matrix_names(table: Table) -> list[str]:
    """The ids of a table whose first row repeats its first column."""
    if len(table) < 3 or table.widths[0] < len(table) - 1 or (table.widths[1:] != len(table)).any():
        return []
    names = table.texts(table.column(0)[1:])
    distinct = len(set(names)) == len(names) and (len(names) > 3 or not is_number(table.row(0)[0]))
    return (
        names
        if distinct and table.row(0)[-len(names) :] == names and all(map(is_number, table.row(1)[1:]))
        else []
    )


def _adjacency_matrix(table: Table, options: ReadOptions) -> Edges:
    names = _matrix_names(table)
    skip = int(bool(names))
    table = table[skip:]
    if (table.widths != len(table) + skip).any():
        raise InputError(
            f"{table.path} is not a square matrix. Give each node a row and a column in the same order, "
            "with 0 where there is no edge."
        )
    n = len(table)
    cells = table.from_column(skip)[1]
    values = read_numbers(table, cells.reshape(n, n), options.decimal)
    check_weights(values.ravel(), lambda at: (table.place(at // n), table.texts(cells[at : at + 1])[0]))
    edges = matrix_edges(values, str(table.path), options)
    if names:
        edges.names = names * (len(edges.names) // n)
        edges.remarks = ["Read as an adjacency matrix, with the ids in its first row and column."]
    return edges
