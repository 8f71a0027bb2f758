"""A text file as rows of cells."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from nrlflow.errors import InputError, nearest
from nrlflow.graph.readers.cells import hash_cells, split_cells
from nrlflow.graph.readers.options import Column

SEPARATORS = {"tab": b"\t", "semicolon": b";", "comma": b",", "bar": b"|", "space": b" "}
UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
NOT_TEXT = {".xlsx", ".xls", ".ods", ".parquet", ".feather", ".pkl", ".pickle", ".gpickle", ".npy", ".rds"}
NO_LAST_COLUMN = 1 << 62
SAMPLE_BYTES = 1 << 18
SAMPLE_ROWS = 500


def suffix(path: Path) -> str:
    """The suffix that names the format: `.csv` for `edges.csv.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in UNPACK else path).suffix.lower()


def quoted(values: Iterable[Any], most: int = 3) -> str:
    """A few values for a message."""
    texts = [str(value) for value in islice(values, most + 1)]
    shown = [repr(text if len(text) <= 60 else text[:60] + "…") for text in texts[:most]]
    return ", ".join(shown + ["…"] * (len(texts) > most))


def read_bytes(path: Path) -> bytes:
    if suffix(path) in NOT_TEXT:
        raise InputError(f"{path}: {suffix(path)} files are not read. Save the table as CSV.")
    if suffix(path) in (".zip", ".tar", ".tgz"):
        raise InputError(f"{path} is an archive. Unpack it and name the file inside.")
    try:
        return UNPACK.get(path.suffix.lower(), bytes)(path.read_bytes())
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path} cannot be read: {cause}. Check the path and that the file is whole."
        ) from None


def read_text(path: Path, encoding: str) -> bytes:
    """The file as UTF-8, with no byte-order mark and a newline after each line."""
    raw = read_bytes(path)
    remedy = "Save it as UTF-8, or name its encoding, as in encoding=cp1252 or encoding=utf-16."
    try:
        is_done = encoding == "utf-8" and raw.isascii()  # saves two copies of a large file
        text = raw if is_done else raw.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding} text. {remedy}") from None
    if (at := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, at) + 1
        raise InputError(f"{path}, line {line}: a NUL character is no part of a text file. {remedy}")
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not text.endswith(b"\n"):
        text += b"\n"
    # Excel's hint at the separator, and the fence around a table copied from Markdown.
    if hint := re.match(rb'"?sep=."?(?=\n)|```\w*(?=\n)', text):
        text = text[hint.end() :]
        if hint[0].startswith(b"`"):
            text = text.rstrip().removesuffix(b"```") + b"\n"
    return text


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` and `rows` are as `split_cells` leaves them; comments and empty rows are gone."""

    path: Path
    separator: str
    data: np.ndarray
    cells: np.ndarray
    rows: np.ndarray
    header: tuple[str, ...] = ()

    @classmethod
    def split(
        cls, path: Path, text: bytes, separator: str, comments: bool = True, last: int = NO_LAST_COLUMN
    ) -> Self:
        mark = SEPARATORS[separator]
        lines = text.count(b"\n")
        most = lines + text.count(mark) + (text.count(b"\t") if separator == "space" else 0)
        cells, rows = np.empty((most + 1, 2), np.int64), np.empty((lines, 3), np.int64)
        data = np.frombuffer(text, np.uint8).copy()
        return cls(
            path, separator, data, cells, rows[: split_cells(data, mark[0], last, comments, cells, rows)]
        )

    @classmethod
    def sample(cls, path: Path, text: bytes, separator: str, comments: bool) -> Self:
        """The first rows alone."""
        size = SAMPLE_BYTES
        while True:
            table = cls.split(path, text[: text.find(b"\n", size) + 1 or None], separator, comments)
            if len(table) >= 20 or size >= len(text):
                return table[:SAMPLE_ROWS]
            size *= 8

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return replace(self, rows=self.rows[rows])

    @property
    def widths(self) -> np.ndarray:
        return self.rows[:, 1]

    @property
    def lines(self) -> np.ndarray:
        return self.rows[:, 2]

    @property
    def width(self) -> int:
        return len(self.header) or int(self.widths.max(initial=0))

    def usual_width(self) -> int:
        return int(np.bincount(self.widths[:SAMPLE_ROWS], minlength=1).argmax())

    def column(self, column: int) -> np.ndarray:
        """The cells of a column; the empty cell where a row is too short."""
        return np.where(column < self.widths, self.rows[:, 0] + column, 0)

    def from_column(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the cells of all that stands in or after a column."""
        counts = np.maximum(self.widths - column, 0)
        rows = np.repeat(np.arange(len(self)), counts)
        return rows, np.arange(len(rows)) + (self.rows[:, 0] + column - (counts.cumsum() - counts))[rows]

    def texts(self, cells: np.ndarray) -> list[str]:
        view = self.data.data
        starts, lengths = self.cells[cells].T.tolist()
        return [str(view[at : at + length], "utf-8") for at, length in zip(starts, lengths, strict=True)]

    def row(self, row: int) -> list[str]:
        return self.texts(self.rows[row, 0] + np.arange(self.widths[row]))

    def hashes(self, cells: np.ndarray, salt: int = 1) -> np.ndarray:
        out = np.empty(len(cells), np.uint64)
        hash_cells(self.data, self.cells, cells, salt, out)
        return out

    def distinct(self, cells: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The different texts in order of appearance, and for each cell the index of its text."""
        import pandas as pd

        salt = 1
        while True:
            codes, values = pd.factorize(self.hashes(cells, salt))
            examples = np.empty(len(values), np.int64)
            examples[codes] = cells
            # A second hash shows whether two texts shared the first, far faster than comparing them.
            if (self.hashes(cells, salt + 1) == self.hashes(examples, salt + 1)[codes]).all():
                return self.texts(examples), codes
            salt += 2

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def name(self, column: int) -> str:
        heading = self.header[column] if column < len(self.header) else ""
        return f"column {column + 1}" + (f" ({heading})" if heading else "")

    def locate(self, wanted: Column, role: str) -> int:
        """The column that the user gave as `columns.<role>`."""
        for spelling in (str, str.casefold):
            headings = [spelling(heading) for heading in self.header]
            if isinstance(wanted, str) and spelling(wanted) in headings:
                return headings.index(spelling(wanted))
        if str(wanted).isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        hint = f"give a position from 1 to {self.width}."
        if self.header and not str(wanted).isdecimal():
            hint = f"its columns are {quoted(self.header, 12)}; {nearest(str(wanted), self.header)}"
        raise InputError(f"{self.path} has no column {wanted!r} for columns.{role}: {hint}")

    def refuse_wide_rows(self) -> None:
        if len(wide := np.flatnonzero(self.widths > self.width)):
            raise InputError(
                f"{self.place(wide[0])} has {self.widths[wide[0]]} cells but the header has {self.width}. "
                f"Give each column a heading, and put quotes around values that contain a {self.separator}."
            )
