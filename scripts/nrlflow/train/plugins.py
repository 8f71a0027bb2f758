"""Loading and calling the code that a user brings."""

import inspect
import os
import runpy
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from nrlflow.errors import InputError
from nrlflow.files import checksum_of


def checksums_of(files: Iterable[str]) -> dict[str, str]:
    for name in (files := list(files)):
        if not os.path.isfile(name):
            raise ValueError(f"there is no file {name}")
    return {name: checksum_of(Path(name)) for name in files}


def load_object(reference: str) -> Any:
    """The function or class that `FILE.py:NAME` names. The file may import those beside it."""
    file, _, name = reference.rpartition(":")
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    found = runpy.run_path(file).get(name)
    if not callable(found):
        raise InputError(f"{file} defines no function or class {name}.")
    return found


def call_with(function: Callable[..., Any], first: Any, offered: Mapping[str, Any], **options: Any) -> Any:
    """Call a function with those of the `offered` keywords that it has parameters for."""
    wanted = {key: value for key, value in offered.items() if key in inspect.signature(function).parameters}
    return function(first, **(wanted | options))
