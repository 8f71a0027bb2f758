"""Labels, features and text: files or mappings that say something about each id."""

import json
import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.layout import find_separator, settle_marked_rows, split_top, words_over_numbers
from nrlflow.graph.readers.numbers import LARGEST, MISSING, is_number, is_word, read_numbers
from nrlflow.graph.readers.objects import mat_variable, parse
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import SEPARATORS, Table, quoted, read_text, suffix

NodeSource = str | os.PathLike[str] | Mapping[Any, Any]


@dataclass(eq=False)
class Entries:
    """`values[i]` belongs to `ids[i]`: a list of labels, a text, or a row of a matrix."""

    origin: str
    ids: list[str]
    values: Any
    heading: str = ""
    lines: np.ndarray | None = None
    remarks: list[str] = field(default_factory=list)

    def place(self, entry: int) -> str:
        return self.origin if self.lines is None else f"{self.origin}, line {self.lines[entry]}"


def read_labels(source: NodeSource, known: Collection[str], options: ReadOptions) -> Entries:
    if _has_suffix(source, ".mat"):
        entries = _mat_rows(source, ("group", "labels", "label", "gnd", "y"))
        matrix = sparse.lil_array(entries.values)
        entries.values = [[f"{v:g}"] for v in matrix.toarray()[:, 0]] if matrix.shape[1] == 1 else matrix.rows
        entries.values = [list(map(str, labels)) for labels in entries.values]
    elif (entries := _read_mapping(source, "labels", options)) is not None:
        entries.values = [_listed(value, entries.origin) for value in entries.values]
    else:
        table, key, entries = _read_table(source, known, options, [options.columns.label])
        entries.values = _label_cells(table, key, options, entries.remarks)
    _clean_labels(entries, options)
    return entries


def read_features(source: NodeSource, known: Collection[str], options: ReadOptions) -> Entries:
    if _has_suffix(source, ".mat"):
        entries = _mat_rows(source, ("features", "fea", "attributes", "x"))
    elif _has_suffix(source, ".npz"):
        entries = _npz_rows(Path(str(source)))
    elif (entries := _read_mapping(source, "features", options)) is None:
        table, key, entries = _read_table(source, known, options, options.columns.features or [])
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


def read_texts(source: NodeSource, known: Collection[str], options: ReadOptions) -> Entries:
    if (entries := _read_mapping(source, "text", options)) is not None:
        entries.values = [" ".join(_listed(value, entries.origin)) for value in entries.values]
        return entries
    table, key, entries = _read_table(source, known, options, options.columns.text or [], prose=True)
    table.refuse_wide_rows()
    others = [column for column in range(table.width) if column != key]
    if options.columns.text:
        others = [table.locate(name, "text") for name in options.columns.text]
    elif table.header and len(others) > 1:
        others = [c for c in others if headings.means(table.header[c], headings.TEXT)] or _ask(
            table, others, "text"
        )
    parts = [table.texts(table.column(column)) for column in others]
    entries.values = [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]
    entries.remarks.append(f"The text is in {', '.join(map(table.name, others))}.")
    return entries


def _has_suffix(source: NodeSource, wanted: str) -> bool:
    return isinstance(source, str | os.PathLike) and suffix(Path(source)) == wanted


def _mat_rows(source: NodeSource, usual_names: tuple[str, ...]) -> Entries:
    matrix = mat_variable(Path(str(source)), usual_names)
    matrix = matrix.T if matrix.shape[0] == 1 else matrix
    ids = [str(row) for row in range(matrix.shape[0])]
    return Entries(str(source), ids, matrix, remarks=["The rows are the nodes 0, 1, 2 and so on."])


def _npz_rows(path: Path) -> Entries:
    arrays = parse(path, "NumPy arrays", lambda file: dict(np.load(file)))
    ids, vectors = arrays.get("ids"), arrays.get("vectors")
    if ids is None or vectors is None or ids.ndim != 1 or vectors.shape[:1] != ids.shape:
        raise InputError(f"{path} needs the arrays 'ids' and 'vectors', with one row for each id.")
    return Entries(str(path), ids.astype(str).tolist(), vectors)


