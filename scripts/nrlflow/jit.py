"""The decorator for compiled loops, and their cache on disk."""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize
from platformdirs import user_cache_path

from nrlflow.files import atomic
from nrlflow.fingerprint import code_hash, digest


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` without the GIL, cached on disk."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
        if function.__module__.startswith("nrlflow."):
            compiled._cache = _KeyedCache(function)
        return compiled

    return decorate


class _KeyedCache(caching.NullCache):
    """One whole file for each compilation, named by all that it depends on.

    numba's own cache misses a change to a callee in another file. It also numbers its files through an
    index, so two jobs on a shared folder can give one number to different types or CPUs.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        try:
            parts = pickle.loads(self._path(sig, target_context).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return compiler.CompileResult._rebuild(target_context, *parts)

    def save_overload(self, sig: Any, cres: Any) -> None:
        # Without a folder to write to, each process compiles for itself.
        with suppress(OSError), atomic(self._path(sig, cres.target_context)) as scratch:
            scratch.write_bytes(serialize.dumps(cres._reduce()))

    def _path(self, signature: Any, context: Any) -> Path:
        module, name = self.function.__module__, self.function.__qualname__
        tools = sys.version, numba.__version__, context.codegen().magic_tuple()
        key = digest(code_hash(module), str(signature), tools)
        return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("nrlflow"), f"{module}.{name}.{key}")
