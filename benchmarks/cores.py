"""How long a cache line takes from one core to the other, which bounds what a second thread can gain."""

import numpy as np

from harness import timed
from nrlflow.jit import kernel
from nrlflow.threads import parallel_map, thread_count
from nrlflow.train.engine.atomics import add_to_counter, read_counter

TURNS = 400_000


@kernel()
def _take_turns(counter: np.ndarray, first: int, turns: int) -> None:
    for turn in range(first, turns, 2):
        while read_counter(counter, 0) < turn:
            pass
        add_to_counter(counter, 0, 1)


def core_distance() -> float:
    """In nanoseconds."""
    if thread_count() < 2:
        return np.nan
    counter = np.zeros(1, np.int64)
    _take_turns(counter, 0, 0)  # compile
    seconds, _ = timed(lambda: parallel_map(lambda first: _take_turns(counter, first, TURNS), range(2)))
    return seconds / TURNS * 1e9
