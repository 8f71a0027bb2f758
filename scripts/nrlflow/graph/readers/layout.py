"""Finding a table's separator, and telling its rows from titles, comments and the header."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.numbers import is_number, is_word
from nrlflow.graph.readers.table import SAMPLE_ROWS, SEPARATORS, Table, quoted

MOST_TITLE_ROWS = 10
TITLE_WORDS = {"of", "by", "the", "The", "for", "and", "in", "with", "per", "on"}


def find_separator(path: Path, text: bytes, comments: bool) -> str:
    """The first of tab, semicolon, comma and bar that splits most rows; otherwise white space."""
    if re.search(rb"^[^#%{\n]*[^,;|{\n] \{'[^\n]*\}$", text[:2000], re.MULTILINE):
        return "space"  # the commas are those of networkx's dictionaries
    samples = {name: Table.sample(path, text, name, comments) for name in SEPARATORS}
    spaced = samples.pop("space")
    # The later rows, which are not titles.
    rows = {name: sample[min(len(sample) // 2, MOST_TITLE_ROWS) :] for name, sample in samples.items()}
    shares = {name: np.mean(sample.widths > 1) if len(sample) else 0 for name, sample in rows.items()}
    splitting = [name for name, share in shares.items() if share >= 0.5] or ["tab"]
    best = max(
        splitting, key=lambda name: (_has_header(samples[name]), _whole_quotes(rows[name]), shares[name])
    )
    if shares[best] < 0.5:
        return "space"
    later = spaced[spaced.lines >= rows[best].lines[0]]
    if not len(later) or not 1 < later.widths.min() == later.width:
        return best
    cells = [later.row(row) for row in range(len(later))]
    weighted = later.width >= 3 and all("," not in row[0] + row[1] and is_number(row[2]) for row in cells)
    if best == "comma" and weighted:
        return "space"  # the commas are decimal marks
    if best == "tab" and (
        shares[best] < 1 or (weighted and _shared_ids(spaced) > _shared_ids(samples[best]))
    ):
        return "space"  # tabs and spaces are mixed
    return best


def _has_header(table: Table) -> bool:
    return any(_plain_headings(table, row) >= 2 for row in range(min(len(table), 3)))


def _whole_quotes(table: Table) -> bool:
    """False if the separator has cut through a quoted cell."""
    firsts = table.texts(table[:20].column(0))
    return not firsts or not all('"' in cell for cell in firsts)


def _plain_headings(table: Table, row: int) -> int:
    return sum(map(headings.is_known, table.row(row)[:20]))


def _shared_ids(table: Table) -> int:
    return len(np.intersect1d(table.hashes(table.column(0)), table.hashes(table.column(1))))


def settle_marked_rows(table: Table, comments: bool | None) -> tuple[Table, list[str]]:
    """Decide on rows like `#python,#java`, whose mark may open a comment or belong to an id."""
    if comments is False:
        return table, []
    starts = table.cells[table.rows[:, 0], 0]
    marked = _has_mark(table, table.rows[:, 0]) & (table.data[starts - 1] != ord('"'))
    if not marked.any():
        return table, []
    if comments is None:
        others = table[~marked] if not marked.all() else table
        fitting = marked & (table.widths == others.usual_width())
        if (
            fitting.sum() > max(len(table) / 2, MOST_TITLE_ROWS)
            or _has_mark(table, table.column(1)).any()
            or marked.all()
        ):
            marked &= ~fitting
        else:
            on_top = np.arange(len(table)) < marked.argmin()
            for row in np.flatnonzero(fitting).tolist():
                is_heading = any(headings.means(cell, headings.ANY) for cell in table.row(row))
                if not (on_top[row] and (is_heading or table.separator == "space")):
                    raise InputError(
                        f"{table.place(row)}: {quoted(table.row(row)[:1])} may be an id or open a comment. "
                        "Set comments=false to read such lines as data, or comments=true to skip them."
                    )
    skipped = np.flatnonzero(marked)
    remark = f"Skipped {len(skipped):,} lines whose first cell begins with # or %"
    return table[~marked], [f"{remark}, the first at line {table.lines[skipped[0]]}."] if len(skipped) else []


def _has_mark(table: Table, cells: np.ndarray) -> np.ndarray:
    first = table.data[table.cells[cells, 0]]
    return ((first == ord("#")) | (first == ord("%"))) & (table.cells[cells, 1] > 0)


def recurs(table: Table, row: int, columns: int) -> bool:
    """Whether one of a row's first cells is found again in those of a later row, other than its copy."""
    own = np.concatenate([table[row : row + 1].column(column) for column in range(columns)])
    hashes = table.hashes(own)
    for later in (table[row + 1 : row + SAMPLE_ROWS], table[row + SAMPLE_ROWS :]):
        cells = np.array([later.hashes(later.column(column)) for column in range(columns)])
        shares_one = np.isin(cells, hashes[table.cells[own, 1] > 0]).any(axis=0)
        if (shares_one & ((cells != hashes[:, None]).any(axis=0) | (columns == 1))).any():
            return True
    return False


