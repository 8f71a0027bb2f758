"""Which columns of an edge list hold the ends and the weight."""

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.numbers import is_number, is_word, to_number
from nrlflow.graph.readers.options import Column, Columns
from nrlflow.graph.readers.table import SAMPLE_ROWS, Table, quoted

UNIX_TIMES_FROM = 3e8  # 1979
_EXAMPLE = 'as in columns="[1, 3]" or columns="{source: HEADING, target: HEADING}"'


def end_columns(table: Table, columns: Columns) -> tuple[int, int]:
    """The columns of the sources and of the targets."""
    if table.width < 2:
        raise InputError(
            f"{table.place(0)}: an edge needs two ids, but the line is {quoted(table.row(0))}. "
            "Separate them by a comma, semicolon, tab, bar or space."
        )
    given = {"source": columns.source, "target": columns.target}
    if table.header or not holds_dictionaries(table, 2):
        given["weight"] = columns.weight
    at = {
        role: table.locate(name, role)
        for role, name in given.items()
        if name is not None and name is not False
    }
    if len(set(at.values())) < len(at):
        raise InputError(f"{table.path}: the source, target and weight must be different columns.")
    free = [column for column in range(table.width) if column not in at.values()]
    guessing = "source" not in at and "target" not in at
    if table.header:
        if guessing and (pair := _headed_ends(table.header, free)):
            return pair
        # An empty heading is that of a data frame's row numbers.
        unlikely = headings.WEIGHT | {"", "index", "unnamed0", "edgeid", "row", "timestamp", "date", "time"}
        likely = [column for column in free if headings.plain(table.header[column]) not in unlikely]
        free = free if table.width == 2 and "weight" not in map(headings.plain, table.header) else likely
    elif guessing:
        _refuse_uneven_rows(table)
        free = [column for column in free if column > 0 or table.cells[table.column(0), 1].any()]
    for role in ("source", "target"):
        if role not in at and not free:
            raise InputError(
                f"{table.path} has no column for the {role} of an edge. Name the two, {_EXAMPLE}."
            )
        at[role] = at[role] if role in at else free.pop(0)
    if guessing and free:
        _refuse_other_ends(table[:SAMPLE_ROWS], at["source"], at["target"], free[0])
    return at["source"], at["target"]


def _headed_ends(header: tuple[str, ...], free: list[int]) -> tuple[int, int] | None:
    timeless = [column for column in free if not headings.means(header[column], headings.TIME)]
    for source_words, target_words in ((headings.SOURCE, headings.TARGET), (headings.USER, headings.ITEM)):
        sources = headings.find(header, source_words, timeless)
        targets = headings.find(header, target_words, timeless)
        if sources and targets and sources[0] != targets[0]:
            return sources[0], targets[0]
    return headings.numbered_pair(header, free)


def _refuse_other_ends(sample: Table, source: int, target: int, third: int) -> None:
    """Row numbers in front, or a relation in the middle, would otherwise pass as nodes."""
    first, second, other = (sample.texts(sample.column(column)) for column in (source, target, third))
    ids, others = {*first, *second}, set(other) - {""}
    numbered = any(first == [str(row + start) for row in range(len(first))] for start in (0, 1))
    if all(map(is_number, others)):
        repeating = len(first) >= 20 and len(set(second)) < len(first) / 2
        suspect = numbered and repeating and len(others.intersection(second)) > max(len(others) / 2, 5)
    else:
        suspect = set(first).isdisjoint(second) and (numbered or len(others & ids) > len(others) / 4)
    if suspect:
        raise InputError(
            f"{sample.path}: {sample.name(third)} seems to hold ids too, so it is unclear which columns "
            f"are the ends of an edge. Name them, {_EXAMPLE}."
        )


def _refuse_uneven_rows(table: Table) -> None:
    """Without a header, the rows must be alike: two ids, then perhaps a weight and a time."""
    usual = table.usual_width()
    odd = np.flatnonzero((table.widths != usual) & (np.maximum(table.widths, usual) > 2))
    if len(odd) and not (usual == 3 and table.widths[odd[0]] < 3):
        raise InputError(
            f"{table.place(odd[0])} has {table.widths[odd[0]]} cells ({quoted(table.row(odd[0]), 5)}) "
            f"where most lines have {usual}. Give all edges a weight or none, and put quotes around ids "
            f"that contain a {table.separator}. Begin a title with #. "
            "For an adjacency list, set format=adjlist."
        )
    if usual > 4:
        raise InputError(
            f"{table.path} has {usual} columns and no header. Say which hold the edges, as in "
            'columns="[1, 2]", or set format=adjlist for an adjacency list.'
        )


def weight_column(table: Table, others: list[int], wanted: Column | None) -> int | None:
    """The column of weights or of networkx's dictionaries among `others`, if there is one."""
    if wanted is False:
        return None
    if not table.header and 2 in others and holds_dictionaries(table, 2) and not str(wanted).isdecimal():
        return 2
    if wanted is not None:
        return table.locate(wanted, "weight")
    if not table.header:
        return 2 if 2 in others and _holds_amounts(table, 2) else None
    names = [headings.plain(heading) for heading in table.header]
    if exact := [column for column in others if names[column] == "weight"]:
        return exact[0]
    others = [
        column
        for column in others
        if names[column] not in ("", "unnamed0")
        and not headings.means(table.header[column], headings.NOT_WEIGHT)
    ]
    named = headings.find(table.header, headings.WEIGHT, others)
    found = (
        named if len(named) == 1 else [column for column in named or others if _holds_amounts(table, column)]
    )
    if len(found) > 1:
        raise InputError(
            f"{table.path}: the weight could be {quoted((table.header[column] for column in found), 6)}. "
            'Choose one with columns="{weight: HEADING}", or none with columns="{weight: false}".'
        )
    return found[0] if found else None


def holds_dictionaries(table: Table, column: int) -> bool:
    sample = table[:SAMPLE_ROWS]
    return any(text.startswith("{") for text in sample.texts(sample.column(column)))


def _holds_amounts(table: Table, column: int) -> bool:
    """Whether a column with no telling heading holds numbers, other than Unix times."""
    cells = table.column(column)
    cells = cells[table.cells[cells, 1] > 0]
    texts = table.texts(cells[:: len(cells) // SAMPLE_ROWS + 1])
    numbers = list(filter(is_number, texts))
    if not numbers:
        return bool(texts) and not table.header and not any(map(is_word, texts))  # all NaN
    return not all(to_number(text, "point") >= UNIX_TIMES_FROM for text in numbers)