def _read_mapping(source: Any, kind: str, options: ReadOptions) -> Any:
    """The entries of a mapping, a pandas series or a JSON object; None for any other file."""
    origin = f"the {kind} mapping"
    if _has_suffix(source, ".json"):
        origin = str(source)
        try:
            source = json.loads(read_text(Path(source), options.encoding))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{origin}, line {error.lineno}: this is not JSON ({error.msg}). Correct it."
            ) from None
        if not isinstance(source, dict):
            raise InputError(f'{origin} must be one JSON object with the ids as keys: {{"id": ..., ...}}.')
    elif isinstance(source, str | os.PathLike):
        return None
    if not hasattr(source, "items") or getattr(source, "ndim", 1) != 1:
        raise InputError(f"{kind} must be a path or a mapping by id, not a {type(source).__name__}.")
    pairs = list(source.items())
    if not pairs:
        raise InputError(f"{origin} is empty. Fill it, or leave {kind} out.")
    return Entries(origin, [str(key) for key, _ in pairs], [value for _, value in pairs])


def _listed(value: Any, origin: str) -> list[str]:
    if isinstance(value, Mapping):
        raise InputError(f"{origin}: each id needs a value or a list of values, not {quoted([value])}.")
    values = value if isinstance(value, Collection) and not isinstance(value, str) else [value]
    return [str(item) for item in values if isinstance(item, str) or str(item) not in ("None", "nan", "<NA>")]


def _read_table(
    source: NodeSource, known: Collection[str], options: ReadOptions, named: list[Any], prose: bool = False
) -> tuple[Table, int, Entries]:
    """A table, the column of its ids, and entries that still lack their values."""
    path = Path(str(source))
    text = read_text(path, options.encoding)
    comments = options.comments is not False
    # A separator is right if it cuts out the graph's ids, however many commas the rest has.
    usual = find_separator(path, text, comments)
    samples = {name: Table.sample(path, text, name, comments) for name in (usual, *SEPARATORS)}
    hits = {
        name: _matches(s[s.widths > 1], known, s.width if name == usual else 1) for name, s in samples.items()
    }
    separator = max(hits, key=lambda name: max(hits[name], default=0) * (1.2 if name == usual else 1))

    marked_ids = options.comments is None and any(name[:1] in "#%" for name in known)
    names = {
        str(name).casefold()
        for name in (*named, options.columns.id)
        if isinstance(name, str) and is_word(name)
    }

    def split(last: int = 1 << 62) -> tuple[Table, list[str]]:
        table = Table.split(path, text, separator, comments, last)
        table, skipped = settle_marked_rows(table, False if marked_ids else comments)
        table, remarks = split_top(
            table, text, partial(_is_entry, known, names, int(np.argmax(hits[separator] or [0])))
        )
        return table, remarks + skipped

    table, remarks = split(1) if prose and separator == "space" else split()
    key = _id_column(table, known, options)
    if (
        prose
        and key == 0
        and len(table.header) in (0, 2)
        and table.widths.max() > 2
        and not named[:1]
        and separator != "space"
    ):
        table, remarks = split(1)
    if table.width < 2:
        raise InputError(f"{table.place(0)}: each line needs an id and then its values. Add a column of ids.")
    ids = table.texts(table.column(key))
    if "" in ids:
        raise InputError(f"{table.place(ids.index(''))}: the id is missing. Fill it in or remove the line.")
    heading = table.header[key] if table.header else ""
    return (
        table,
        key,
        Entries(str(path), ids, None, heading, table.lines, [*remarks, f"The ids are in {table.name(key)}."]),
    )


def _matches(table: Table, known: Collection[str], width: int) -> list[int]:
    """How many different ids of the graph each column holds."""
    return [sum(text in known for text in table.distinct(table.column(c))[0]) for c in range(min(width, 20))]


