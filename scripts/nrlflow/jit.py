"""The decorator for compiled loops."""

import os
from collections.abc import Callable
from typing import Any

import numba
from platformdirs import user_cache_path

from nrlflow.fingerprint import code_hash


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` without the GIL, cached on disk.

    numba does not notice when a callee in another file changes, so the cache folder is named
    after the hash of everything that the kernel's module imports.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        config: Any = numba.config
        chosen = config.CACHE_DIR
        config.CACHE_DIR = os.path.join(chosen or user_cache_path("nrlflow"), code_hash(function.__module__))
        try:
            return numba.njit(**{"cache": True, "nogil": True, "error_model": "numpy", **options})(function)
        finally:
            config.CACHE_DIR = chosen

    return decorate
