"""The one kind of table that files and data frames become, held by Arrow."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError, nearest
from nrlflow.graph.readers.numbers import parse_numbers
from nrlflow.graph.readers.options import Column
from nrlflow.graph.readers.sources import quoted

TEXT = pa.large_string()
SAMPLE_ROWS = 500
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
ALL = slice(None)


@dataclass(eq=False)
class Table:
    """`cells` are typed columns, or for a text file a list of cells for each row, of any width.

    Messages call row i `unit` `lines[i]`. Of a text file, `content` is the whole text, and
    `comments` are those above the rows. `remarks` tell the user how the table was read.
    """

    origin: str
    cells: pa.Table | pa.LargeListArray
    lines: np.ndarray
    header: tuple[str, ...] = ()
    unit: str = "line"
    separator: str = ""
    content: bytes = b""
    comments: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, origin: str, columns: Iterable[tuple[Any, Any]], unit: str = "row") -> Self:
        """From pairs of a heading and its values."""
        names, arrays = zip(*((str(name), _to_arrow(cells, origin)) for name, cells in columns), strict=True)
        return cls(origin, pa.table(list(arrays), names), np.arange(1, len(arrays[0]) + 1), names, unit)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        cells = self.cells[rows] if isinstance(rows, slice) else self.cells.filter(pa.array(rows))
        return replace(self, cells=cells, lines=self.lines[rows])

    @cached_property
    def widths(self) -> np.ndarray:
        return np.diff(self.cells.offsets) if self.separator else np.full(len(self), self.cells.num_columns)

    @cached_property
    def width(self) -> int:
        return len(self.header) or int(self.widths.max(initial=0))

    def usual_width(self) -> int:
        return int(np.bincount(self.widths[:SAMPLE_ROWS], minlength=1).argmax())

    def column(self, column: int, rows: slice | np.ndarray = ALL) -> pa.Array:
        if not self.separator:
            values = self.cells.column(column)
            return (values[rows] if isinstance(rows, slice) else values.take(rows)).combine_chunks()
        starts = np.asarray(self.cells.offsets)[:-1][rows]
        return self.cells.values.take(pa.array(starts + column, mask=self.widths[rows] <= column))

    def text(self, column: int, rows: slice | np.ndarray = ALL) -> pa.Array:
        """A column as text, in which a missing cell is empty and a list is joined by spaces."""
        values = self.column(column, rows)
        if pa.types.is_nested(values.type):
            values = pc.binary_join(values.cast(pa.list_(pa.string())), " ")
        return values.cast(TEXT).fill_null("")

    def distinct(self, column: int) -> list[str]:
        return self.text(column).unique().to_pylist()

    def sample(self, column: int) -> list[str]:
        """The cells that are not empty, of some rows from all over the table."""
        texts = self.text(column, slice(None, None, len(self) // SAMPLE_ROWS + 1)).to_pylist()
        return list(filter(None, texts)) or list(filter(None, self.distinct(column)))[:9]

    def row(self, row: int) -> list[str]:
        if self.separator:
            return self.cells[row].as_py()
        return [self.text(column, slice(row, row + 1))[0].as_py() for column in range(self.width)]

    def cells_from(self, column: int) -> tuple[np.ndarray, pa.Array]:
        """The rows and the texts of a text file's cells in or after a column, but for the empty."""
        lists = pc.list_slice(self.cells, column)
        filled = np.asarray(pc.not_equal(lists.flatten(), ""))
        return np.repeat(np.arange(len(self)), np.diff(lists.offsets))[filled], lists.flatten().filter(filled)

    def numbers(self, columns: Sequence[int], decimal: str | None) -> np.ndarray:
        """Rows × columns, with NaN for what is not a number."""
        if not self.separator and all(is_numeric(self.cells.column(c).type) for c in columns):
            return np.column_stack([self.column(c).to_numpy(False) for c in columns]).astype(float)
        texts = pa.chunked_array([self.text(column) for column in columns])
        return parse_numbers(texts, decimal, lambda at: self.place(at % len(self))).reshape(-1, len(self)).T

    def place(self, row: int) -> str:
        return f"{self.origin}, {self.unit} {self.lines[row]}"

    def heading(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def name(self, *columns: int) -> str:
        return ", ".join(f"column {c + 1} ({self.heading(c)})".removesuffix(" ()") for c in columns[:12])

    def has(self, wanted: Column | None) -> bool:
        return str(wanted).isdecimal() or str(wanted).casefold() in map(str.casefold, self.header)

    def locate(self, wanted: Column, role: str) -> int:
        """The column that the user gave as `columns.<role>`."""
        for spelling in (str, str.casefold):
            if isinstance(wanted, str) and spelling(wanted) in (names := list(map(spelling, self.header))):
                return names.index(spelling(wanted))
        index = int(self.unit == "row" and not self.heading(0) and bool(self.header))  # which has no position
        if str(wanted).isdecimal() and 1 <= int(wanted) <= self.width - index:
            return int(wanted) - 1 + index
        hint = f"give a position from 1 to {self.width}."
        if self.header and not str(wanted).isdecimal():
            hint = f"its columns are {quoted(self.header, 20)}; {nearest(str(wanted), self.header)}"
        raise InputError(f"{self.origin} has no column {wanted!r} for columns.{role}: {hint}")

    def refuse(self, bad: np.ndarray, problem: str) -> None:
        """Stop at the first bad row, if there is one. `bad` is a mask or the rows themselves."""
        if len(rows := np.flatnonzero(bad) if bad.dtype == bool else bad):
            row = int(rows.min())
            raise InputError(f"{self.place(row)}: {problem} The cells are {quoted(self.row(row), 5)}.")

    def refuse_wide_rows(self) -> None:
        self.refuse(
            self.widths > self.width,
            f"the line has more cells than the header, which has {self.width}. Give each column a heading, "
            f"and put quotes around values that contain a {self.separator}.",
        )


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)


