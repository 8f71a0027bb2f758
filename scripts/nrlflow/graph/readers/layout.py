"""A file or data frame as a table: its lines, comments, separator and cells."""

import csv
import io
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.header import MAX_TITLE_ROWS, is_commented_header
from nrlflow.graph.readers.numbers import is_number, matches
from nrlflow.graph.readers.sources import MAX_LINE_BYTES, quoted, read_bytes, read_text, reading, suffix
from nrlflow.graph.readers.table import SAMPLE_ROWS, SEPARATORS, Table

FRAME_READERS = {".parquet": pd.read_parquet, ".feather": pd.read_feather}


def open_table(path: Path, sheets: tuple[str, ...], encoding: str) -> Any:
    """A data frame, or else text. Of a workbook with several sheets, the one that is named in `sheets`."""
    if suffix(path) not in (".xlsx", *FRAME_READERS):
        return read_text(path, encoding)
    with reading(path, suffix(path)[1:]):
        if suffix(path) in FRAME_READERS:
            return FRAME_READERS[suffix(path)](io.BytesIO(read_bytes(path)))
        book = pd.read_excel(io.BytesIO(read_bytes(path)), None, header=None, dtype=object, na_filter=False)
    filled = {name.lower(): sheet for name, sheet in book.items() if sheet.size}
    chosen = [name for name in sheets if name in filled][:1] or list(filled)
    if len(chosen) != 1:
        raise InputError(f"{path} has the sheets {quoted(book, 8)}. Name the one to read {sheets[0]!r}.")
    return filled[chosen[0]].to_csv(sep="\t", header=False, index=False, lineterminator="\n").encode()


def frame_table(frame: pd.DataFrame, origin: str, with_index: bool) -> Table:
    """The table that the frame's CSV file would give."""
    if frame.empty:
        raise InputError(f"{origin} has no rows of data. Fill it, or leave it out.")
    levels = [(name or "", frame.index.get_level_values(at)) for at, name in enumerate(frame.index.names)]
    columns = [*(levels if with_index else []), *frame.items()]
    return Table.of(origin, [(n, v.str.strip(" \t") if v.dtype == "str" else v) for n, v in columns])


def split_lines(text: bytes) -> tuple[pa.Array, np.ndarray]:
    """The lines and their numbers. Empty lines after the first are left out, and take no memory."""
    breaks = np.frombuffer(text, np.uint8) == ord("\n")
    offsets = np.r_[0, np.flatnonzero(breaks[:-1] > breaks[1:]) + 1, len(text)]
    ended = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))
    lines = pc.ascii_rtrim(ended, "\n")
    n_breaks = np.diff(offsets) - np.asarray(pc.binary_length(lines))
    return lines, 1 + n_breaks.cumsum() - n_breaks


def split_text(
    origin: str, text: bytes, separator: str | None, comments: bool | None, ids: Any = ()
) -> Table:
    """All rows but comments and empty ones. The graph's `ids` help to find a node table's separator."""
    lines, numbers = split_lines(text)
    has_marks = comments is not False and (b"#" in text or b"%" in text)
    marked = matches(lines, "^ *[#%]") if has_marks else np.zeros(len(lines), bool)
    sure = marked.copy()
    sure[marked] = matches(lines.filter(marked), "^ *(##|%%|[#%]( |$))")
    top = lines[:20_000].filter(~sure[:20_000])[:SAMPLE_ROWS].to_pylist()
    separator = separator or _find_separator(top, ids)
    cells, used = _split_cells(lines, SEPARATORS[separator], sure, text)
    table = Table(origin, cells, numbers, separator=separator, content=text)
    if comments is None and (doubtful := used & marked & ~sure).any():
        marked &= ~_are_ids(table, used & ~marked, doubtful)
    used &= ~marked
    if not used.any():
        raise InputError(f"{origin} has no rows of data. Check that it is the right file.")
    first = used.argmax()
    table.comments = lines[:first].filter(marked[:first])[-50:].to_pylist()
    table.remarks.append(f"Split by {separator}s.")
    if marked.any():
        table.remarks.append(f"Comments skipped: {marked.sum():,}.")
    return table[first:] if used[first:].all() else table[used]


