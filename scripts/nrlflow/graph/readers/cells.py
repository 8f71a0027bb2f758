"""Compiled loops over the bytes of a table.

A cell is a start and a length in those bytes, so ten million lines make no Python objects. Unlike
a data frame's parser they keep each row's line number, for messages, and allow rows of any width.
"""

import numpy as np

from nrlflow.jit import kernel

TAB, NEWLINE, SPACE, QUOTE, HASH, PERCENT, OPEN_BRACE, CLOSE_BRACE, MINUS, ZERO = b'\t\n "#%{}-0'


@kernel(inline="always")
def _is_padding(byte: int, separator: int) -> bool:
    return byte == SPACE or (byte == TAB and separator != TAB)


@kernel()
def _closing_quote(data: np.ndarray, opening: int, separator: int) -> int:
    """Where a quoted cell closes, or -1 if its first quote is only part of the text."""
    at = opening + 1
    while at < len(data) - 1:
        if data[at] == QUOTE:
            if data[at + 1] != QUOTE:
                after = at + 1
                while _is_padding(data[after], separator):
                    after += 1
                ends = data[after] == separator or data[after] == NEWLINE
                return at if ends or (separator == SPACE and after > at + 1) else -1
            at += 1
        at += 1
    return -1


@kernel()
def split_cells(
    data: np.ndarray, separator: int, last_column: int, comments: bool, cells: np.ndarray, rows: np.ndarray
) -> int:
    """Fill `cells` (start, length) and `rows` (first cell, width, line), and return the number of rows.

    `data` ends with a newline; doubled quotes are undone in it. Cell 0 is kept empty, and a row
    ends at its last cell that is not. `last_column` takes the rest of its line, separators and all.
    """
    cells[0, 0] = cells[0, 1] = 0
    at, line, n_rows, n_cells = 0, 1, 0, 1
    while at < len(data):
        first_line, column, width = line, 0, 0
        while True:
            while _is_padding(data[at], separator):
                at += 1
            start = end = at
            byte = data[at]
            if comments and byte in (HASH, PERCENT):
                following = data[at + 1]
                spaced = following == SPACE or (following == TAB and separator != TAB)
                opens_line = column == 0 and (spaced or following == byte or data[at + 1] == NEWLINE)
                if opens_line or (separator == SPACE and byte == HASH and spaced and column < last_column):
                    while data[at] != NEWLINE:
                        at += 1
                    break
            closing = _closing_quote(data, at, separator) if byte == QUOTE else -1
            if column == last_column and closing >= 0 and data[closing + 1] != NEWLINE:
                closing = -1
            if closing >= 0:
                at += 1
                start = end = at
                while at < closing:
                    line += data[at] == NEWLINE
                    at += data[at] == QUOTE
                    data[end] = data[at]
                    at += 1
                    end += 1
                at += 1
                while _is_padding(data[at], separator):
                    at += 1
            else:
                # networkx writes an edge's attributes as an unquoted dictionary.
                in_braces = byte == OPEN_BRACE and column >= 2
                while data[at] != NEWLINE:
                    splits = data[at] == separator or (separator == SPACE and data[at] == TAB)
                    if splits and not in_braces and column != last_column:
                        break
                    in_braces = in_braces and data[at] != CLOSE_BRACE
                    at += 1
                end = at
                while end > start and (data[end - 1] == SPACE or data[end - 1] == TAB):
                    end -= 1
            cells[n_cells + column, 0] = start
            cells[n_cells + column, 1] = end - start
            column += 1
            if end > start:
                width = column
            if data[at] == NEWLINE:
                break
            if separator != SPACE:
                at += 1
        if width:
            rows[n_rows, 0] = n_cells
            rows[n_rows, 1] = width
            rows[n_rows, 2] = first_line
            n_rows += 1
            n_cells += width
        at += 1
        line += 1
    return n_rows


@kernel()
def hash_cells(data: np.ndarray, cells: np.ndarray, chosen: np.ndarray, salt: int, out: np.ndarray) -> None:
    for i in range(len(chosen)):
        start = cells[chosen[i], 0]
        value = np.uint64(salt) * np.uint64(0xD6E8FEB86659FD93)
        for at in range(start, start + cells[chosen[i], 1]):
            value = (value ^ np.uint64(data[at])) * np.uint64(0x9E3779B97F4A7C15)
            value ^= value >> np.uint64(29)
        out[i] = value


@kernel()
def copy_cells(data: np.ndarray, cells: np.ndarray, chosen: np.ndarray, out: np.ndarray) -> None:
    """Copy each chosen cell to a row of `out`, cut to fit."""
    for i in range(len(chosen)):
        for offset in range(min(cells[chosen[i], 1], out.shape[1])):
            out[i, offset] = data[cells[chosen[i], 0] + offset]


@kernel()
def parse_short_numbers(
    data: np.ndarray, cells: np.ndarray, chosen: np.ndarray, mark: int, out: np.ndarray
) -> None:
    """Numbers like -12.5, and NaN for all else. Up to 15 digits, one division rounds correctly."""
    for i in range(len(chosen)):
        start = cells[chosen[i], 0]
        negative = data[start] == MINUS
        value, divisor, digits, marks = 0.0, 1.0, 0, 0
        for at in range(start + negative, start + cells[chosen[i], 1]):
            if ZERO <= data[at] <= ZERO + 9:
                value = 10 * value + (data[at] - ZERO)
                divisor *= 10 if marks else 1
                digits += 1
            else:
                marks += 1 if data[at] == mark else 2
        out[i] = (-value if negative else value) / divisor if 0 < digits <= 15 and marks < 2 else np.nan
