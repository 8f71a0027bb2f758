"""Counters that threads share inside compiled loops."""

import sys
from typing import Any

from llvmlite import ir
from numba import types

from nrlflow.jit import call_external
from nrlflow.train.engine.simd import INT32, INT64, Code, native


@native()
def add_to_counter(code: Code, counters: Any, which: Any, amount: Any) -> None:
    """Whoever reads the new count also sees this thread's earlier writes."""
    code.builder.atomic_rmw("add", code.at(counters, which), amount, "acq_rel")


@native(types.boolean)
def compare_and_increment(code: Code, counters: Any, which: Any, count: Any) -> Any:
    """Raise a counter from `count` by one, unless another thread was quicker."""
    following = code.builder.add(count, INT64(1))
    outcome = code.builder.cmpxchg(code.at(counters, which), count, following, "acq_rel", "acquire")
    return code.builder.extract_value(outcome, 1)


@native(types.int64)
def read_counter(code: Code, counters: Any, which: Any) -> Any:
    return code.builder.load_atomic(code.at(counters, which), "acquire", 8)


@native()
def yield_core(code: Code) -> None:
    """Let another thread have this core: on a busy machine it may be the one that is waited for."""
    name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
    call_external(code.builder, name, ir.FunctionType(INT32, []), [])
