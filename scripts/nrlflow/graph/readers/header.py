"""Which rows at the top of a text file are titles, and which is the header."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.numbers import is_number, is_word
from nrlflow.graph.readers.options import Columns
from nrlflow.graph.readers.sources import quoted
from nrlflow.graph.readers.table import SAMPLE_ROWS, SEPARATORS, TEXT, Table

MAX_TITLE_ROWS = 10
TITLE_WORDS = {"of", "by", "the", "The", "for", "and", "in", "with", "per", "on"}
# These are a header even where, as in a graph of words, they are also nodes.
SURE_HEADINGS = ({"source", "target"}, {"from", "to"}, {"src", "dst"})
_NUMBERING = re.compile(r"\d+|(?<=[_ ])\w$")


def take_header(table: Table, is_data: Callable[[int], bool], header: bool | None = None) -> Table:
    """Take the titles and the header off the rows. `is_data` is `is_edge` or `is_entry`."""
    rows, width = table.cells[: MAX_TITLE_ROWS + 1].to_pylist(), table[1 : SAMPLE_ROWS + 1].usual_width()
    # A title may look like data, but not above a sure header, if it begins unlike any row of data.
    firsts, top = table[:SAMPLE_ROWS].text(0).to_pylist(), 0
    for row, cells in enumerate(rows[1:6], 1):
        sure = headings.count_usual(cells) >= 2 or headings.plain(cells[0]) in ("id", "nodeid")
        if sure and not top and set(firsts[row:]).isdisjoint(filter(None, firsts[:row])):
            top = 0 if cells in rows[:row] or is_data(row) else row
    while top < min(len(rows), MAX_TITLE_ROWS) and not is_data(top):
        top += 1
        width = table[top : top + SAMPLE_ROWS].usual_width()
        if headings.count_usual(rows[top - 1]) >= 2 and len(rows[top - 1]) >= width:
            break  # whatever follows a header is data, however odd
    fitting = [r for r in range(top) if _may_be_header(rows[r], width, table.separator)]
    ranks = {r: (sum(map(bool, rows[r])), headings.count_usual(rows[r]), r) for r in fitting}
    chosen = max(ranks, key=ranks.__getitem__, default=None)
    if header and chosen is None and top < len(rows):
        chosen, top = top, top + 1
    if header is False and chosen is not None:
        top, chosen = chosen, None
    if not len(body := table[top:]):
        raise InputError(f"{table.origin} has no rows of data. Check that it is the right file.")
    titles = [r for r in range(top) if r != chosen]
    body.remarks += [f"Skipped line {table.lines[r]} as a title: {quoted(rows[r])}." for r in titles]
    if chosen is not None:
        body.remarks.append(f"Line {table.lines[chosen]} is the header.")
        return replace(body, header=tuple(rows[chosen]))
    for separator in (table.separator, "space") if header is None and table.comments else ():
        comment, mark = table.comments[-1], SEPARATORS[separator].strip(" ") or None
        cells = [cell.strip(' "') for cell in comment.lstrip("#% \t").rstrip().split(mark)]
        if cells and is_commented_header(cells, replace(body, separator=separator), " " not in comment[:2]):
            body.remarks.append("The last comment above the rows is the header.")
            return replace(body, header=tuple(cells))
    body.remarks.append("There is no header.")
    return body


def _may_be_header(cells: list[str], width: int, separator: str) -> bool:
    """A title is one cell or, split at spaces, some words of prose."""
    fits = len(cells) == width or headings.count_usual(cells) == len(cells)
    return (len(cells) > 1 or width == 1) and (
        separator != "space" or (fits and TITLE_WORDS.isdisjoint(cells))
    )


def is_commented_header(cells: list[str], body: Table, glued: bool = True) -> bool:
    """Whether a comment holds the headings, as `# FromNodeId ToNodeId` does. `#from` is `glued`."""
    if len(cells) < body.width or not all(is_word(cell) and ":" not in cell for cell in cells if cell):
        return False
    usual = sum(headings.means(cell, headings.ANY | {"u", "v", "i", "j"}) for cell in cells)
    if body.separator == "space":
        starts_well = headings.count_usual(cells[:2]) == 2 or headings.plain(cells[0]) in ("id", "u", "i")
        named = usual >= max(2, len(cells) - 1) or starts_well or headings.numbered_pair(cells)
        return len(cells) == body.width and bool(named)
    is_tabular = (glued or body.separator == "tab") and words_over_numbers(cells, body)
    return bool(usual >= 2 or headings.numbered_pair(cells) or is_tabular)


def words_over_numbers(cells: list[str], below: Table) -> bool:
    """Whether a row has a word in a column that holds only numbers further down."""
    columns = (below[:100].sample(column) for column, cell in enumerate(cells[:10]) if is_word(cell))
    return any(texts and all(map(is_number, texts)) for texts in columns)


def _names_columns(table: Table, row: int, asked: list[str], min_width: int) -> bool:
    """Whether a row has a heading that the user gave, or begins with the empty one of pandas' index."""
    cells = table.row(row)
    is_indexed = row == 0 and not cells[0] and len(cells) >= min_width and bool(table[:100].sample(0))
    return is_indexed or any(is_word(cell) and cell.casefold() in asked for cell in cells)


