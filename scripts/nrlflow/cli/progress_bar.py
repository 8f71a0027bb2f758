"""One bar for a whole run, in which each job weighs its estimated work. It follows the jobs' logs."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from tqdm import tqdm

from nrlflow.cli import interrupt
from nrlflow.cli.screen import in_plain_words
from nrlflow.limits import duration
from nrlflow.pipeline.forecast import Forecast, Pending
from nrlflow.pipeline.runner import ENDINGS

SECONDS_BETWEEN_LOOKS = 0.3
MAX_PLAIN_LINES, SECONDS_BETWEEN_LINES = 5, 30  # for output that goes to a file
BAR_FORMAT = "{percentage:3.0f}%|{bar:20}| {elapsed} gone, {desc}"


class RunProgress:
    """A job runs once its log is new, and is over once that has one of the runner's endings."""

    def __init__(self, forecast: Forecast) -> None:
        self.forecast, self.began = forecast, time.monotonic()
        self.waiting = {job: _stamp(job) for job in forecast.pending}
        self.running: dict[Pending, float] = {}
        self.total = sum(job.core_seconds for job in forecast.pending)
        self.finished = self.share = 0.0

    def look(self) -> None:
        now = time.monotonic()
        for job, old_stamp in list(self.waiting.items()):
            if _stamp(job) not in (None, old_stamp):
                del self.waiting[job]
                self.running[job] = now
        for job in list(filter(_is_over, self.running)):
            del self.running[job]
            self.finished += job.core_seconds
        # A running job's credit approaches its weight, and never reaches it however long the job takes.
        under_way = sum(
            job.core_seconds * -math.expm1((started - now) / job.seconds(self.forecast.cores))
            for job, started in self.running.items()
        )
        self.share = max(self.share, min((self.finished + under_way) / (self.total or 1), 0.99))

    def seconds_left(self) -> float:
        """By the estimate at first, and more and more by the pace so far."""
        by_pace = time.monotonic() - self.began  # the whole run at this pace, times the share done
        return (1 - self.share) * ((1 - self.share) * self.forecast.seconds + by_pace)

    def describe(self) -> str:
        longest = max(self.running, key=lambda job: job.core_seconds, default=None)
        doing = f": {in_plain_words(longest.title)}" if longest else ""
        return f"about {duration(max(self.seconds_left(), 1))} left{doing}"


@contextmanager
def showing_progress(forecast: Forecast) -> Iterator[None]:
    """A bar on a terminal, and elsewhere a few plain lines. Enter this before the output is redirected."""
    progress, over = RunProgress(forecast), threading.Event()
    with os.fdopen(os.dup(2), "w", errors="replace") as screen:
        thread = threading.Thread(
            target=_draw_bar if screen.isatty() else _print_lines, args=(progress, screen, over), daemon=True
        )

        def close() -> None:
            over.set()
            thread.join(1)

        thread.start()
        interrupt.before_message.append(close)
        try:
            yield
        finally:
            close()


def _draw_bar(progress: RunProgress, screen: TextIO, over: threading.Event) -> None:
    style = {"bar_format": BAR_FORMAT, "leave": False, "dynamic_ncols": True}
    with tqdm(desc=progress.describe(), total=1, file=screen, **style) as bar:
        while not over.wait(SECONDS_BETWEEN_LOOKS):
            progress.look()
            bar.n = progress.share
            bar.set_description_str(progress.describe())


def _print_lines(progress: RunProgress, screen: TextIO, over: threading.Event) -> None:
    printed, printed_at = 0, time.monotonic()
    while not over.wait(1):
        progress.look()
        step = int(progress.share * (MAX_PLAIN_LINES + 1))
        if step > printed and time.monotonic() - printed_at >= SECONDS_BETWEEN_LINES:
            printed, printed_at = step, time.monotonic()
            print(f"{progress.share:.0%} done, {progress.describe()}", file=screen, flush=True)


def _stamp(job: Pending) -> int | None:
    with suppress(OSError):
        return job.log.stat().st_mtime_ns
    return None


def _is_over(job: Pending) -> bool:
    with suppress(OSError):
        text = job.log.read_text("utf-8", "replace")
        return any(ending in text for ending in ENDINGS)
    return False
