"""A file or data frame as a table: its separator, comments, titles and header."""

import csv
import io
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.numbers import is_number, is_word
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import MAX_LINE_BYTES, quoted, read_bytes, read_text, reading, suffix
from nrlflow.graph.readers.table import SAMPLE_ROWS, TEXT, Table

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
FRAME_READERS = {".parquet": pd.read_parquet, ".feather": pd.read_feather}
MAX_TITLE_ROWS = 10
TITLE_WORDS = {"of", "by", "the", "The", "for", "and", "in", "with", "per", "on"}


def open_table(path: Path, sheets: tuple[str, ...], options: ReadOptions) -> Any:
    """A data frame, or else text. Of a workbook with several sheets, the one that is named in `sheets`."""
    if suffix(path) not in (".xlsx", *FRAME_READERS):
        return read_text(path, options.encoding)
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


def split_text(
    origin: str, text: bytes, separator: str | None, comments: bool | None, ids: Any = frozenset()
) -> Table:
    """All rows but comments and empty ones. The graph's `ids` help to find a node table's separator."""
    parts, numbers, start, first_line = [pa.array([], TEXT)], [np.zeros(0, int)], 0, 1
    while start < len(text):  # in blocks, so that empty lines take no memory
        end = text.find(b"\n", start + (1 << 20)) % (len(text) + 1)
        block = pc.split_pattern(pa.array([text[start:end]], pa.large_binary()).view(TEXT), "\n").values
        filled = np.asarray(pc.binary_length(block)) > 0
        parts.append(block if filled.all() else block.filter(filled))
        numbers.append(first_line + np.flatnonzero(filled))
        start, first_line = end + 1, first_line + len(block)
    raw, lines = pa.chunked_array(parts), np.concatenate(numbers)
    marked, nothing = (
        np.zeros(len(raw), bool),
        f"{origin} has no rows of data. Check that it is the right file.",
    )
    if not len(raw):
        raise InputError(nothing)
    if comments is not False and (b"#" in text or b"%" in text):
        marked = np.array(pc.match_substring_regex(raw, "^ *[#%]"))
    sure = (
        marked & np.asarray(pc.match_substring_regex(raw, r"^ *(##|%%|[#%]( |$))"))
        if marked.any()
        else marked
    )
    separator = separator or _find_separator(
        raw[:20_000].filter(~sure[:20_000])[:SAMPLE_ROWS].to_pylist(), ids
    )
    cells, used = _split_cells(raw, separator, sure, text)
    table = Table(origin, cells, lines, separator=separator, raw=raw)
    if (doubtful := used & marked & ~sure).any() and comments is None:
        marked = marked & ~(doubtful & _are_ids(table, used & ~marked, doubtful))
    used &= ~marked
    if not used.any():
        raise InputError(nothing)
    table.comments = raw[: used.argmax()].filter(marked[: used.argmax()])[-50:].to_pylist()
    table.remarks = [f"Split by {separator}s."] + [f"Comments skipped: {marked.sum():,}."] * bool(
        marked.any()
    )
    return table if used.all() else table[used]


