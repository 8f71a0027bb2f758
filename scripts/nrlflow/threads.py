"""Threads that change the speed and never the result.

BLAS sums in an order that depends on its thread count, so it is held to one thread. Work is
spread instead over pieces whose borders do not depend on the number of threads.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from nrlflow.progress import progress_bars

Item = TypeVar("Item")
Result = TypeVar("Result")

_count = ContextVar("threads", default=1)
_libraries: ContextVar[ThreadpoolController | None] = ContextVar("libraries", default=None)


def available_cores() -> int:
    """The cores that this process may use, given its CPU affinity, its cgroup's quota and its SLURM job."""
    from joblib import cpu_count

    booked = (os.environ.get(name) for name in ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"))
    return min([int(cpu_count()), *map(int, filter(None, booked))])


def thread_count() -> int:
    """The threads that the caller may use: 1 outside `use_threads` and inside `parallel_map`."""
    return _count.get()


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Run a block on `count` threads, or with None on all available cores.

    Several Python threads may be inside such blocks at once. BLAS gets its thread count back when the
    last of them leaves.
    """
    import scipy.linalg  # noqa: F401  (only a BLAS that is already loaded can be limited)

    if count != 1:
        count = min(count, available_cores()) if count else available_cores()
    libraries = ThreadpoolController()
    blas = libraries.select(user_api="blas")
    tokens = _count.set(count), _libraries.set(libraries)
    try:
        # OpenBLAS with pthreads has one limit for the process; MKL and OpenMP builds have one per thread.
        with _process_limit.hold(blas), blas.limit(limits=1), progress_bars():
            yield
    finally:
        _count.reset(tokens[0])
        _libraries.reset(tokens[1])


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply a function that releases the GIL to each item, keeping their order."""
    if thread_count() == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(thread_count(), initializer=_limit_worker, initargs=(_libraries.get(),)) as pool:
        return list(pool.map(function, items))


def _limit_worker(libraries: ThreadpoolController | None) -> None:
    """A new thread does not inherit the limits of OpenMP and MKL."""
    for library in libraries.lib_controllers if libraries else ():
        library.set_num_threads(1)


class _ProcessLimit:
    """Holds BLAS to one thread from the first caller's entry to the last caller's exit.

    threadpoolctl lets only the thread that set a limit lift it, so a thread of our own does both.
    """

    def __init__(self) -> None:
        self.lock, self.callers = threading.Lock(), 0

    @contextmanager
    def hold(self, blas: ThreadpoolController) -> Iterator[None]:
        with self.lock:
            if not self.callers:
                limited, self.released = threading.Event(), threading.Event()
                self.owner = threading.Thread(target=self._own, args=(blas, limited), daemon=True)
                self.owner.start()
                limited.wait()
            self.callers += 1
        try:
            yield
        finally:
            with self.lock:
                self.callers -= 1
                if not self.callers:
                    self.released.set()
                    self.owner.join()

    def _own(self, blas: ThreadpoolController, limited: threading.Event) -> None:
        try:
            with blas.limit(limits=1):
                limited.set()
                self.released.wait()
        finally:
            limited.set()


_process_limit = _ProcessLimit()
