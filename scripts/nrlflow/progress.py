"""Progress of long jobs, on the `nrlflow` logger."""

import logging
import time

SECONDS_BETWEEN_LINES = 10

log = logging.getLogger("nrlflow")


class Progress:
    def __init__(self, what: str, total: float) -> None:
        self.what, self.total = what, total
        self.done = 0.0
        self.started = self.shown = time.monotonic()

    def advance(self, amount: float = 1) -> None:
        self.done += amount
        now = time.monotonic()
        if now - self.shown >= SECONDS_BETWEEN_LINES and 0 < self.done < self.total:
            self.shown = now
            share = self.done / self.total
            left = (now - self.started) * (1 - share) / share
            log.info("%s: %.0f%%, about %.0f s left", self.what, 100 * share, left)
