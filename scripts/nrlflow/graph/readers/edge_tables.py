"""Tables of edges: edge lists, adjacency lists, matrices, SIF, DIMACS and Pajek."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edge_columns import headed_ends, read_edge_list
from nrlflow.graph.readers.edges import Edges, check_declared, check_weights
from nrlflow.graph.readers.layout import split_text, take_header, words_over_numbers
from nrlflow.graph.readers.matrices import matrix_edges
from nrlflow.graph.readers.numbers import is_number, is_word, parse_numbers
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import SAMPLE_ROWS, TEXT, Table, encode

_NUMBERING = re.compile(r"\d+|(?<=[_ ])\w$")
# These are a header even where, as in a graph of words, they are also nodes.
SURE_HEADINGS = ({"source", "target"}, {"from", "to"}, {"src", "dst"})


def read_edge_text(path: Path, text: bytes, form: str, options: ReadOptions, with_negatives: bool) -> Edges:
    separator = "space" if form in ("pajek", "dimacs") else options.separator
    separator = separator or (("tab" if b"\t" in text else "space") if form == "sif" else None)
    table = split_text(str(path), text, separator, options.comments)
    if form in ("pajek", "dimacs"):
        return _numbered_nodes(table, options)
    if form == "sif":
        table.refuse(table.widths == 2, "a line of SIF has a source, a type and one or more targets.")
        return _adjacency_list(table, 2)
    guessing = not options.format and options.columns.source is None
    if form == "adjlist" or (guessing and _is_adjacency_list(path, table)):
        cells, below = table.row(0), table[1:]
        titled = (
            words_over_numbers(cells, below)
            and not pc.any(pc.is_in(below.cells.flatten(), pa.array(cells, TEXT))).as_py()
        )
        return _adjacency_list(below if (titled if options.header is None else options.header) else table, 1)
    if (guessing or form == "matrix") and len(table) > 2 and table.width == len(table):
        names, top = table.text(0)[1:].to_pylist(), table.row(0)
        if (
            top[-len(names) :] == names
            and len(set(names)) == len(names)
            and (len(names) > 3 or not is_number(top[0]))
        ):
            return read_edge_table(replace(table[1:], header=("", *names)), options, with_negatives)
        if guessing and len(table) >= 4 and all(map(is_number, top)) and (table.widths == len(table)).all():
            raise InputError(f"{path} is a square table of numbers. Set format=matrix or format=edgelist.")
    table = take_header(table, partial(_is_edge, table, options), options.header)
    return read_edge_table(table, options, with_negatives)


def read_edge_table(table: Table, options: ReadOptions, with_negatives: bool) -> Edges:
    guessing = not options.format and options.columns.source is None
    if not (options.format == "matrix" or (guessing and _is_matrix(table))):
        return read_edge_list(table, options, with_negatives)
    table.refuse_wide_rows()
    named = bool(table.header)
    values = table.numbers(range(named, table.width), options.decimal)
    table.refuse(np.isnan(values).any(axis=1), "each cell of a matrix needs a weight, or 0 for no edge.")
    if not named:
        return matrix_edges(values, table.origin, options)
    rows, tops = table.text(0).to_pylist(), list(table.header[1:])
    if len(set(rows)) < len(rows) or len(set(tops)) < len(tops):
        raise InputError(f"{table.origin}: an id has two rows or two columns of the matrix. Merge them.")
    if is_square := set(rows) == set(tops) and not options.bipartite:
        values = values[np.argsort(rows)[np.argsort(np.argsort(tops))]]
    edges = matrix_edges(values, table.origin, options.model_copy(update={"bipartite": not is_square}))
    remarks = ["Read as a matrix, with the ids in its first row and column."]
    return replace(edges, ids=tops if is_square else rows + tops, remarks=remarks)


def _is_matrix(table: Table) -> bool:
    """Whether the first column and the header are ids, and all else is numbers."""
    if not table.header or table.width < 3:
        return False
    firsts = table[: table.width].text(0).to_pylist()
    cells = [cell for column in range(1, min(table.width, 20)) for cell in table[:100].sample(column)]
    if not all(map(is_number, cells)) or len(set(firsts)) < len(firsts) or not cells:
        return False
    is_sparse = table.width > 3 and sum(cell in ("0", "0.0") for cell in cells) > len(cells) / 3
    has_ends = headed_ends(table.header) or (headings.numbered_pair(table.header) and not is_sparse)
    is_headed = is_sparse or (not table.header[0] and all(map(is_word, firsts)))
    return set(firsts) == set(table.header[1:]) or (
        is_headed and not has_ends and len(table.text(0).unique()) == len(table)
    )


def _is_edge(table: Table, options: ReadOptions, row: int) -> bool:
    """Whether a row at the top is an edge, and not a title or header."""
    cells, below, columns = table.row(row), table[row + 1 : row + SAMPLE_ROWS], options.columns
    asked = {
        str(name).casefold()
        for name in (columns.source, columns.target, columns.weight, columns.time)
        if name
    }
    folded = set(map(str.casefold, cells))
    if any(map(is_word, asked & folded)) or any(pair <= folded for pair in SURE_HEADINGS):
        return False
    if not cells[0] and len(cells) > 2 and below.sample(0) and row == 0:
        return False  # pandas gives its index no heading
    if not any(map(is_word, cells[:2])) or _recurs(cells, below):
        return True
    return not _is_heading(table, row) or _recurs(cells, table[row + SAMPLE_ROWS :])


def _is_heading(table: Table, row: int) -> bool:
    """Whether a row looks like a title or header, and unlike the rows below it."""
    cells, below = table.row(row), table[row + 1 : row + SAMPLE_ROWS]
    lone = sum(map(bool, cells)) == 1 < below.usual_width()
    gaps = np.diff(table.lines[row : row + 4])
    set_apart = len(gaps) > 1 and gaps[0] > 1 and (gaps[1:] == 1).all() and not is_number(cells[-1])
    is_prose = 0 < below.usual_width() < len(cells) and is_word(cells[-1])
    if lone or (table.separator == "space" and (set_apart or is_prose)):
        return True
    if any(map(is_number, cells)) and headings.count_usual(cells) < 2 and len(cells) == below.usual_width():
        return False
    if words_over_numbers(cells, below):
        return True
    # user_1,user_2 is a header, unless the rows below look just like it.
    shapes = {
        _NUMBERING.sub("", text) for text in below.cells.flatten()[:2000].to_pylist() if text not in cells
    }
    if any(_NUMBERING.sub("", cell) in shapes for cell in cells[:2] if cell):
        return False
    usual = sum(headings.means(cell, headings.ANY) for cell in cells)
    return bool(usual >= 2 or cells[:2] == ["u", "v"] or headings.numbered_pair(cells))


def _recurs(cells: list[str], later: Table) -> bool:
    """Whether one of a row's first two cells is found again in those of a later row, other than its copy."""
    own, ends = pa.array(filter(None, cells[:2]), TEXT), [later.text(0), later.text(1)]
    is_copy = np.all(
        [np.asarray(pc.equal(end, cell)) for end, cell in zip(ends, cells, strict=False)], axis=0
    )
    return any((np.asarray(pc.is_in(end, own)) & ~is_copy).any() for end in ends)