def _is_odd(cells: list[str], below: Table, usual: int) -> bool | None:
    """Whether a row is unlike those below it; None if its form does not tell."""
    if sum(map(bool, cells)) == 1 < below.usual_width():
        return True
    if (
        any(map(is_number, cells))
        and headings.count_usual(cells) < usual
        and len(cells) == below.usual_width()
    ):
        return False
    return words_over_numbers(cells, below) or None


def is_edge(table: Table, columns: Columns, row: int) -> bool:
    """Whether a row at the top is an edge, and not a title or header."""
    cells, below = table.row(row), table[row + 1 : row + SAMPLE_ROWS]
    if _names_columns(table, row, columns.headings("source", "target", "weight", "time"), min_width=3):
        return False
    if any(pair <= set(map(str.casefold, cells)) for pair in SURE_HEADINGS):
        return False
    if not any(map(is_word, cells[:2])) or not _looks_like_heading(cells, below, table.lines[row : row + 4]):
        return True
    # Even so it is an edge if one of its ends is found again in a later row, other than its copy.
    own, ends = pa.array(filter(None, cells[:2]), TEXT), [table[row + 1 :].text(c) for c in (0, 1)]
    is_copy = np.all(
        [np.asarray(pc.equal(end, cell)) for end, cell in zip(ends, cells, strict=False)], axis=0
    )
    return any((np.asarray(pc.is_in(end, own)) & ~is_copy).any() for end in ends)


def _looks_like_heading(cells: list[str], below: Table, lines: np.ndarray) -> bool:
    gaps = np.diff(lines)
    set_apart = len(gaps) > 1 and gaps[0] > 1 and (gaps[1:] == 1).all() and not is_number(cells[-1])
    if below.separator == "space" and (
        set_apart or (0 < below.usual_width() < len(cells) and is_word(cells[-1]))
    ):
        return True
    if (odd := _is_odd(cells, below, usual=2)) is not None:
        return odd
    # user_1,user_2 is a header, unless the rows below look just like it.
    shapes = {_NUMBERING.sub("", text) for text in set(below.cells.flatten()[:2000].to_pylist()) - set(cells)}
    if any(_NUMBERING.sub("", cell) in shapes for cell in cells[:2] if cell):
        return False
    usual = sum(headings.means(cell, headings.ANY) for cell in cells)
    return bool(usual >= 2 or cells[:2] == ["u", "v"] or headings.numbered_pair(cells))


def is_entry(table: Table, columns: Columns, known: set[str], key: int, row: int) -> bool:
    """Whether a row at the top is about a node, whose id is in the column `key` and may be `known`."""
    cells, below = table.row(row), table[row + 1 : row + 100]
    if len(cells) == 2 < below.usual_width() and cells == [str(len(table) - 1), str(below.usual_width() - 1)]:
        return False  # word2vec's line of sizes
    own = "".join(cells[key : key + 1])
    asked = [] if own in known else columns.headings("id", "label", "name", "text", "features")
    if _names_columns(table, row, asked, min_width=2):
        return False
    says_id = headings.plain(own) in headings.ID
    if own in known or is_number(own):
        says_more = any(headings.plain(c) in headings.LABEL | headings.TEXT for c in cells if c != own)
        return not (row == 0 and says_id and (says_more or words_over_numbers(cells, below)))
    recurs = not set(below.cells.flatten()[:2000].to_pylist()).isdisjoint(filter(None, cells))
    return not says_id and (recurs or not (headings.count_usual(cells) or _is_odd(cells, below, usual=1)))