def _is_entry(known: Collection[str], names: set[str], key: int, table: Table, row: int) -> bool:
    """Whether a row at the top is about a node, and not a title or header."""
    cells = table.row(row)
    below = table[row + 1 : row + 100]
    if len(cells) == 2 < below.usual_width() and cells == [str(len(table) - 1), str(below.usual_width() - 1)]:
        return False  # word2vec's line of sizes
    if names & set(map(str.casefold, cells)) or (not cells[0] and len(cells) > 1 and row == 0):
        return False
    own = cells[key] if key < len(cells) else ""
    says_id = headings.plain(own) in headings.ID
    says_more = any(headings.plain(cell) in headings.LABEL | headings.TEXT for cell in cells if cell != own)
    if row == 0 and says_id and says_more:
        return False
    if own in known or is_number(own):
        return True
    others = {text for text in below.texts(below.from_column(0)[1][:2000]) if text}
    if not says_id and not others.isdisjoint(cells):
        return True
    lone = sum(map(bool, cells)) == 1 < below.usual_width() and (" " in cells[0] or row == 0)
    named = any(headings.plain(cell).removesuffix("id") in headings.ANY for cell in cells)
    return not (says_id or named or lone or words_over_numbers(table, row))


def _id_column(table: Table, known: Collection[str], options: ReadOptions) -> int:
    wanted = options.columns.id
    if wanted is not None and (str(wanted).isdecimal() or table.header):
        return table.locate(wanted, "id")
    if not table.header:
        return 0
    hits = _matches(table[:: max(1, len(table) // 20_000)], known, table.width)
    columns = [column for column, count in enumerate(hits) if count and count >= max(hits) / 10] or [0]
    # Row numbers and classes match numeric ids by chance, so a heading counts for more than matches.
    unlikely = headings.LABEL | {"", "index", "unnamed0"}
    columns = [
        column for column in columns if headings.plain(table.header[column]) not in unlikely - {""}
    ] or columns
    named = [column for column in columns if headings.means(table.header[column], headings.ID)]
    if (
        not named
        and len(columns) > 1
        and not table.header[columns[0]]
        and hits[columns[1]] >= hits[0] / 2
        and is_word(table.header[columns[1]])
    ):
        columns = columns[1:]
    return (
        max(named, key=hits.__getitem__)
        if named
        else next(c for c in columns if hits[c] >= max(hits[k] for k in columns) / 2)
    )


def _ask(table: Table, columns: list[int], role: str) -> list[int]:
    names = [table.header[column] for column in columns]
    raise InputError(
        f"{table.path}: the {role} could be in any of the columns {quoted(names, 12)}. "
        f'Choose one, as in columns="{{{role}: {names[-1]}}}".'
    )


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
        others = others if numbered else _ask(table, others, "label")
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


def _feature_cells(table: Table, key: int, options: ReadOptions, remarks: list[str]) -> np.ndarray:
    table.refuse_wide_rows()
    if options.columns.features:
        columns = [table.locate(name, "features") for name in options.columns.features]
    else:
        sample = table[:100]
        others = [column for column in range(table.width) if column != key]
        columns = [c for c in others if any(map(is_number, sample.texts(sample.column(c))))]
        if table.header:
            # Row numbers are no feature, and labels among the features would leak into classification.
            unfit = {"", "unnamed0", "label", "labels", "class", "target"}
            columns = [column for column in columns if headings.plain(table.header[column]) not in unfit]
        if unused := sorted(set(others) - set(columns)):
            remarks.append(f"Not used: {', '.join(map(table.name, unused[:12]))}.")
    if not columns:
        raise InputError(f"{table.path} has no column of numbers. Give each id its features as numbers.")
    cells = np.column_stack([table.column(column) for column in columns])
    values = read_numbers(table, cells, options.decimal)
    if len(bad := np.argwhere(~(np.abs(values) <= LARGEST))):
        row, column = bad[0]
        written = table.texts(cells[row, column : column + 1])
        problem = (
            "has no value" if written[0].lower() in MISSING else f"has {quoted(written)}, not a finite number"
        )
        raise InputError(
            f"{table.place(row)}: {table.name(columns[column])} {problem}. Fill it in or remove the line."
        )
    remarks.append(f"{len(columns):,} columns of numbers.")
    return values
