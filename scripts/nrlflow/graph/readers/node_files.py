"""What files of labels, features and text share: each says something about each id."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.layout import find_separator, settle_marked_rows, split_top, words_over_numbers
from nrlflow.graph.readers.numbers import is_number, is_word
from nrlflow.graph.readers.objects import mat_variable
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import NO_LAST_COLUMN, SEPARATORS, Table, quoted, read_text, suffix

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


def has_suffix(source: NodeSource, wanted: str) -> bool:
    return isinstance(source, str | os.PathLike) and suffix(Path(source)) == wanted


def mat_rows(source: NodeSource, usual_names: tuple[str, ...]) -> Entries:
    matrix = mat_variable(Path(str(source)), usual_names)
    matrix = matrix.T if matrix.shape[0] == 1 else matrix
    ids = [str(row) for row in range(matrix.shape[0])]
    return Entries(str(source), ids, matrix, remarks=["The rows are the nodes 0, 1, 2 and so on."])


def read_mapping(source: Any, kind: str, options: ReadOptions) -> Any:
    """The entries of a mapping, a pandas series or a JSON object; None for any other file."""
    origin = f"the {kind} mapping"
    if has_suffix(source, ".json"):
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


def listed(value: Any, origin: str) -> list[str]:
    if isinstance(value, Mapping):
        raise InputError(f"{origin}: each id needs a value or a list of values, not {quoted([value])}.")
    values = value if isinstance(value, Collection) and not isinstance(value, str) else [value]
    return [str(item) for item in values if isinstance(item, str) or str(item) not in ("None", "nan", "<NA>")]


def read_node_table(
    source: NodeSource, known: Collection[str], options: ReadOptions, named: list[Any], prose: bool = False
) -> tuple[Table, int, Entries]:
    """A table, the column of its ids, and entries that still lack their values.

    `named` are the columns that the user asked for. With `prose`, a lone text takes the rest of its line.
    """
    path = Path(str(source))
    text = read_text(path, options.encoding)
    comments = options.comments
    if comments is None:
        comments = not any(name.startswith(("#", "%")) for name in known)
    separator, likely_key = _find_ids(path, text, comments, known)
    names = {
        name.casefold() for name in (*named, options.columns.id) if isinstance(name, str) and is_word(name)
    }

    def split(last: int = NO_LAST_COLUMN) -> tuple[Table, list[str]]:
        table, skipped = settle_marked_rows(Table.split(path, text, separator, comments, last), comments)
        table, remarks = split_top(table, text, partial(_is_entry, known, names, likely_key))
        return table, remarks + skipped

    table, remarks = split(1) if prose and separator == "space" else split()
    key = _id_column(table, known, options)
    if (
        prose
        and key == 0
        and table.widths.max() > 2
        and (len(table.header) == 2 or not (table.header or named))
    ):
        table, remarks = split(1)
    if table.width < 2:
        raise InputError(f"{table.place(0)}: each line needs an id and then its values. Add a column of ids.")
    ids = table.texts(table.column(key))
    if "" in ids:
        raise InputError(f"{table.place(ids.index(''))}: the id is missing. Fill it in or remove the line.")
    remarks.append(f"The ids are in {table.name(key)}.")
    return (
        table,
        key,
        Entries(str(path), ids, None, table.header[key] if table.header else "", table.lines, remarks),
    )


def _find_ids(path: Path, text: bytes, comments: bool, known: Collection[str]) -> tuple[str, int]:
    """The separator and column that cut out the graph's ids, however many commas the rest of a line has."""
    usual = find_separator(path, text, comments)
    samples = {name: Table.sample(path, text, name, comments) for name in SEPARATORS}
    first_column = {name: sum(_matches(rows[rows.widths > 1], known, 1)) for name, rows in samples.items()}
    best = max(first_column, key=first_column.__getitem__)
    hits = (
        _matches(samples[usual], known, samples[usual].usual_width())
        if samples[usual].usual_width() > 1
        else [0]
    )
    if first_column[best] > 1.2 * hits[0] and first_column[best] >= max(hits):
        return best, 0
    if not any(hits) and any(_matches(samples["comma"], known, 1)):
        return "comma", 0  # ids alone, which is reported later
    return usual, 0 if hits[0] else int(np.argmax(hits))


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
    if row == 0 and says_id and (says_more or words_over_numbers(table, row)):
        return False
    if own in known or is_number(own):
        return True
    others = {text for text in below.texts(below.from_column(0)[1][:2000]) if text}
    named = any(map(headings.is_known, cells))
    is_full = len(cells) == below.usual_width()
    if not says_id and (
        not others.isdisjoint(cells) or (is_full and not named and any(map(is_number, cells)))
    ):
        return True
    lone = sum(map(bool, cells)) == 1 < below.usual_width() and (" " in cells[0] or row == 0)
    return not (says_id or named or lone or words_over_numbers(table, row))


def _id_column(table: Table, known: Collection[str], options: ReadOptions) -> int:
    wanted = options.columns.id
    if wanted is not None and (str(wanted).isdecimal() or table.header):
        return table.locate(wanted, "id")
    if not table.header:
        return 0
    hits = _matches(table[:: max(1, len(table) // 20_000)], known, table.width)
    columns = [column for column, count in enumerate(hits) if count >= max(hits) / 10]
    # Row numbers and classes match numeric ids by chance, so a heading counts for more than matches.
    if named := headings.find(table.header, headings.ID | headings.USER | headings.ITEM, columns):
        best = max(named, key=hits.__getitem__)
        if hits[best] >= max(hits) / 2 or headings.means(table.header[best], {"id", "node"}):
            return best
    unlabelled = [column for column in columns if not headings.means(table.header[column], headings.LABEL)]
    return next((column for column in unlabelled if hits[column] >= max(hits) / 2), columns[0])


def ask_for_column(table: Table, columns: list[int], role: str) -> list[int]:
    names = [table.header[column] for column in columns]
    raise InputError(
        f"{table.path}: the {role} could be in any of the columns {quoted(names, 12)}. "
        f'Choose one with columns="{{{role}: HEADING}}".'
    )
