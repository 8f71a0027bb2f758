"""Numbers and dates as people write them."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError

LARGEST = float(np.finfo(np.float32).max)
UNIX_TIMES_FROM = 3e8  # 1979
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
TRUTH = dict.fromkeys(("0", "0.0", "false", "no"), False) | dict.fromkeys(("1", "1.0", "true", "yes"), True)
DATE = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d\d|\d{4}[-/]\d\d?\b|(?i:.*(\b[a-z]{3,9}\b.*\b\d{4}|\d-[a-z]{3}-\d\d)\b)"
)
_GROUP_MARKS = {"point": "[, '’\u00a0\u202f]", "comma": "[. '’\u00a0\u202f]"}
_PATTERNS = {
    name: rf"^[-+−]?(([1-9]\d?\d?({group}\d{{3}})+|\d+)({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$"
    for (name, group), mark in zip(_GROUP_MARKS.items(), (r"\.", ","), strict=True)
}
Place = Callable[[int], str]


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(texts, pattern))


def is_number(text: str) -> bool:
    return any(re.match(pattern, text) for pattern in _PATTERNS.values())


def is_word(text: str) -> bool:
    """Neither a number nor something written in place of one."""
    return not is_number(text) and text.lower().lstrip("+-") not in MISSING | {"inf", "infinity"}


def parse_numbers(texts: pa.Array, decimal: str | None, place: Place) -> np.ndarray:
    """The value of each text, or NaN. All share one decimal mark, which `1,234` alone does not show."""
    if decimal != "comma":
        with suppress(pa.ArrowInvalid):
            return np.asarray(texts.cast(pa.float64()))
    texts = pc.utf8_normalize(texts, "NFKC")
    fits = {name: matches(texts, form) for name, form in _PATTERNS.items()}
    if decimal is None:
        commas = matches(texts, ",") & (fits["point"] | fits["comma"])
        telling = fits["point"] != fits["comma"]
        if commas.any() and not telling.any():
            raise InputError(
                f"{place(commas.argmax())}: the comma in {texts[commas.argmax()].as_py()!r} may mark "
                "decimals or thousands. Set decimal=comma or decimal=point."
            )
        decimal = "comma" if commas.any() and fits["comma"][(telling * (1 + commas)).argmax()] else "point"
    texts = pc.replace_substring_regex(pc.if_else(fits[decimal], texts, "nan"), _GROUP_MARKS[decimal], "")
    texts = pc.replace_substring(pc.replace_substring(texts, ",", "."), "−", "-")
    return np.asarray(texts.cast(pa.float64()))


def parse_dates(texts: pa.Array, day_first: bool | None, place: Place) -> np.ndarray:
    """Unix seconds, or NaN. A date that names no time zone is in UTC."""
    codes, written = pd.factorize(texts.to_pandas())
    dates = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True)
    if dates.hasnans:
        fields = written.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]\d\d").astype(float).to_numpy()
        shown = (fields > 12).any(axis=0)
        if day_first is None and shown[0] == shown[1] and (unclear := abs(np.diff(fields)[:, 0]) > 0).any():
            raise InputError(
                f"{place(unclear[codes].argmax())}: {written[unclear][0]!r} may begin with the day or the "
                "month. Set day_first=true or day_first=false."
            )
        day_first = bool(shown[0] if day_first is None else day_first)
        # pandas would swap a day and a month that do not fit, and put a bare "Monday" in this week.
        fits = np.array([bool(DATE.match(text)) for text in written]) & ~(fields[:, int(day_first)] > 12)
        others = pd.to_datetime(written.where(fits), "coerce", day_first, utc=True, format="mixed")
        dates = dates.where(dates.notna(), others)
    return np.asarray((dates - pd.Timestamp(0, tz="UTC")).total_seconds())[codes]


def as_unix_times(values: np.ndarray, says_date: bool) -> np.ndarray | None:
    """Seconds from Unix times in any unit or, if the heading `says_date`, years, 20240131, Excel's days."""
    low, high = np.nanmin(values), np.nanmax(values)
    if np.nanmedian(values) >= UNIX_TIMES_FROM:
        return values / 1000.0 ** max(0, np.ceil(np.log10(min(high, 1e20) / 1e10) / 3))
    for first, last, form in ((1000, 2200, "%Y"), (1e7, 2.2e7, "%Y%m%d")):
        if says_date and first <= low <= high <= last:
            dates = pd.to_datetime(np.floor(values).astype("U20"), format=form + ".0", errors="coerce")
            return np.asarray((dates - pd.Timestamp(0)).total_seconds())
    return (values - 25569) * 86400 if says_date and 2e4 <= low <= high <= 8e4 else None
