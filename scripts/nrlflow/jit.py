"""Compiling loops with numba, and caching the machine code on disk.

All that relies on numba's private parts is in this file: `numba.core`, the dispatcher's `_cache`, and the
undocumented options of `njit`. `tests/test_jit.py` fails if one of them stops having its effect.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core import caching, cgutils, compiler, event, serialize
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from platformdirs import user_cache_path

from nrlflow.files import atomic
from nrlflow.fingerprint import digest, loaded_code_hash

Decorator = Callable[[Callable[..., Any]], Any]


def kernel(*, allocates: bool = True, helper: bool = False, **options: Any) -> Decorator:
    """`numba.njit` without the GIL, cached on disk.

    With `allocates=False` a function can create no array. In return it counts no references, which is slow
    when threads share arrays. A `helper` compiles faster, but only other kernels can call it.
    """
    private = {"_nrt": allocates, "no_cpython_wrapper": helper, "no_cfunc_wrapper": helper or not allocates}

    def decorate(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(**{"nogil": True, "error_model": "numpy", **private, **options})(function)
        if function.__module__.startswith("nrlflow."):
            compiled._cache = _KeyedCache(function)
        return compiled

    return decorate


helper = kernel(allocates=False, helper=True)
inlined = kernel(allocates=False, helper=True, forceinline=True)
# numba lets a function return a view only if it counts references. In a caller that does not, that is free.
inlined_view = kernel(helper=True, forceinline=True)


def warm_up() -> None:
    """Load what numba loads before its first call, so that forked processes need not."""
    cpu_target.target_context.refresh()


@contextmanager
def compile_timer() -> Iterator[Callable[[], float]]:
    """Yield a function that gives the seconds which the block has spent on compiling or loading kernels."""
    listener = event.TimingListener()
    with event.install_listener("numba:compiler_lock", listener):
        yield lambda: listener.duration if listener.done else 0.0


def llvm_function(emit: Callable[..., Any], result: Any) -> Any:
    """Make `emit(builder, ...)`, which writes LLVM instructions, callable from kernels.

    `emit` gets arrays as pointers, integers as int64 and floats as float32. `result` is a numba type.
    """

    def typed(_: Any, given: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = []
            for kind, value in zip(given, cgutils.unpack_tuple(builder, packed[0]), strict=True):
                if isinstance(kind, types.Array):
                    values.append(context.make_array(kind)(context, builder, value).data)
                else:
                    wanted = types.float32 if isinstance(kind, types.Float) else types.int64
                    values.append(context.cast(builder, value, kind, wanted))
            return emit(builder, *values) or context.get_dummy_value()

        return result(types.StarArgTuple.from_types(given)), generate

    return intrinsic(lambda context, *given: typed(context, given))


def call_external(builder: Any, name: str, signature: Any, arguments: Any) -> Any:
    """Emit a call of an LLVM intrinsic or a C function."""
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def stack_variable(builder: Any, value: Any) -> Any:
    """Emit a local variable that is set to `value`, and give its address."""
    return cgutils.alloca_once_value(builder, value)


class _KeyedCache(caching.NullCache):
    """One whole file for each compilation, named by all that it depends on.

    numba's own cache misses a change to a callee in another file. It also numbers its files through an
    index, so two jobs on a shared folder can give one number to different types or CPUs.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if path := self._path(sig, target_context):
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(path.read_bytes()))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if path := self._path(sig, cres.target_context):
            # Without a folder to write to, each process compiles for itself.
            with suppress(OSError), atomic(path) as scratch:
                scratch.write_bytes(serialize.dumps(cres._reduce()))

    def _path(self, signature: Any, context: Any) -> Path | None:
        """None if the source has changed under this process, or the user has no home folder."""
        module, name = self.function.__module__, self.function.__qualname__
        code, folder = loaded_code_hash(module), cache_folder()
        if code is None or folder is None:
            return None
        tools = sys.version, numba.__version__, context.codegen().magic_tuple()
        return folder / f"{module}.{name}.{digest(code, str(signature), tools)}"


def cache_folder() -> Path | None:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen)
    try:
        return user_cache_path("nrlflow")
    except RuntimeError:  # no home folder is known
        return None