def _is_adjacency_list(path: Path, table: Table) -> bool:
    if re.search(r"adj(acency)?[-_ ]?list|\.adj\b", path.name.lower()):
        return True
    if table.separator != "space" or np.count_nonzero(np.bincount(table.widths)) < 3:
        return False
    heads = table.text(0).unique()
    return len(heads) == len(table) and pc.all(pc.is_in(table.cells_from(1)[1], heads)).as_py()


def _adjacency_list(table: Table, first: int) -> Edges:
    """Each line is a node and, from the column `first` on, its neighbours. SIF has a type between."""
    table.refuse(np.asarray(pc.equal(table.text(0), "")), "an id is missing. Fill it in or remove the line.")
    rows, neighbours = table.cells_from(first)
    ids, codes = encode(pa.concat_arrays([table.text(0), neighbours]))
    remarks = [
        f"Read as {'SIF' if first == 2 else 'an adjacency list'}: each line is a node and its neighbours."
    ]
    types = table.text(1).take(rows) if first == 2 else None
    return Edges(table.origin, ids, codes[rows], codes[len(table) :], types=types, remarks=remarks)


def _numbered_nodes(table: Table, options: ReadOptions) -> Edges:
    """Pajek and DIMACS: a line that declares the nodes 1 to n, then edges. An arc is directed."""
    firsts = np.array(pc.utf8_lower(table.text(0)))
    starts = np.asarray(pc.starts_with(table.text(0), "*"))
    is_pajek = starts.any()
    kinds = firsts[np.maximum.accumulate(np.where(starts, np.arange(len(table)), 0))] if is_pajek else firsts
    known = ["*network", "*vertices", "*edges", "*arcs", "*edgeslist", "*arcslist", *"cpnea"]
    table.refuse(
        ~np.isin(kinds, known), "only vertices, edges and arcs are read. Export the graph as a list of edges."
    )
    declared = np.flatnonzero(np.isin(firsts, ["*vertices", "p"]))
    sizes = [int(cell) for row in declared.tolist() for cell in table.row(row) if cell.isdecimal()]
    if len(declared) != 1 or not sizes:
        raise InputError(f"{table.origin} must state its number of nodes once, as in '*Vertices 34'.")
    check_declared(table.origin, sizes[0], len(table.cells.values) // 2)
    is_edge = np.isin(kinds, [*known[2:6], "e", "a"]) & ~starts
    listing, kinds, at = table[is_edge], kinds[is_edge], int(not is_pajek)
    rows, cells = listing.cells_from(at + 1)
    are_lists = np.isin(kinds, known[4:6])
    is_end = are_lists[rows] | (np.diff(rows, prepend=-1) > 0)
    rows = rows[is_end]
    ends = parse_numbers(
        pa.concat_arrays([listing.text(at).take(rows), cells.filter(is_end)]), "point", str
    ).reshape(2, -1)
    outside = np.isin(
        np.arange(len(listing)), rows[~((ends >= 1) & (ends <= sizes[0]) & (ends % 1 == 0)).all(axis=0)]
    )
    listing.refuse(
        outside | (~are_lists & (listing.widths < 2 + at)),
        f"an edge needs two numbers from 1 to {sizes[0]:,}.",
    )
    ids, mutual = list(map(str, range(1, sizes[0] + 1))), ~np.isin(kinds[rows], ["*arcs", "*arcslist", "a"])
    edges = Edges(
        table.origin,
        ids,
        ends[0].astype(int) - 1,
        ends[1].astype(int) - 1,
        directed=not mutual.all(),
        mutual=mutual,
    )
    edges.remarks = [f"Read as {'Pajek' if is_pajek else 'DIMACS, whose lengths are not weights'}."]
    if is_pajek:
        if options.columns.weight is not False:
            weights = np.where(
                are_lists, np.nan, parse_numbers(listing.text(2), options.decimal, listing.place)
            )
            edges.weights = check_weights(
                np.nan_to_num(weights, nan=1)[rows], lambda e: (listing.place(rows[e]), str(weights[rows[e]]))
            )
        if len(sizes) > 1 and options.bipartite is not False:
            edges.sides = np.arange(sizes[0]) >= sizes[1]
        vertices = table[~is_edge & ~starts]
        name_of = dict(zip(vertices.text(0).to_pylist(), vertices.text(1).to_pylist(), strict=True))
        if len(set(names := [name_of.get(number) or number for number in ids])) == len(ids):
            edges.ids = names
        else:
            edges.nodes = Table.of(table.origin, [("id", ids), ("name", names)], "node")
    return edges
