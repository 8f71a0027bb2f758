"""A row of numbers for each node."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.node_files import (
    Entries,
    NodeSource,
    has_suffix,
    mat_rows,
    read_mapping,
    read_node_table,
)
from nrlflow.graph.readers.numbers import LARGEST, MISSING, is_number, read_numbers
from nrlflow.graph.readers.objects import parse
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import Table, quoted

_AMOUNT = re.compile(r"[$€£]? ?[-+]?[\d.,]+ ?[^\d\s]{0,5}")


def read_features(source: NodeSource, known: Collection[str], options: ReadOptions) -> Entries:
    if has_suffix(source, ".mat"):
        entries = mat_rows(source, ("features", "fea", "attributes", "x"))
    elif has_suffix(source, ".npz"):
        entries = _npz_rows(Path(str(source)))
    elif (entries := read_mapping(source, "features", options)) is None:
        table, key, entries = read_node_table(source, known, options, options.columns.features or [])
        entries.values = _feature_cells(table, key, options, entries.remarks)
        return entries
    if not sparse.issparse(entries.values):
        try:
            entries.values = np.array(entries.values, dtype=np.float64).reshape(len(entries.ids), -1)
        except (TypeError, ValueError):
            raise InputError(
                f"{entries.origin}: give each id a list of numbers, all of one length."
            ) from None
    stored = sparse.coo_array(entries.values)
    if len(bad := stored.row[~(np.abs(stored.data) <= LARGEST)]):
        raise InputError(
            f"{entries.origin}: a value of {entries.ids[bad[0]]!r} is missing or infinite. Fill it in."
        )
    return entries


def _npz_rows(path: Path) -> Entries:
    arrays = parse(path, "NumPy arrays", lambda file: dict(np.load(file)))
    ids, vectors = arrays.get("ids"), arrays.get("vectors")
    if ids is None or vectors is None or ids.ndim != 1 or vectors.shape[:1] != ids.shape:
        raise InputError(f"{path} needs the arrays 'ids' and 'vectors', with one row for each id.")
    return Entries(str(path), ids.astype(str).tolist(), vectors)


def _feature_cells(table: Table, key: int, options: ReadOptions, remarks: list[str]) -> np.ndarray:
    table.refuse_wide_rows()
    if options.columns.features:
        columns = [table.locate(name, "features") for name in options.columns.features]
    else:
        sample = table[:100]
        others = [column for column in range(table.width) if column != key]
        # `12 kg` or `$5` is a number gone wrong, to be reported; a column of names is left out.
        texts = {column: sample.texts(sample.column(column)) for column in others}
        columns = [
            c for c in others if any(map(is_number, texts[c])) or all(map(_AMOUNT.fullmatch, texts[c]))
        ]
        if table.header:
            # Row numbers are no feature, and labels among the features would leak into classification.
            unfit = {"", "unnamed0", "label", "labels", "class", "target"}
            columns = [column for column in columns if headings.plain(table.header[column]) not in unfit]
        if unused := sorted(set(others) - set(columns)):
            remarks.append(f"Not used: {', '.join(map(table.name, unused[:12]))}.")
    if not columns:
        raise InputError(f"{table.path} has no column of numbers. Give each id its features as numbers.")
    remarks.append(f"{len(columns):,} columns of numbers.")
    return finite_columns(table, columns, options.decimal)


def finite_columns(table: Table, columns: list[int], decimal: str | None) -> np.ndarray:
    cells = np.column_stack([table.column(column) for column in columns])
    values = read_numbers(table, cells, decimal)
    if len(bad := np.argwhere(~(np.abs(values) <= LARGEST))):
        row, column = bad[0]
        written = table.texts(cells[row, column : column + 1])
        problem = (
            "has no value" if written[0].lower() in MISSING else f"has {quoted(written)}, not a finite number"
        )
        raise InputError(
            f"{table.place(row)}: {table.name(columns[column])} {problem}. Fill it in or remove the line."
        )
    return values
