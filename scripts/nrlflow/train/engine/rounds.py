"""Stochastic gradient ascent on one table of rows, with the same bytes on any number of threads.

Work comes in blocks, such as a walk or a few dozen edges. The blocks of a round all read the same
table and write gradients of their own. Then each row gets its gradients, in block order. A small
table is trained as two copies: see copies.py.

A method supplies the loop over blocks. This one is LINE of second order, for n nodes:

    @worker
    def _work(desk, shift, arcs, noise):
        sources, targets, ones = desk.lists[0, :64], desk.lists[1, :64], desk.amounts[:64]
        while next_block(desk, shift):
            for k in range(64):
                arc = below(desk.stream, len(arcs))
                sources[k], targets[k] = use(desk, arcs[arc, 0]), use(desk, len(noise) + arcs[arc, 1])
                ones[k] = 1
            learn_pairs(desk, sources, targets, ones)
            learn_noise(desk, sources, ones, 5, noise, len(noise))

    engine = Engine(loads, dim, Schedule("LINE", blocks, 0.025, seed), handles=128 + noise_handles(64))
    engine.randomise(n)
    engine.run(_work, blocks, arcs, noise)
    vectors = engine.table[:n]

A worker cannot allocate, and must not leave its loop early. desk.py has the handles: a text or a bag
of nodes is a `blank` that rows are mixed into, and whose gradient is unmixed afterwards. Learned shares
are entries of further table rows, reached through `value` and `gradient`. losses.py has the objectives,
and windows.py those of walks.
"""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nrlflow.files import load_arrays, save_arrays
from nrlflow.jit import kernel
from nrlflow.progress import Progress
from nrlflow.threads import parallel_map, thread_count
from nrlflow.train.engine.copies import LARGEST_TABLE, TRUST, rounds_in_leg
from nrlflow.train.engine.desk import BLANKS, COPY, RECENT, Desk
from nrlflow.train.engine.shifts import APART, OVERFLOWS, TAKEN, Shift
from nrlflow.train.engine.simd import LINE
from nrlflow.walks.rng import stream_family

worker = kernel(_nrt=False, no_cfunc_wrapper=True)

# One pair after another, SGD corrects its own overshoot. Summed gradients do not, hence two limits.
# A row that expects more than a full load of pair weight in a round takes smaller steps.
FULL_LOAD = 100.0
LONGEST_GRADIENT = 60.0  # of one row in one block; a walk that is caught in a corner repeats its pairs
ROWS_PER_BLOCK = 1000  # a round has one block for so many rows of the table, so that few rows meet twice
MOST_BLOCKS = 32
ROUNDS_PER_CALL = 1024  # between calls Python shows progress and notices Ctrl-C
SECONDS_BETWEEN_CHECKPOINTS = 120
ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Schedule:
    """The rate falls linearly from `rate` to `final_share` of it over `blocks`, the total of all runs.

    `name` labels the progress lines and keys the random streams.
    """

    name: str
    blocks: int
    rate: float
    seed: int
    checkpoint: Path | None = None
    final_share: float = 1e-4


def engine_memory(rows: int, dim: int, handles: int) -> float:
    row = 4.0 * (dim + LINE) + 32
    return (rows + MOST_BLOCKS * handles) * row + 2 * min(rows * row, LARGEST_TABLE)