def _split_cells(
    raw: pa.ChunkedArray, separator: str, skipped: np.ndarray, text: bytes
) -> tuple[Any, np.ndarray]:
    """Each line's cells, and whether it begins a row. Arrow splits, and `csv` reads what needs quotes."""
    mark, lines, hard = SEPARATORS[separator], raw, np.zeros(len(raw), bool)
    if b"{" in text and pc.any(pc.match_substring_regex(raw[:50], r"[ ,;|\t]\{('.*)?\}$")).as_py():
        lines = pc.replace_substring_regex(
            lines, r"([ ,;|\t])(\{'[^\"]*\})$", r'\1"\2"'
        )  # networkx's attributes
    if separator == "space":
        if re.search(rb"[ \t]#[ \t]", text) and not skipped.all():
            lines = pc.replace_substring_regex(lines, r'^([^"]*?)[ \t]#[ \t].*', r"\1")
        lines = pc.ascii_trim_whitespace(lines)
    if lines is not raw or b'"' in text:
        hard = np.asarray(pc.match_substring(lines, '"')) & ~skipped
    if hard.any():
        cell = rf'( *"[^"\s{mark}]([^"\t{mark}]*[^"\s{mark}])?" *|[^"{mark}]*)'.replace(
            " *", " *" * (mark != " ")
        )
        hard &= ~np.asarray(pc.match_substring_regex(lines, rf"^{cell}([{mark}]{cell})*$"))
        lines = pc.if_else(hard, lines, pc.replace_substring(lines, '"', ""))
    blocks, filled, rows = [], [], {}
    for block in lines.chunks:
        block = pc.ascii_rtrim(block, f" \t{mark}")
        cells = pc.ascii_split_whitespace(block) if mark == " " else pc.split_pattern(block, mark)
        blocks.append(pa.LargeListArray.from_arrays(cells.offsets, pc.ascii_trim(cells.values, " \t")))
        filled.append(np.asarray(pc.binary_length(block)) > 0)
    cells, used = pa.concat_arrays(blocks), np.concatenate(filled)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    for at in np.flatnonzero(hard).tolist():
        if used[at]:
            line = lines[at].as_py()
            following = (raw[i].as_py() + "\n" for i in range(at + 1, min(len(raw), at + 1000)))
            first = (line.replace("\t", " ") if mark == " " else line) + "\n"
            padded = mark != " " and re.search(rf'" +([{mark}]|$)', line)
            reader = csv.reader(
                chain([first], following), delimiter=mark, skipinitialspace=True, strict=not padded
            )
            with suppress(csv.Error):  # the quote is part of the text
                row = [c if f'{c}"' in line or '"' in c else c.strip(" \t") for c in next(reader)]
                rows[at] = row[: max((i + 1 for i, c in enumerate(row) if c), default=0)]
                used[at], used[at + 1 : at + reader.line_num] = bool(rows[at]), False
    if rows:
        order = np.arange(len(raw))
        order[list(rows)] = len(raw) + np.arange(len(rows))
        cells = pa.concat_arrays([cells, pa.array(list(rows.values()), cells.type)]).take(order)
    return cells, used


