"""Labels, one or several to a node."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
from scipy import sparse

from nrlflow.graph.readers import headings
from nrlflow.graph.readers.node_files import (
    Entries,
    NodeSource,
    ask_for_column,
    has_suffix,
    listed,
    mat_rows,
    read_mapping,
    read_node_table,
)
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import Table, quoted


def read_labels(source: NodeSource, known: Collection[str], options: ReadOptions) -> Entries:
    if has_suffix(source, ".mat"):
        entries = mat_rows(source, ("group", "labels", "label", "gnd", "y"))
        matrix = sparse.lil_array(entries.values)
        entries.values = [[f"{v:g}"] for v in matrix.toarray()[:, 0]] if matrix.shape[1] == 1 else matrix.rows
        entries.values = [list(map(str, labels)) for labels in entries.values]
    elif (entries := read_mapping(source, "labels", options)) is not None:
        entries.values = [listed(value, entries.origin) for value in entries.values]
    else:
        table, key, entries = read_node_table(source, known, options, [options.columns.label])
        entries.values = _label_cells(table, key, options, entries.remarks)
    _clean_labels(entries, options)
    return entries


def _label_cells(table: Table, key: int, options: ReadOptions, remarks: list[str]) -> list[list[str]]:
    others = [column for column in range(table.width) if column != key]
    names = table.header or [str(column - 1) for column in range(table.width)]
    if options.columns.label is not None:
        others = [table.locate(options.columns.label, "label")]
    elif table.header and (named := headings.find(table.header, headings.LABEL, others)) and len(named) == 1:
        others = named
    elif len(others) > 1 and (flags := _flags(table, others)) is not None:
        remarks.append("Each other column is a label, which the nodes marked 1 have.")
        return [[names[others[column]] for column in np.flatnonzero(row)] for row in flags]
    elif not table.header:
        remarks.append("All other cells are labels.")
        return [[cell for c, cell in enumerate(table.row(row)) if c != key] for row in range(len(table))]
    elif len(others) > 1:
        others = [column for column in others if table.header[column]]
        numbered = len({re.sub(r"\d+", "", headings.plain(table.header[column])) for column in others}) == 1
        others = others if numbered else ask_for_column(table, others, "label")
    table.refuse_wide_rows()
    remarks.append(f"The labels are in {', '.join(map(table.name, others))}.")
    return [list(row) for row in zip(*(table.texts(table.column(column)) for column in others), strict=True)]


def _flags(table: Table, columns: list[int]) -> np.ndarray | None:
    """The columns as truth values, if they hold nothing else."""
    texts, codes = table.distinct(np.concatenate([table.column(column) for column in columns]))
    truth = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
    if any(text.lower() not in truth for text in texts):
        return None
    return np.array([truth[text.lower()] for text in texts])[codes].reshape(len(columns), -1).T


def _clean_labels(entries: Entries, options: ReadOptions) -> None:
    """Split the cells that hold several labels, and drop those that stand for no label."""
    cells = {cell for labels in entries.values for cell in labels}
    separator = options.label_separator
    if separator is None and entries.lines is not None:
        # A comma or semicolon may be part of a label, unless what it cuts off is a label elsewhere.
        splits = (
            mark
            for mark in "|;,"
            for cell in cells
            if mark in cell
            and (mark == "|" or any(part.strip() in cells - {""} for part in cell.split(mark)))
        )
        separator = next(splits, None)
    parts = {}
    for cell in cells:
        if entries.lines is not None and re.fullmatch(
            r"\[\]|\[(['\"\d].*)\]", cell
        ):  # a list that pandas wrote
            pieces = [
                "".join(found) for found in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""", cell[1:-1])
            ]
        else:
            pieces = cell.split(separator) if separator else [cell]
        pieces = [unicodedata.normalize("NFC", piece).strip() for piece in pieces]
        parts[cell] = [piece for piece in pieces if piece and piece not in options.missing_labels]
    entries.values = [[part for cell in labels for part in parts[cell]] for labels in entries.values]
    if separator:
        entries.remarks.append(f"Labels in one cell are split at {separator!r}.")
    if missing := sorted(cells.intersection(options.missing_labels)):
        entries.remarks.append(f"{quoted(missing)} means no label; set missing_labels=[] if it is one.")
