"""Numbers as people write them."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.readers.cells import copy_cells, parse_short_numbers
from nrlflow.graph.readers.table import Table, quoted

LONGEST = 32
BLOCK = 1 << 18
LARGEST = float(np.finfo(np.float32).max)
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
_NUMBER = r"[-+]?(?:\d{{1,3}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
_PATTERNS = {
    "point": re.compile(_NUMBER.format(group=",", mark=".")),
    "comma": re.compile(_NUMBER.format(group=".", mark=",")),
}


def to_number(text: str, decimal: str) -> float:
    """NaN for whatever is not a number with this decimal mark."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    if not _PATTERNS[decimal].fullmatch(text) or re.match(
        r"[-+]?0\d*[,]" if decimal == "point" else r"[-+]?0\d*[.]", text
    ):
        return np.nan
    try:
        return float(re.sub("[, '’]" if decimal == "point" else "[. '’]", "", text).replace(",", "."))
    except ValueError:
        return np.nan


def is_number(text: str) -> bool:
    return any(not np.isnan(to_number(text, decimal)) for decimal in _PATTERNS)


def is_word(text: str) -> bool:
    """Neither a number nor something written in place of one."""
    return not is_number(text) and text.lower().lstrip("+-") not in MISSING | {"inf", "infinity"}


def read_numbers(table: Table, cells: np.ndarray, decimal: str | None) -> np.ndarray:
    """The value of each cell (rows × columns), or NaN. All of them share one decimal mark."""
    flat = cells.ravel()
    values = np.empty(len(flat))
    parse_short_numbers(table.data, table.cells, flat, ord("."), values)
    if decimal is None:
        decimal = _decimal_mark(table, cells) if np.isnan(values).any() else "point"
    if decimal == "comma":
        parse_short_numbers(table.data, table.cells, flat, ord(","), values)
    rest = np.flatnonzero(np.isnan(values))
    for block, letters in _blocks(table, flat[rest]):
        try:
            values[rest[block]] = _plain_numbers(letters, decimal)
        except ValueError:
            texts, codes = table.distinct(flat[rest[block]])
            values[rest[block]] = np.array([to_number(text, decimal) for text in texts])[codes]
    return values.reshape(cells.shape)


def _blocks(table: Table, cells: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The cells as rows of bytes. A row that does not end in zero was cut short."""
    for start in range(0, len(cells), BLOCK):
        block = slice(start, start + BLOCK)
        width = min(table.cells[cells[block], 1].max(), LONGEST) + 1
        letters = np.zeros((len(cells[block]), width), np.uint8)
        copy_cells(table.data, table.cells, cells[block], letters)
        yield block, letters


def _plain_numbers(letters: np.ndarray, decimal: str) -> np.ndarray:
    if (
        letters[:, -1].any()
        or (letters == ord("_")).any()
        or (decimal == "comma" and (letters == ord(".")).any())
    ):
        raise ValueError("these need a closer look")
    if decimal == "comma":
        letters[letters == ord(",")] = ord(".")
    with np.errstate(over="ignore"):
        return letters.view(f"S{letters.shape[1]}")[:, 0].astype(np.float64)


def _decimal_mark(table: Table, cells: np.ndarray) -> str:
    """The mark that alone makes sense of some cell. `1,234` fits both, and is never guessed at."""
    flat = cells.ravel()
    if not any((letters == ord(",")).any() for _, letters in _blocks(table, flat)):
        return "point"
    doubtful = None
    for mark in b",.":
        for block, letters in _blocks(table, flat):
            for at in block.start + np.flatnonzero((letters == mark).any(axis=1)):
                text = table.texts(flat[at : at + 1])[0]
                fits = [decimal for decimal in _PATTERNS if not np.isnan(to_number(text, decimal))]
                if len(fits) == 1:
                    return fits[0]
                if fits and doubtful is None:
                    doubtful = at // cells.shape[1], text
    if doubtful is None:
        return "point"
    raise InputError(
        f"{table.place(doubtful[0])}: the comma in {quoted([doubtful[1]])} may mark decimals or thousands. "
        "Set decimal=comma or decimal=point."
    )
