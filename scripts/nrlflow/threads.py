"""Threads that change the speed and never the result.

BLAS sums in an order that depends on its thread count, so it is held to one thread. Work is
spread instead over pieces whose borders do not depend on the number of threads.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_count = ContextVar("threads", default=1)


def thread_count() -> int:
    """The threads that the caller may use: 1 outside `use_threads` and inside `parallel_map`."""
    return _count.get()


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Run a block on `count` threads, or on all that this process may use."""
    import numba
    import scipy.linalg  # noqa: F401  (only a BLAS that is already loaded can be limited)
    from threadpoolctl import threadpool_limits

    available = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    count = min(count or available, available)
    before = numba.get_num_threads()
    token = _count.set(count)
    numba.set_num_threads(count)
    try:
        with threadpool_limits(1, user_api="blas"):
            yield
    finally:
        numba.set_num_threads(before)
        _count.reset(token)


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply a function that releases the GIL to each item, keeping their order."""
    if thread_count() == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(function, items))