def _to_arrow(values: Any, origin: str) -> pa.Array:
    if getattr(values, "dtype", object) == object:  # noqa: E721
        values = list(values)
        kinds = set(map(type, values))
        if any(issubclass(kind, Mapping) for kind in kinds):
            raise InputError(f"{origin}: each id needs a value or a list of values, not a mapping.")
        if lists := tuple(k for k in kinds if issubclass(k, Collection) and not issubclass(k, str)):
            items = [list(v) if isinstance(v, lists) else [] if pd.isna(v) else [v] for v in values]
            offsets = np.cumsum([0, *map(len, items)])
            return pa.LargeListArray.from_arrays(offsets, _to_arrow([x for v in items for x in v], origin))
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = pa.array([None if pd.isna(value) else str(value) for value in values], TEXT)
    return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array


def encode(*parts: pa.Array) -> tuple[list[str], np.ndarray]:
    """The different texts, and for each text of the parts, end to end, its index among them."""
    texts = pa.chunked_array(parts, TEXT)
    if len(texts) > 10_000 and pc.all(pc.ascii_is_decimal(texts)).as_py():
        digits = np.asarray(pc.binary_length(texts))
        if digits.max() <= min(8, np.log10(10 * len(texts))):
            # Small numbers index a table, which is faster than hashing. A 1 in front keeps 07 apart from 7.
            keys = np.asarray(texts.cast(pa.int32())) + (10 ** np.arange(9, dtype="i4"))[digits]
            present = np.zeros(keys.max() + 1, bool)
            present[keys] = True
            names = [str(key)[1:] for key in np.flatnonzero(present).tolist()]
            return names, (present.cumsum(dtype="i4") - 1)[keys]
    encoded = texts.dictionary_encode().combine_chunks()
    return encoded.dictionary.to_pylist(), np.asarray(encoded.indices)


def look_alikes(names: list[str]) -> str:
    """A sentence on the names that may be one name, spelled in two ways; empty if there are none."""
    texts = pa.array(names, TEXT)
    plain = pc.utf8_lower(pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"\.0?$", ""))
    if plain.equals(texts) or not (count := len(texts) - len(plain.unique())):
        return ""
    forms = plain.to_pandas()
    first, second, *_ = sorted(names[at] for at in np.flatnonzero(forms == forms[forms.duplicated()].min()))
    how = "in case, Unicode form or a final . or .0"
    return f"{count:,} differ from another only {how}, as {second!a} and {first!a}."
