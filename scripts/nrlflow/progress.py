"""Progress of long calls: lines on the `nrlflow` logger, or a bar in a terminal or notebook."""

import logging
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

SECONDS_BETWEEN_LINES = 10
SECONDS_BEFORE_BAR = 1
BAR_FORMAT = "{l_bar}{bar}| {elapsed} gone, {remaining} left"

log = logging.getLogger("nrlflow")


class Progress:
    """A task named `what`, whose amounts add up to `total`."""

    def __init__(self, what: str, total: float) -> None:
        self.what, self.total = what, total
        self.done = 0.0
        self.started = self.logged = time.monotonic()
        self.bar = _bar.get()
        if self.bar:
            self.bar.offer(self)

    def advance(self, amount: float = 1) -> None:
        self.done += amount
        now = time.monotonic()
        if self.bar:
            self.bar.refresh()
        if now - self.logged >= SECONDS_BETWEEN_LINES and 0 < self.done < self.total:
            self.logged = now
            share = self.done / self.total
            left = (now - self.started) * (1 - share) / share
            log.info("%s: %.0f%%, about %.0f s left", self.what, 100 * share, left)


class _Bar:
    """One line on the screen, which shows the outermost unfinished task."""

    def __init__(self) -> None:
        # A weak reference, because a task that stops early never reaches its total.
        self.task: Callable[[], Progress | None] = lambda: None
        self.display: Any = None
        self.lock = threading.Lock()

    def offer(self, task: Progress) -> None:
        shown = self.task()
        if shown is None or shown.done >= shown.total:
            self.close()
            self.task = weakref.ref(task)

    def refresh(self) -> None:
        with self.lock:  # a task may advance from several threads
            task = self.task()
            if task is None or task.done >= task.total:
                self.close()
            elif self.display is not None:
                self.display.update(task.done - self.display.n)
            elif (elapsed := time.monotonic() - task.started) >= SECONDS_BEFORE_BAR:
                from tqdm import tqdm

                style = {"leave": False, "miniters": 0, "smoothing": 0, "bar_format": BAR_FORMAT}
                self.display = tqdm(desc=task.what, total=task.total, **style)
                self.display.start_t -= elapsed
                self.display.n = task.done
                self.display.refresh()

    def close(self) -> None:
        if self.display is not None:
            self.display.close()
        self.display = None


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the block's long tasks as a bar, if someone is watching and the logger does not report them.

    Workflow jobs log at the level INFO, so they never show a bar.
    """
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if _bar.get() or not watched or log.isEnabledFor(logging.INFO):
        yield
        return
    bar = _Bar()
    token = _bar.set(bar)
    try:
        yield
    finally:
        bar.close()
        _bar.reset(token)