def _split_cells(lines: pa.Array, mark: str, skipped: np.ndarray, text: bytes) -> tuple[Any, np.ndarray]:
    """Each line's cells, and whether it begins a row. Arrow splits, and `csv` reads what needs its quotes."""
    has_quotes, hard = b'"' in text, np.zeros(len(lines), bool)
    if b"{" in text and matches(lines[:50], r"[ ,;|\t]\{('.*)?\}$").any():  # networkx's attributes
        lines, has_quotes = pc.replace_substring_regex(lines, r"([ ,;|\t])(\{'[^\"]*\})$", r'\1"\2"'), True
    if mark == " " and b"#" in text and matches(lines, r"[ \t]#[ \t]").any():  # comments behind the cells
        lines = pc.replace_substring_regex(lines, r'^([^"]*?)[ \t]#[ \t].*', r"\1")
    bare = lines
    if has_quotes:
        # Quotes around a cell with no separator, quote or outer space in it can just be dropped.
        pad = "" if mark == " " else " *"
        cell = rf'({pad}"[^"\s{mark}]([^"\t{mark}]*[^"\s{mark}])?"{pad}|[^"{mark}]*)'
        hard = ~skipped & ~matches(lines, rf"^{cell}([{mark}]{cell})*$")
        bare = pc.replace_substring(lines, '"', "")
    rows = _read_quoted(lines, np.flatnonzero(hard).tolist(), mark)
    if mark == " ":
        cells = pc.ascii_split_whitespace(bare := pc.ascii_trim_whitespace(bare))
    else:
        cells = pc.split_pattern(bare := pc.ascii_rtrim(bare, f" \t{mark}"), mark)
    values = cells.values if mark == " " else pc.ascii_trim(cells.values, " \t")
    cells, used = pa.LargeListArray.from_arrays(cells.offsets, values), np.array(pc.not_equal(bare, ""))
    if rows:
        order = np.arange(len(lines))
        order[list(rows)], used[list(rows)] = len(lines) + np.arange(len(rows)), list(map(any, rows.values()))
        cells = pa.concat_arrays([cells, pa.array(list(rows.values()), cells.type)]).take(order)
    return cells, used


def _read_quoted(lines: pa.Array, starts: list[int], mark: str) -> dict[int, list[str]]:
    """The cells of these lines by their place. A line that continues a quoted cell has none."""
    rows: dict[int, list[str]] = {}
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    for at in starts:
        if at in rows:
            continue
        line = lines[at].as_py().replace("\t", " ") if mark == " " else lines[at].as_py()
        later = (lines[i].as_py() + "\n" for i in range(at + 1, min(len(lines), at + 1000)))
        strict = mark == " " or not re.search(rf'" +([{mark}]|$)', line)  # allows spaces behind a quote
        reader = csv.reader(chain([line + "\n"], later), delimiter=mark, skipinitialspace=True, strict=strict)
        row = [cell.strip(" \t") for cell in line.split(mark.strip(" ") or None)]
        with suppress(csv.Error):  # the quote is part of the text
            row = [c if f'{c}"' in line or '"' in c else c.strip(" \t") for c in next(reader)]
            rows |= {continued: [] for continued in range(at + 1, at + reader.line_num)}
        rows[at] = row[: max((i + 1 for i, cell in enumerate(row) if cell), default=0)]
    return rows


def _find_separator(lines: list[str], ids: Any) -> str:
    """The first of tab, semicolon, comma and bar that splits most rows; otherwise white space."""
    bare = [re.sub(r"""\{'.*\}$|"[^"]*\"""", "x", line).strip() for line in lines if line.strip(" \t,;")]
    later = bare[min(len(bare) // 2, MAX_TITLE_ROWS) :] or [""]  # these are not titles
    scores = {"space": (False, 0.499)}
    for name, mark in list(SEPARATORS.items())[:4]:
        share = sum(mark in line for line in later) / len(later)
        headed = any(headings.count_usual(line.split(mark)) >= 2 for line in lines[:4])
        scores[name] = (headed and share >= 0.01, share)
    best, spaced = max(scores, key=scores.__getitem__), [line.split() for line in later]
    if best in ("comma", "tab") and len(set(map(len, spaced))) == 1 and len(spaced[0]) > 1:
        # The commas may be decimal marks, and tabs may be mixed with spaces.
        weighted = all(len(row) > 2 and "," not in row[0] + row[1] and is_number(row[2]) for row in spaced)
        cuts = ([[*line.split(mark), ""] for line in bare] for mark in (None, "\t"))
        by_space, by_tab = (len({row[0] for row in rows} & {row[1] for row in rows}) for rows in cuts)
        if (weighted and (best == "comma" or by_space > by_tab)) or (best == "tab" and scores[best][1] < 1):
            best = "space"

    def count_ids(name: str, columns: slice) -> int:
        rows = [line.split(SEPARATORS[name]) for line in lines if SEPARATORS[name] in line or name == "tab"]
        return sum(cell in ids for cell in {cell.strip(' "') for row in rows for cell in row[columns]})

    # Another separator wins if it leaves clearly more of the graph's ids at the start of the lines.
    rival = max(SEPARATORS, key=lambda name: count_ids(name, slice(1)))
    return rival if count_ids(rival, slice(1)) > 1.2 * count_ids(best, slice(9)) else best


def _are_ids(table: Table, plain: np.ndarray, doubtful: np.ndarray) -> np.ndarray:
    """Of rows like `#python,#java`, those whose mark belongs to an id and opens no comment."""
    body = table[plain if plain.any() else doubtful]
    fitting = doubtful & (table.widths == body.usual_width())
    tagged = matches(table.text(1), "^[#%]")[plain | doubtful].any()
    if tagged or not plain.any() or fitting.sum() > max(plain.sum(), MAX_TITLE_ROWS):
        return fitting
    for row in np.flatnonzero(fitting[: plain.argmax()]).tolist():
        cells = table.row(row)
        is_header = any(headings.means(c, headings.ANY) for c in cells) or is_commented_header(cells, body)
        fitting[row] = table.separator != "space" and not is_header
    remedy = "Set comments=false to read such lines as data, or comments=true to skip them."
    table.refuse(fitting, f"this may be an id or open a comment. {remedy}")
    return fitting
