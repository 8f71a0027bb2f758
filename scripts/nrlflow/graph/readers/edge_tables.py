"""The forms of a table of edges: edge lists, adjacency lists, matrices, SIF and Pajek."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edge_columns import read_attributes, read_edge_list
from nrlflow.graph.readers.edges import Edges, check_declared
from nrlflow.graph.readers.header import is_edge, take_header, words_over_numbers
from nrlflow.graph.readers.layout import split_text
from nrlflow.graph.readers.matrices import matrix_edges
from nrlflow.graph.readers.numbers import is_number, is_word, matches
from nrlflow.graph.readers.options import Columns, ReadOptions
from nrlflow.graph.readers.table import TEXT, Table, encode


def read_edge_text(path: Path, text: bytes, form: str, options: ReadOptions, with_negatives: bool) -> Edges:
    own_separator = {"pajek": "space", "sif": "tab" if b"\t" in text else "space"}.get(form)
    table = split_text(str(path), text, options.separator or own_separator, options.comments)
    if form == "pajek":
        return _pajek(table, options)
    if form == "sif":
        table.refuse(table.widths == 2, "a line of SIF has a source, a type and one or more targets.")
        return _adjacency_list(table, 2)
    guessing, top, below = not options.format and options.columns.source is None, table.row(0), table[1:]
    if form == "adjlist" or (guessing and _is_adjacency_list(path, table)):
        recurs = pc.any(pc.is_in(below.cells.flatten(), pa.array(top, TEXT))).as_py()
        titled = words_over_numbers(top, below) and not recurs if options.header is None else options.header
        return _adjacency_list(below if titled else table, 1)
    if (guessing or form == "matrix") and len(table) > 2 and table.width == len(table):
        names = below.text(0).to_pylist()
        repeats_names = top[-len(names) :] == names and len(set(names)) == len(names)
        if repeats_names and (len(names) > 3 or not is_number(top[0])):
            return read_edge_table(replace(below, header=("", *names)), options, with_negatives)
        if guessing and len(table) >= 4 and all(map(is_number, top)) and (table.widths == len(table)).all():
            raise InputError(f"{path} is a square table of numbers. Set format=matrix or format=edgelist.")
    table = take_header(table, partial(is_edge, table, options.columns), options.header)
    return read_edge_table(table, options, with_negatives)


def read_edge_table(table: Table, options: ReadOptions, with_negatives: bool) -> Edges:
    guessing = not options.format and options.columns.source is None
    if not (options.format == "matrix" or (guessing and _is_matrix(table))):
        return read_edge_list(table, options, with_negatives)
    table.refuse_wide_rows()
    values = table.numbers(range(bool(table.header), table.width), options.decimal)
    table.refuse(np.isnan(values).any(axis=1), "each cell of a matrix needs a weight, or 0 for no edge.")
    if not table.header:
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
    has_ends = headings.ends(table.header) or (headings.numbered_pair(table.header) and not is_sparse)
    is_headed = (is_sparse or (not table.header[0] and all(map(is_word, firsts)))) and not has_ends
    return set(firsts) == set(table.header[1:]) or (is_headed and len(table.distinct(0)) == len(table))


def _is_adjacency_list(path: Path, table: Table) -> bool:
    if re.search(r"adj(acency)?[-_ ]?list|\.adj\b", path.name.lower()):
        return True
    if table.separator != "space" or np.count_nonzero(np.bincount(table.widths)) < 3:
        return False
    heads = table.text(0).unique()
    return len(heads) == len(table) and pc.all(pc.is_in(table.cells_from(1)[1], heads)).as_py()


def _adjacency_list(table: Table, first: int) -> Edges:
    """Each line is a node and, from the column `first` on, its neighbours. SIF has a type between."""
    table.refuse(matches(table.text(0), "^$"), "an id is missing. Fill it in or remove the line.")
    rows, neighbours = table.cells_from(first)
    ids, codes = encode(table.text(0), neighbours)
    form, types = ("SIF", table.text(1).take(rows)) if first == 2 else ("an adjacency list", None)
    remarks = [f"Read as {form}: each line is a node and its neighbours."]
    return Edges(table.origin, ids, codes[rows], codes[len(table) :], types=types, remarks=remarks)


def _pajek(table: Table, options: ReadOptions) -> Edges:
    """A line that declares the nodes 1 to n, then their names, then edges. An arc is directed."""
    sizes: list[int] = []
    section, name_of, listed = "", {}, []
    for row, (first, *rest) in enumerate(table.cells.to_pylist()):
        second, third = [*rest, "", ""][:2]
        if first.lower() == "*vertices" and not sizes:
            section, sizes = "*vertices", [int(cell) for cell in rest if cell.isdecimal()]
        elif first.lower() in ("*network", "*edges", "*arcs", "*edgeslist", "*arcslist"):
            section = first.lower()
        elif first.startswith("*") or section in ("", "*network"):
            table.refuse(np.array([row]), "only one network's vertices, edges and arcs are read.")
        elif section == "*vertices":
            name_of[first] = second
        elif section.endswith("list"):
            listed += [(row, first, target, "1", section) for target in rest]
        else:  # words, as in `c Blue`, say how to draw the edge
            listed.append((row, first, second, third if third and not is_word(third) else "1", section))
    if not sizes or not listed:
        raise InputError(f"{table.origin} needs a number of nodes, as in '*Vertices 34', and edges or arcs.")
    check_declared(table.origin, sizes[0], len(table.cells.values) // 2)
    rows, *columns, sections = zip(*listed, strict=True)
    pairs = Table.of(table.origin, zip(("source", "target", "weight"), columns, strict=True), "line")
    pairs = replace(pairs, lines=table.lines[list(rows)])
    ends, mutual = pairs.numbers([0, 1], "point") - 1, np.char.startswith(sections, "*edges")
    outside = np.nonzero(~np.isin(ends, np.arange(sizes[0])))[0]
    pairs.refuse(outside, f"an edge needs two numbers from 1 to {sizes[0]:,}.")
    ids, (sources, targets) = list(map(str, range(1, sizes[0] + 1))), ends.astype(int).T
    edges = Edges(table.origin, ids, sources, targets, directed=not mutual.all(), mutual=mutual)
    edges.remarks, weight = ["Read as Pajek."], options.columns.weight is not False and "weight"
    read_attributes(edges, pairs, {}, ReadOptions(columns=Columns(weight=weight), decimal=options.decimal))
    if len(sizes) > 1 and options.bipartite is not False:
        edges.sides = np.arange(sizes[0]) >= sizes[1]
    if len(set(names := [name_of.get(number) or number for number in ids])) == len(ids):
        return replace(edges, ids=names)
    return replace(edges, nodes=Table.of(table.origin, [("id", ids), ("name", names)], "node"))
