"""What a job asks of the machine or the cluster. Each retry asks for as much again."""

from typing import NamedTuple

from nrlflow.graph.dataset import Size

INTERPRETER_MB, MIN_MB = 350, 1000
BYTES_PER_ARC, BYTES_PER_NODE = 30, 100
NODES_PER_THREAD, WORK_PER_THREAD, MAX_THREADS = 2500, 4, 16
MIN_MINUTES, MIN_MINUTES_IN_GROUP = 15, 5
SLOWEST = 10  # estimates are rough, and a cluster's cores may be old
SHORT_WORK = 30


class Resources(NamedTuple):
    """`memory` and `work` are as in a `Recipe`. A `timed` job measures speed, and so takes all cores."""

    size: Size
    memory: float = 0
    work: float = 0
    timed: bool = False

    @property
    def is_short(self) -> bool:
        return self.work < SHORT_WORK and self.mem_mb() < 2000

    def threads(self, attempt: int = 1) -> int:
        useful = max(min(self.size.nodes // NODES_PER_THREAD, int(self.work / WORK_PER_THREAD)), 1)
        return MAX_THREADS if self.timed else min(useful * attempt, MAX_THREADS)

    @property
    def peak_bytes(self) -> float:
        graph = BYTES_PER_ARC * self.size.arcs + BYTES_PER_NODE * self.size.nodes
        return 1e6 * INTERPRETER_MB + graph + self.memory

    def mem_mb(self, attempt: int = 1) -> int:
        return attempt * max(round(self.peak_bytes / 1e6), MIN_MB)

    def minutes(self, threads: int, attempt: int = 1, grouped: bool = False) -> int:
        """The minutes of the jobs in a group add up, so each has a smaller margin."""
        margin = MIN_MINUTES_IN_GROUP if grouped else MIN_MINUTES
        return attempt * (margin + round(SLOWEST * self.work / threads**0.5 / 60))
