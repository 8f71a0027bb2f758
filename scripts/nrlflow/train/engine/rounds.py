"""The training engine: word2vec's SGD, with the same bytes on any number of threads.

word2vec lets its threads update one shared table a pair at a time, without locks (Hogwild), so its result
depends on their timing. This engine follows the same objectives by synchronous mini-batches instead:

- The *table* holds all trained vectors as rows: word2vec's input matrix, then its output matrix.
- A *block* is a mini-batch, such as one or two walks or 128 edges. Its random numbers depend only on its
  number. Its pairs are computed as small matrix products, and share their negative samples.
- A *handle* is a block's reference to a row, together with a private gradient for that row.
- A *round* is up to 32 blocks that run in parallel on the unchanged table. When all have finished, their
  gradients are added to the rows in block order, whichever threads computed them.
- A row's *load* is the number of pairs that it expects in a block. Summed gradients overshoot on frequent
  rows, so a row with a high load gets a lower learning rate.

A method supplies the loop over blocks. This one is LINE of second order, for n nodes:

    @worker
    def _work(space, shared, arcs, noise):
        sources, targets, ones = space.ints[0, :64], space.ints[1, :64], space.floats[:64]
        while next_block(space, shared):
            for k in range(64):
                arc = random_below(space.stream, len(arcs))
                sources[k], targets[k] = use(space, arcs[arc, 0]), use(space, len(noise) + arcs[arc, 1])
                ones[k] = 1
            learn_pairs(space, sources, targets, ones)
            learn_noise(space, sources, ones, 5, noise, len(noise))

    engine = Engine(loads, dim, Schedule("LINE", blocks, 0.025, seed), handles=128 + noise_handles(64))
    engine.randomise(n)
    engine.run(_work, blocks, arcs, noise)
    vectors = engine.table[:n]

A worker cannot allocate, and must not leave its loop early. For a mean of rows, as in CBOW, it takes a
`temporary`, calls `mix` for each row, and calls `unmix` after the loss. Further learned numbers are kept in
extra rows of the table, and reached through `value` and `gradient`.

workspace.py has the handles, losses.py the logistic losses, windows.py and edges.py the loops over walks
and edges, scheduler.py the threads' cooperation, and copies.py a speed-up for small tables.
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
from nrlflow.train.engine.copies import MAX_TABLE_BYTES, SYNC_SHARE, rounds_between_syncs
from nrlflow.train.engine.scheduler import COUNTER_STRIDE, OVERFLOWS, TAKEN_TASKS, SharedState
from nrlflow.train.engine.simd import CACHE_LINE
from nrlflow.train.engine.workspace import COPY_INDEX, HANDLE_CACHE_SIZE, TEMPORARY_HANDLES, Workspace
from nrlflow.walks.rng import stream_seed

worker = kernel(allocates=False)

# Pair-by-pair SGD corrects its own overshoot. Summed gradients do not, hence the next two limits.
# A row that expects more pairs than this in a round takes proportionally smaller steps.
MAX_LOAD = 100.0
MAX_GRADIENT_NORM = 60.0  # of one row in one block; a walk that is caught in a corner repeats its pairs
ROWS_PER_BLOCK = 1000  # a round has one block for so many rows of the table, so that few rows meet twice
MAX_BLOCKS_PER_ROUND = 32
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
    row = 4.0 * (dim + CACHE_LINE) + 32
    return (rows + MAX_BLOCKS_PER_ROUND * handles) * row + 2 * min(rows * row, MAX_TABLE_BYTES)


class Engine:
    """`table` starts at zero. `steps` scales the rate of each row: set it to 0 to freeze one.

    `loads[row]` is the pair weight that a row can expect in one block, noise included; it may be rough.
    A block takes at most `handles` handles, and gives `learn_tile` lists of at most `tile`.
    """

    def __init__(self, loads: np.ndarray, dim: int, schedule: Schedule, handles: int, tile: int = 0) -> None:
        rows = len(loads)
        self.schedule, self.tile = schedule, max(tile, 60)
        self.width, self.capacity = -(-dim // CACHE_LINE) * CACHE_LINE, handles + 1
        moving = int(np.count_nonzero(loads))
        self.per_round = min(1 << int(moving / ROWS_PER_BLOCK / 2).bit_length(), MAX_BLOCKS_PER_ROUND)
        self.sync_rounds = rounds_between_syncs(rows, self.width, schedule.blocks, self.per_round)
        self.copies, self.sync_share = (2, SYNC_SHARE) if self.sync_rounds else (1, 1.0)
        # Handles for each block of a round, and for the temporaries of as many threads.
        self.value_rows = np.zeros(2 * self.per_round * self.capacity, dtype=np.int32)
        self.memory = _aligned((self.copies * rows + len(self.value_rows)) * self.width, np.float32)
        self.synced = _aligned((self.copies - 1) * rows * self.width, np.float32)
        self.table = self.memory.reshape(-1, self.width)[:rows, :dim]
        self.steps = self.damping(loads)
        self.progress = Progress(schedule.name, schedule.blocks)
        self.earlier_blocks, self.saved_at = 0, time.monotonic()
        self.resumed = load_arrays(path) if (path := schedule.checkpoint) and path.exists() else None

    def damping(self, loads: np.ndarray) -> np.ndarray:
        """The factor on the learning rate of rows with these loads."""
        in_round = loads * (self.per_round / self.copies / self.sync_share)
        return (MAX_LOAD / np.maximum(in_round, MAX_LOAD)).astype(np.float32)

    def randomise(self, rows: int) -> None:
        """Start the first rows as word2vec does, uniform in ±0.5 / dim."""
        base_seed, dim = int(stream_seed(self.schedule.seed, "start")), self.table.shape[1]

        def fill(first: int) -> None:
            part = self.table[first : min(first + ROWS_AT_ONCE, rows)]
            part[:] = (np.random.default_rng([base_seed, first]).random(part.shape, np.float32) - 0.5) / dim

        parallel_map(fill, range(0, rows, ROWS_AT_ONCE))

    def run(self, work: Any, blocks: int, *arguments: Any) -> None:
        """Have `work(space, shared, *arguments)` do the next blocks."""
        spaces = [self._workspace(thread) for thread in range(min(thread_count(), self.per_round))]
        for start in range(0, blocks, ROUNDS_PER_CALL * self.per_round):
            stop = min(start + ROUNDS_PER_CALL * self.per_round, blocks)
            if not self._done_before(self.earlier_blocks + stop):
                shared = self._shared_state(start, stop, queues=-(-len(spaces) // self.copies))
                parallel_map(lambda space, shared=shared: work(space, shared, *arguments), spaces)  # type: ignore[misc]
                if shared.counters[0, OVERFLOWS]:
                    raise RuntimeError(
                        f"A block of {self.schedule.name} took over {self.capacity - 1} handles."
                    )
                self._save_checkpoint(self.earlier_blocks + stop)
            self.progress.advance(stop - start)
        self.earlier_blocks += blocks

    def _shared_state(self, start: int, stop: int, queues: int) -> SharedState:
        schedule, size = self.schedule, len(self.synced)
        # The table is the first copy, and the caller or a checkpoint may have set it.
        self.memory[size : 2 * size] = self.synced[:] = self.memory[:size]
        return SharedState(
            counters=_aligned(self.copies * (TAKEN_TASKS + queues * COUNTER_STRIDE), np.int64).reshape(
                self.copies, -1
            ),
            handle_ends=_aligned(self.per_round * COUNTER_STRIDE, np.int64),
            synced=self.synced,
            steps=np.tile(self.steps, self.copies),
            start=start,
            stop=stop,
            earlier_blocks=self.earlier_blocks,
            total=schedule.blocks,
            per_copy=self.per_round // self.copies,
            sync_rounds=self.sync_rounds or ROUNDS_PER_CALL,
            queues=queues,
            rate=schedule.rate / self.sync_share,
            decay=1.0 - schedule.final_share,
            max_gradient=MAX_GRADIENT_NORM,
            base_seed=stream_seed(schedule.seed, schedule.name),
        )

    def _workspace(self, thread: int) -> Workspace:
        side, state = (
            -(-(self.tile + 4) // CACHE_LINE) * CACHE_LINE,
            _aligned(TEMPORARY_HANDLES + 1, np.int64),
        )
        state[COPY_INDEX] = thread % self.copies
        return Workspace(
            stream=_aligned(1, np.uint64),
            ints=np.zeros((4, self.capacity), np.int32),
            floats=np.zeros(self.capacity, np.float32),
            weights=_aligned(side * side, np.float32).reshape(side, side),
            slopes=_aligned(side * side, np.float32).reshape(side, side),
            offsets=np.zeros((4, side), np.int64),
            state=state,
            handle_cache=np.zeros(HANDLE_CACHE_SIZE, np.int32),
            merge_queues=np.zeros(2**16, np.uint8),
            merge_list=np.zeros(len(self.value_rows) + 1, np.int32),
            thread=thread,
            memory=self.memory,
            value_rows=self.value_rows,
            table_rows=self.copies * len(self.table),
            width=self.width,
            capacity=self.capacity,
            first_temporary=(self.per_round + thread) * self.capacity,
        )

    def _done_before(self, blocks: int) -> bool:
        """Whether the checkpoint covers so many blocks. Its table is loaded when exactly those are done."""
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