def _find_separator(lines: list[str], ids: set[str]) -> str:
    """The first of tab, semicolon, comma and bar that splits most rows; otherwise white space."""
    bare = [re.sub(r"""\{'.*\}$|"[^"]*\"""", "x", line).strip() for line in lines if line.strip(" \t,;")]
    later = bare[min(len(bare) // 2, MAX_TITLE_ROWS) :] or [""]  # these are not titles
    shares = {name: np.mean([mark in line for line in later]) for name, mark in list(SEPARATORS.items())[:4]}
    tops = {name: [line.replace('"', "").split(SEPARATORS[name]) for line in lines[:3]] for name in shares}
    headed = {name: any(headings.count_usual(row) >= 2 for row in tops[name]) for name in shares}
    splitting = [name for name in shares if shares[name] >= (0.01 if headed[name] else 0.5)]
    best = max(splitting, key=lambda name: (headed[name], shares[name]), default="space")
    spaced = [line.split() for line in later]
    if best in ("comma", "tab") and len(set(map(len, spaced))) == 1 and len(spaced[0]) > 1:
        weighted = all(len(row) > 2 and "," not in row[0] + row[1] and is_number(row[2]) for row in spaced)
        # The commas are decimal marks, or tabs and spaces are mixed.
        cuts = ([[*line.split(mark), ""] for line in bare] for mark in (None, "\t"))
        by_space, by_tab = (len({row[0] for row in rows} & {row[1] for row in rows}) for rows in cuts)
        if (weighted and (best == "comma" or by_space > by_tab)) or (best == "tab" and shares[best] < 1):
            best = "space"
    hits = {
        name: len({line.split(mark)[0].strip(' "') for line in lines if mark in line or mark == "\t"} & ids)
        for name, mark in SEPARATORS.items()
    }
    hits[best] = max(
        hits[best], len({c for line in lines for c in line.split(SEPARATORS[best])[1:9] if c in ids})
    )
    return max(hits, key=lambda name: (hits[name] * (1.2 if name == best else 1), name == best))


def _are_ids(table: Table, plain: np.ndarray, doubtful: np.ndarray) -> np.ndarray | bool:
    """Of rows like `#python,#java`, those whose mark belongs to an id and opens no comment."""
    fitting = doubtful & (table.widths == table[plain if plain.any() else doubtful].usual_width())
    tagged = pc.any(pc.match_substring_regex(table[plain | doubtful].text(1), "^[#%]")).as_py()
    if tagged or not plain.any() or fitting.sum() > max(plain.sum(), MAX_TITLE_ROWS):
        return fitting
    for row in np.flatnonzero(fitting[: plain.argmax()]).tolist():
        cells = table.row(row)
        fitting[row] = table.separator != "space" and not (
            any(headings.means(cell, headings.ANY) for cell in cells) or _is_header(cells, table[plain], True)
        )
    table.refuse(
        fitting,
        "this may be an id or open a comment. Set comments=false to read such lines as data, or "
        "comments=true to skip them.",
    )
    return False


def words_over_numbers(cells: list[str], below: Table) -> bool:
    """Whether a row has a word in a column that holds only numbers further down."""
    columns = (below[:100].sample(column) for column, cell in enumerate(cells[:10]) if is_word(cell))
    return any(texts and all(map(is_number, texts)) for texts in columns)


def _is_header(cells: list[str], body: Table, glued: bool) -> bool:
    """Whether a comment holds the headings, as `# FromNodeId ToNodeId` does."""
    if len(cells) < body.usual_width() or not all(
        is_word(cell) and ":" not in cell for cell in cells if cell
    ):
        return False
    usual = sum(headings.means(cell, headings.ANY | {"u", "v", "i", "j"}) for cell in cells)
    if body.separator == "space":
        starts_well = headings.count_usual(cells[:2]) == 2 or headings.plain(cells[0]) in ("id", "u", "i")
        named = usual >= max(2, len(cells) - 1) or starts_well or headings.numbered_pair(cells)
        return len(cells) == body.width and bool(named)
    is_tabular = (glued or body.separator == "tab") and words_over_numbers(cells, body)
    return len(cells) >= body.width and bool(usual >= 2 or headings.numbered_pair(cells) or is_tabular)


def take_header(table: Table, is_data: Callable[[int], bool], header: bool | None = None) -> Table:
    """Take the titles and the header off a text file's rows."""
    rows, top = table.cells[: MAX_TITLE_ROWS + 1].to_pylist(), 0
    for row in range(1, min(len(rows), 6)):  # a title may look like data, but not above a sure header
        sure = headings.count_usual(rows[row]) >= 2 or headings.plain(rows[row][0]) in ("id", "nodeid")
        below = set(table[row : row + SAMPLE_ROWS].text(0).to_pylist())
        if (
            sure
            and not top
            and rows[row] not in rows[:row]
            and below.isdisjoint(filter(None, (r[0] for r in rows[:row])))
        ):
            top = 0 if is_data(row) else row
    while top < min(len(rows), MAX_TITLE_ROWS) and not is_data(top):
        top += 1
        if headings.count_usual(rows[top - 1]) >= 2 and len(rows[top - 1]) >= table[top:].usual_width():
            break  # whatever follows a header is data, however odd
    fitting = [row for row in range(top) if len(rows[row]) > 1 or table[top:].width == 1]
    if table.separator == "space":
        fitting = [row for row in fitting if TITLE_WORDS.isdisjoint(rows[row])]
        fitting = [
            r
            for r in fitting
            if len(rows[r]) == table[top:].usual_width() or headings.count_usual(rows[r]) == len(rows[r])
        ]
    chosen = max(
        fitting, key=lambda r: (sum(map(bool, rows[r])), headings.count_usual(rows[r]), r), default=None
    )
    if header and chosen is None and top < len(rows):
        chosen, top = top, top + 1
    if header is False and chosen is not None:
        top, chosen = chosen, None
    if not len(body := table[top:]):
        raise InputError(f"{table.origin} has no rows of data. Check that it is the right file.")
    body.remarks += [
        f"Skipped line {table.lines[r]} as a title: {quoted(rows[r])}." for r in range(top) if r != chosen
    ]
    if chosen is not None:
        body.remarks.append(f"Line {table.lines[chosen]} is the header.")
        return replace(body, header=tuple(rows[chosen]))
    if header is None and table.comments and (comment := table.comments[-1].lstrip("#% \t").rstrip()):
        for separator in (table.separator, "space"):
            cells = [cell.strip(' "') for cell in comment.split(SEPARATORS[separator].strip(" ") or None)]
            if _is_header(cells, replace(body, separator=separator), " " not in table.comments[-1][:2]):
                body.remarks.append("The last comment above the rows is the header.")
                return replace(body, header=tuple(cells))
    body.remarks.append("There is no header.")
    return body
