"""Errors that are the user's to fix; they are shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message names the cause and the remedy."""


class TooLargeError(InputError):
    """A job would not fit this machine."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the valid name most like it."""
    by_lower_case = {name.lower(): name for name in valid}
    match = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0)
    return f"did you mean {by_lower_case[match[0]]!r}?" if match else "none is allowed here."