class Engine:
    """`table` starts at zero. `steps` scales the rate of each row: set it to 0 to freeze one.

    `loads[row]` is the pair weight that a row can expect in one block, noise included; it may be rough.
    `handles` is the most that a block takes, and `tile` the longest list given to `learn_tile`.
    """

    def __init__(self, loads: np.ndarray, dim: int, schedule: Schedule, handles: int, tile: int = 0) -> None:
        rows = len(loads)
        self.schedule, self.tile = schedule, max(tile, 60)
        self.width, self.capacity = -(-dim // LINE) * LINE, handles + 1
        moving = int(np.count_nonzero(loads))
        self.per_round = min(1 << int(moving / ROWS_PER_BLOCK / 2).bit_length(), MOST_BLOCKS)
        self.leg = rounds_in_leg(rows, self.width, schedule.blocks, self.per_round)
        self.copies, self.trust = (2, TRUST) if self.leg else (1, 1.0)
        # Handles for each block of a round, and for the blanks of as many threads.
        self.sources = np.zeros(2 * self.per_round * self.capacity, dtype=np.int32)
        self.memory = _aligned((self.copies * rows + len(self.sources)) * self.width, np.float32)
        self.agreed = _aligned((self.copies - 1) * rows * self.width, np.float32)
        self.table = self.memory.reshape(-1, self.width)[:rows, :dim]
        self.steps = self.damping(loads)
        self.progress = Progress(schedule.name, schedule.blocks)
        self.earlier, self.saved_at = 0, time.monotonic()
        self.resumed = load_arrays(path) if (path := schedule.checkpoint) and path.exists() else None

    def damping(self, loads: np.ndarray) -> np.ndarray:
        """The steps of rows with these loads."""
        in_round = loads * (self.per_round / self.copies / self.trust)
        return (FULL_LOAD / np.maximum(in_round, FULL_LOAD)).astype(np.float32)

    def randomise(self, rows: int) -> None:
        """Start the first rows as word2vec does, uniform in ±0.5 / dim."""
        family, dim = int(stream_family(self.schedule.seed, "start")), self.table.shape[1]

        def fill(first: int) -> None:
            part = self.table[first : min(first + ROWS_AT_ONCE, rows)]
            part[:] = (np.random.default_rng([family, first]).random(part.shape, np.float32) - 0.5) / dim

        parallel_map(fill, range(0, rows, ROWS_AT_ONCE))

    def run(self, work: Any, blocks: int, *arguments: Any) -> None:
        """Have `work(desk, shift, *arguments)` do the next blocks."""
        desks = [self._desk(thread) for thread in range(min(thread_count(), self.per_round))]
        for start in range(0, blocks, ROUNDS_PER_CALL * self.per_round):
            stop = min(start + ROUNDS_PER_CALL * self.per_round, blocks)
            if not self._done_before(self.earlier + stop):
                shift = self._start_shift(start, stop, queues=-(-len(desks) // self.copies))
                parallel_map(lambda desk, shift=shift: work(desk, shift, *arguments), desks)  # type: ignore[misc]
                if shift.counters[0, OVERFLOWS]:
                    raise RuntimeError(
                        f"A block of {self.schedule.name} took over {self.capacity - 1} handles."
                    )
                self._save_checkpoint(self.earlier + stop)
            self.progress.advance(stop - start)
        self.earlier += blocks

    def _start_shift(self, start: int, stop: int, queues: int) -> Shift:
        schedule, size = self.schedule, len(self.agreed)
        # The table is the first copy, and the caller or a checkpoint may have set it.
        self.memory[size : 2 * size] = self.agreed[:] = self.memory[:size]
        return Shift(
            counters=_aligned(self.copies * (TAKEN + queues * APART), np.int64).reshape(self.copies, -1),
            ends=_aligned(self.per_round * APART, np.int64),
            agreed=self.agreed,
            steps=np.tile(self.steps, self.copies),
            start=start,
            stop=stop,
            earlier=self.earlier,
            total=schedule.blocks,
            per_copy=self.per_round // self.copies,
            leg=self.leg or ROUNDS_PER_CALL,
            queues=queues,
            rate=schedule.rate / self.trust,
            fall=1.0 - schedule.final_share,
            longest=LONGEST_GRADIENT,
            family=stream_family(schedule.seed, schedule.name),
        )

    def _desk(self, thread: int) -> Desk:
        side, own = -(-(self.tile + 4) // LINE) * LINE, _aligned(BLANKS + 1, np.int64)
        own[COPY] = thread % self.copies
        return Desk(
            stream=_aligned(1, np.uint64),
            lists=np.zeros((4, self.capacity), np.int32),
            amounts=np.zeros(self.capacity, np.float32),
            weights=_aligned(side * side, np.float32).reshape(side, side),
            slopes=_aligned(side * side, np.float32).reshape(side, side),
            offsets=np.zeros((4, side), np.int64),
            own=own,
            recent=np.zeros(RECENT, np.int32),
            mergers=np.zeros(2**16, np.uint8),
            merging=np.zeros(len(self.sources) + 1, np.int32),
            thread=thread,
            memory=self.memory,
            sources=self.sources,
            table_rows=self.copies * len(self.table),
            width=self.width,
            capacity=self.capacity,
            first_blank=(self.per_round + thread) * self.capacity,
        )

    def _done_before(self, blocks: int) -> bool:
        """Whether a killed run got this far. Its table is taken over at the point where it was saved."""
        if self.resumed is None:
            return False
        if blocks == self.resumed["blocks"]:
            self.table[:], self.resumed = self.resumed["table"], None
        return True

    def _save_checkpoint(self, blocks: int) -> None:
        if self.schedule.checkpoint and time.monotonic() - self.saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            save_arrays(self.schedule.checkpoint, {"blocks": blocks, "table": self.table})
            self.saved_at = time.monotonic()


def _aligned(count: int, dtype: type) -> np.ndarray:
    """Zeros that start a cache line and share none with another array."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + 256, dtype=np.uint8)
    start = -raw.ctypes.data % 128
    return raw[start : start + size].view(dtype)
