"""Errors that are the user's to fix; they are shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

MIN_LIKENESS = 0.7  # difflib's ratio: about one wrong letter in four
MAX_LISTED = 40


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message names the cause and the remedy."""


class TooLargeError(InputError):
    """A job would not fit this machine, or would take days."""


def nearest(word: str, valid: Iterable[str], listing: str = "") -> str:
    """The end of a message about an unknown name: the valid name that is close to it, or else the choices.

    `listing` says how to see them all, and stands in for a long list.
    """
    by_lower_case = {name.lower(): name for name in valid}
    lower, names = word.lower(), list(by_lower_case.values())
    close = get_close_matches(lower, by_lower_case, n=1, cutoff=MIN_LIKENESS) or [
        name for name in by_lower_case if _abbreviates(name, lower) or _abbreviates(lower, name)
    ]
    if len(close) == 1:
        return f"did you mean {by_lower_case[close[0]]!r}?"
    if not names:
        return "none is allowed here."
    if listing or len(names) <= MAX_LISTED:
        return listing or f"choose from {', '.join(names)}."
    return f"there are {len(names):,}, such as {', '.join(map(repr, names[:3]))}."


def _abbreviates(short: str, long: str) -> bool:
    return len(short) >= 3 and long.startswith(short)
