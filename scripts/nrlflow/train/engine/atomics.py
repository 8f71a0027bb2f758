"""Counters that threads share inside compiled loops."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from nrlflow.train.engine.simd import INT32, INT64, Code, native


@native(types.int64)
def increment(code: Code, counters: Any, which: Any) -> Any:
    """Return the count before. Whoever reads the new count also sees this thread's earlier writes."""
    return code.builder.atomic_rmw("add", code.at(counters, which), INT64(1), "acq_rel")


@native(types.int64)
def read_counter(code: Code, counters: Any, which: Any) -> Any:
    return code.builder.load_atomic(code.at(counters, which), "acquire", 8)


@native()
def give_way(code: Code) -> None:
    """Let another thread have this core: on a busy machine it may be the one that is waited for."""
    name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
    code.builder.call(
        cgutils.get_or_insert_function(code.builder.module, ir.FunctionType(INT32, []), name), []
    )