def words_over_numbers(table: Table, row: int) -> bool:
    """Whether a row has a word in a column that holds only numbers further down."""
    below = table[row + 1 : row + 100]
    for column, cell in enumerate(table.row(row)[:10]):
        texts = [text for text in below.texts(below.column(column)) if text]
        if texts and is_word(cell) and all(map(is_number, texts)):
            return True
    return False


def split_top(
    table: Table, text: bytes, is_data: Callable[[Table, int], bool], header: bool | None = None
) -> tuple[Table, list[str]]:
    """Take the titles and the header off a table. Also returns what was done, for the notes."""
    top = _rows_above_data(table, is_data)
    chosen = _header_row(table, top)
    if header and chosen is None:
        chosen, top = top, top + 1
    if header is False and chosen is not None:
        top, chosen = chosen, None
    body = table[top:]
    if not len(body):
        raise InputError(f"{table.path} has no rows of data. Check that it is the right file.")
    remarks = [f"Split by {'white space' if table.separator == 'space' else table.separator + 's'}."]
    titles = [row for row in range(top) if row != chosen]
    remarks += [f"Skipped line {table.lines[row]} as a title: {quoted(table.row(row))}." for row in titles]
    if chosen is not None:
        remarks.append(f"Line {table.lines[chosen]} is the header.")
        return replace(body, header=tuple(table.row(chosen))), remarks
    names = _commented_header(body, text) if header is None else ()
    remarks.append("The last comment above the rows is the header." if names else "There is no header.")
    return replace(body, header=names), remarks


def _known_headings(table: Table, row: int) -> int:
    return sum(headings.means(cell, headings.ANY) for cell in table.row(row)[:20])


def _rows_above_data(table: Table, is_data: Callable[[Table, int], bool]) -> int:
    top = 0
    # A title may look like data, but not above an unmistakable header.
    for row in range(1, min(len(table), 3)):
        sure = _plain_headings(table, row) >= 2 or headings.plain(table.row(row)[0]) in ("id", "nodeid")
        if sure and not is_data(table, row) and not any(recurs(table, above, 1) for above in range(row)):
            top = row
    while top < min(len(table), MOST_TITLE_ROWS) and not is_data(table, top):
        top += 1
        if _plain_headings(table, top - 1) >= 2 and table.widths[top - 1] == table[top:].usual_width():
            break  # whatever follows a header is data, however odd
    return top


def _header_row(table: Table, top: int) -> int | None:
    """The row above the data that is most like a header."""
    width = table[top:].usual_width()
    filled = [sum(map(bool, table.row(row))) for row in range(top)]
    if table.separator == "space":
        fitting = [
            row for row in range(top) if table.widths[row] == width and TITLE_WORDS.isdisjoint(table.row(row))
        ]
    else:
        fitting = [row for row in range(top) if table.widths[row] > 1]
    return max(fitting, key=lambda row: (filled[row], _known_headings(table, row), row), default=None)


def _commented_header(body: Table, text: bytes) -> tuple[str, ...]:
    """Headings in a comment, as in `# FromNodeId  ToNodeId`."""
    above = text[: body.cells[body.rows[0, 0], 0]].rpartition(b"\n")[0].rstrip().rpartition(b"\n")[2]
    if not (comment := re.fullmatch(rb"\s*[#%]+\s*(.+)", above)):
        return ()
    for separator in (body.separator, "space"):
        line = Table.split(body.path, comment[1] + b"\n", separator)
        names = line.row(0) if len(line) else []
        known = [headings.means(name, headings.ANY | {"u", "v"}) for name in names]
        if len(names) == body.width and sum(known) >= max(2, len(names) - 1):
            return tuple(names)
    return ()
