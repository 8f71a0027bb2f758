"""Edge lists, adjacency lists and adjacency matrices in text files."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edges import Edges, check_weights
from nrlflow.graph.readers.layout import (
    find_separator,
    recurs,
    settle_marked_rows,
    split_top,
    words_over_numbers,
)
from nrlflow.graph.readers.numbers import MISSING, is_number, is_word, read_numbers, to_number
from nrlflow.graph.readers.objects import matrix_edges
from nrlflow.graph.readers.options import Columns, ReadOptions
from nrlflow.graph.readers.table import SAMPLE_ROWS, Table, quoted

UNIX_TIMES_FROM = 3e8  # 1979
ENDS = ((headings.SOURCE, headings.TARGET), (headings.USER, headings.ITEM))


def read_edge_table(path: Path, text: bytes, options: ReadOptions) -> Edges:
    comments = options.comments is not False
    table = Table.split(path, text, options.separator or find_separator(path, text, comments), comments)
    table, skipped = settle_marked_rows(table, options.comments)
    if not len(table):
        raise InputError(f"{path} has no rows of data. Check that it is the right file.")
    form = options.format or _find_form(table, options.columns)
    if form == "adjlist":
        edges = _adjacency_list(table[1:] if options.header else table)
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
    if {"source", "target"} <= set(map(headings.plain, cells)):
        return False
    if not cells[0] and cells[1:] == [str(column) for column in range(len(cells) - 1)]:
        return False  # pandas numbers the columns that have no name
    if not any(map(is_word, cells[:2])) or recurs(table, row, 2):
        return True
    below = table[row + 1 : row + SAMPLE_ROWS]
    if words_over_numbers(table, row) or (len(below) and _is_title(table, row)):
        return False
    # user_1,user_2 is a header, unless the rows below look just like it.
    shapes = {re.sub(r"\d+|(?<=[_ ])\w$", "", text) for text in below.texts(below.from_column(0)[1][:2000])}
    if any(re.sub(r"\d+|(?<=[_ ])\w$", "", cell) in shapes for cell in cells[:2] if cell):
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
    return bool(lone or prose or (set_apart and table.widths[row] != below.usual_width()))


def _edge_list(table: Table, options: ReadOptions) -> Edges:
    table.refuse_wide_rows()
    source, target = _end_columns(table, options.columns)
    names, codes = table.distinct(np.concatenate([table.column(source), table.column(target)]))
    ends = codes.reshape(2, -1)
    _check_ids(table, names, ends)
    if not table.header and options.header is None:
        _refuse_possible_header(table, names, ends)
    edges = Edges(str(table.path), names, ends[0], ends[1])
    if table.header:
        edges.headings = table.header[source], table.header[target]
        _refuse_merged_sides(edges, options)
    others = [column for column in range(table.width) if column not in (source, target)]
    weight = _weight_column(table, others, options)
    if weight is not None:
        edges.weights = _weights(table, weight, options)
    roles = {source: "source", target: "target"} | ({} if edges.weights is None else {weight: "weight"})
    read = [f"{table.name(column)}: {roles.get(column, 'not used')}" for column in range(table.width)]
    edges.remarks.append("; ".join(read).replace("c", "C", 1) + ".")
    return edges


def _end_columns(table: Table, columns: Columns) -> tuple[int, int]:
    if table.width < 2:
        raise InputError(
            f"{table.place(0)}: an edge needs two ids, but the line is {quoted(table.row(0))}. "
            "Separate them by a comma, semicolon, tab, bar or space."
        )
    given = {role: getattr(columns, role) for role in ("source", "target", "weight")}
    at = {role: table.locate(name, role) for role, name in given.items() if name not in (None, False)}
    if len(set(at.values())) < len(at):
        raise InputError(f"{table.path}: the source, target and weight must be different columns.")
    free = [column for column in range(table.width) if column not in at.values()]
    free = [column for column in free if column > 0 or table.cells[table.column(0), 1].any()]
    if table.header:
        free = _likely_ends(table.header, free)
    elif "source" not in at:
        _refuse_unclear_columns(table)
    for role in ("source", "target"):
        if role not in at and not free:
            raise InputError(
                f'{table.path} has no column left for the {role}. Set columns="[source, target]".'
            )
        at[role] = at[role] if role in at else free.pop(0)
    return at["source"], at["target"]


def _likely_ends(header: tuple[str, ...], free: list[int]) -> list[int]:
    """The columns that may hold the ends of edges, likeliest first."""
    timeless = [column for column in free if not headings.means(header[column], headings.TIME)]
    for source_words, target_words in ENDS:
        sources = headings.find(header, source_words, timeless)
        targets = headings.find(header, target_words, timeless)
        if sources and targets and sources[0] != targets[0]:
            return [sources[0], targets[0]]
    if pair := headings.numbered_pair(header, free):
        return list(pair)
    # An empty heading is that of a data frame's row numbers.
    unlikely = headings.WEIGHT | headings.TIME | {"", "index", "unnamed0", "edgeid", "row"}
    likely = [column for column in free if headings.plain(header[column]) not in unlikely]
    if len(likely) > 2 and headings.plain(header[likely[0]]) == "id" and not is_number(header[likely[1]]):
        likely = likely[1:] if headings.means(header[likely[2]], headings.TARGET) else likely
    return likely if len(likely) >= 2 else free


def _refuse_unclear_columns(table: Table) -> None:
    """Without a header, the rows must be alike: two ids, then perhaps a weight and a time."""
    usual = table.usual_width()
    odd = np.flatnonzero((table.widths != usual) & (np.maximum(table.widths, usual) > 2))
    if len(odd) and not (usual == 3 and table.widths[odd[0]] < 3):
        raise InputError(
            f"{table.place(odd[0])} has {table.widths[odd[0]]} cells ({quoted(table.row(odd[0]), 5)}) where most "
            f"lines have {usual}. Give all edges a weight or none, and put quotes around ids that contain a "
            f"{table.separator}. Begin a title with #. For an adjacency list, set format=adjlist."
        )
    if usual > 4:
        raise InputError(
            f"{table.path} has {usual} columns and no header. Say which hold the edges, as in "
            'columns="[1, 2]", or set format=adjlist for an adjacency list.'
        )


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


def _weight_column(table: Table, others: list[int], options: ReadOptions) -> int | None:
    wanted = options.columns.weight
    if wanted is False or (wanted is None and not others):
        return None
    sample = table[:SAMPLE_ROWS]
    texts = {column: sample.texts(sample.column(column)) for column in others}
    for column in others:
        if (
            any(text.startswith("{") for text in texts[column])
            and not table.header
            and not str(wanted).isdecimal()
        ):
            return column
    if wanted is not None:
        return table.locate(wanted, "weight")
    if table.header:
        if exact := [column for column in others if headings.plain(table.header[column]) == "weight"]:
            return exact[0]
        others = [
            c for c in others if table.header[c] and not headings.means(table.header[c], headings.NOT_WEIGHT)
        ]
        others = [c for c in others if headings.plain(table.header[c]) != "unnamed0"]
        named = headings.find(table.header, headings.WEIGHT, others)
        if len(named) == 1:
            return named[0]
        others = named or others
    else:
        others = [column for column in others if column == 2]
    numeric = [column for column in others if _holds_amounts(table, column, texts[column])]
    if len(numeric) > 1:
        raise InputError(
            f"{table.path}: the weight could be {quoted((table.header[column] for column in numeric), 6)}. Choose "
            f'one, as in columns="{{weight: {table.header[numeric[0]]}}}", or set columns="{{weight: false}}".'
        )
    return numeric[0] if numeric else None


def _holds_amounts(table: Table, column: int, texts: list[str]) -> bool:
    """Whether a column with no telling heading holds numbers, other than Unix times."""
    written = [text for text in texts if text.lower() not in MISSING]
    if not written:  # one weight further down makes all these missing ones
        return not table.header and bool(table.cells[table.column(column), 1].any())
    if all(to_number(text, "point") >= UNIX_TIMES_FROM for text in written):
        return False
    return any(map(is_number, written))


def _weights(table: Table, column: int, options: ReadOptions) -> np.ndarray | None:
    cells = table.column(column)
    if (table.data[table.cells[cells[:SAMPLE_ROWS], 0]] == ord("{"))[cells[:SAMPLE_ROWS] > 0].any():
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


def _adjacency_list(table: Table) -> Edges:
    rows, neighbours = table.from_column(1)
    filled = table.cells[neighbours, 1] > 0
    names, codes = table.distinct(np.concatenate([table.column(0), neighbours[filled]]))
    if "" in names:
        _check_ids(table, names, codes[None, : len(table)])
    remark = "Read as an adjacency list: each line is a node, then its neighbours."
    return Edges(str(table.path), names, codes[rows[filled]], codes[len(table) :], remarks=[remark])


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
