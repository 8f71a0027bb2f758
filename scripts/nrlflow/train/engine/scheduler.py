"""How threads share the blocks of a round and the merging of their gradients.

Moving a row from one core to another costs about as much as computing with it. So each thread has a queue
with the same blocks of every round, and merges the rows that only those blocks used. If the table has two
copies, each has half of a round's blocks, and is home to half of the threads. Any thread can do any task.
"""

from typing import NamedTuple

import numpy as np

from nrlflow.jit import helper, inlined
from nrlflow.train.engine.atomics import add_to_counter, compare_and_increment, read_counter, yield_core
from nrlflow.train.engine.copies import sync_piece
from nrlflow.train.engine.simd import add_row, claim_row, dot, prefetch_row
from nrlflow.train.engine.workspace import (
    BLOCK_NUMBER,
    COPY_FIRST_ROW,
    COPY_INDEX,
    NEXT_HANDLE,
    PADDING_HANDLE,
    PREFETCH_ROWS,
    READY_TASKS,
    SYNCS_DONE,
    TEMPORARY_HANDLES,
    UNREPORTED_TASKS,
    Workspace,
    gradient_at,
    value_at,
)
from nrlflow.walks.rng import start_stream

# Entries of a row of `SharedState.counters`, two cache lines apart. Queue q counts its taken tasks at
# TAKEN_TASKS + q × COUNTER_STRIDE. The next entry counts the synchronisations of one piece of the table.
COUNTER_STRIDE = 16
FINISHED_TASKS, OVERFLOWS, SYNCED_PIECES, TAKEN_TASKS = (
    0,
    COUNTER_STRIDE,
    2 * COUNTER_STRIDE,
    3 * COUNTER_STRIDE,
)
MAX_SPINS = 300
NO_QUEUE = 255


class SharedState(NamedTuple):
    """The blocks start … stop − 1 of a run, and what the threads share to get through them."""

    counters: np.ndarray  # a row for each copy
    handle_ends: (
        np.ndarray
    )  # one past the last handle of each block in the round, COUNTER_STRIDE entries apart
    synced: np.ndarray  # the table after the last synchronisation, if it has two copies
    steps: np.ndarray
    start: int
    stop: int
    earlier_blocks: int  # of earlier calls of `Engine.run`
    total: int
    per_copy: int  # blocks of one copy in a round
    sync_rounds: int  # between two synchronisations
    queues: int  # of each copy
    rate: float
    decay: float  # the share of the rate that is gone by the last block
    max_gradient: float
    base_seed: np.uint64


@inlined
def _apply(space: Workspace, shared: SharedState, handle: int, rate: float) -> None:
    gradient, step = gradient_at(space, handle), shared.steps[space.value_rows[np.uint64(handle)]]
    square = dot(space.memory, space.width, gradient, gradient)
    if square * step * step > shared.max_gradient**2:
        step = np.float32(shared.max_gradient / np.sqrt(square))
    add_row(space.memory, space.width, value_at(space, handle), gradient, rate * step)


@inlined
def _first_block(space: Workspace, shared: SharedState, rounds: int) -> int:
    """The number of the first block that the thread's current copy trains on after so many rounds."""
    return shared.start + (rounds * len(shared.counters) + space.state[COPY_INDEX]) * shared.per_copy


@inlined
def _handles(space: Workspace, shared: SharedState, block: int) -> tuple[int, int]:
    slot = space.state[COPY_INDEX] * shared.per_copy + block
    return slot * space.capacity, shared.handle_ends[slot * COUNTER_STRIDE]


@inlined
def _assign_rows(space: Workspace, shared: SharedState, blocks: int) -> None:
    """Give each row to the one queue that used it, or else to one by its hash."""
    merge_queues = space.merge_queues
    merge_queues[:] = NO_QUEUE
    for block in range(blocks):
        owner, (start, stop) = block % shared.queues, _handles(space, shared, block)
        for row in space.value_rows[start:stop]:
            place = np.uint16(row)
            contested = (merge_queues[place] != NO_QUEUE) & (merge_queues[place] != owner)
            by_hash = np.uint16(row * 40503) * shared.queues >> 16
            merge_queues[place] = owner + contested * (by_hash - owner)  # a branch would be mispredicted


@inlined
def _merge(space: Workspace, shared: SharedState, queue: int, first: int) -> None:
    """Add the round's gradients to one queue's rows. No row's order depends on who merges it."""
    blocks, handles, count = min(shared.per_copy, shared.stop - first), space.merge_list, 0
    if shared.queues > 1:
        _assign_rows(space, shared, blocks)
    for block in range(blocks):
        start, stop = _handles(space, shared, block)
        for handle in range(start, stop):
            row = space.value_rows[np.uint64(handle)]
            handles[np.uint64(count)] = handle
            count += (row < space.table_rows) & (space.merge_queues[np.uint16(row)] == queue)
    done = shared.earlier_blocks + first - space.state[COPY_INDEX] * shared.per_copy
    rate = shared.rate * (1 - shared.decay * done / shared.total)
    for k in range(count + PREFETCH_ROWS):
        if k < count:
            prefetch_row(space.memory, space.width, gradient_at(space, handles[k]))
            claim_row(space.memory, space.width, value_at(space, handles[k]))
            prefetch_row(shared.steps, 1, space.value_rows[np.uint64(handles[k])])
        if k >= PREFETCH_ROWS:
            _apply(space, shared, handles[k - PREFETCH_ROWS], rate)


@inlined
def _take_task(space: Workspace, shared: SharedState, tasks: int) -> tuple[int, int]:
    """A queue and the number of its next task, or −1 when the copy is due to be synchronised or done.

    A queue has `tasks` tasks in a round: its blocks, then one merge.
    A thread that would have to wait helps the other queues, so no idle thread is ever waited for.
    """
    state, counters, home = (
        space.state,
        shared.counters[space.state[COPY_INDEX]],
        space.thread // len(shared.counters),
    )
    queue, spins = home, 0
    while True:
        number = read_counter(counters, TAKEN_TASKS + queue * COUNTER_STRIDE)
        if number < state[READY_TASKS] and compare_and_increment(
            counters, TAKEN_TASKS + queue * COUNTER_STRIDE, number
        ):
            return queue, number
        if state[UNREPORTED_TASKS]:
            add_to_counter(counters, FINISHED_TASKS, state[UNREPORTED_TASKS])
            state[UNREPORTED_TASKS] = 0
        rounds, done = divmod(read_counter(counters, FINISHED_TASKS) // shared.queues, tasks)
        if (
            rounds >= (state[SYNCS_DONE] + 1) * shared.sync_rounds
            or _first_block(space, shared, rounds) >= shared.stop
        ):
            state[READY_TASKS] = 0
            return queue, -1
        ready = rounds * tasks + max(tasks - 1, done + 1)
        if ready > state[READY_TASKS]:
            state[READY_TASKS], queue, spins = ready, home, 0
        elif (spins := spins + 1) > MAX_SPINS:
            queue = (queue + 1) % shared.queues
            if queue == home:
                yield_core()


@inlined
def _synchronise(space: Workspace, shared: SharedState) -> None:
    """Synchronise the pieces of the table that no other thread has taken, and wait for the rest."""
    pieces, syncs = 2 * shared.queues, space.state[SYNCS_DONE]
    for k in range(pieces):
        piece = (space.thread + k) % pieces
        if compare_and_increment(
            shared.counters[piece % 2], TAKEN_TASKS + piece // 2 * COUNTER_STRIDE + 1, syncs
        ):
            sync_piece(space.memory, shared.synced, piece, pieces)
            add_to_counter(shared.counters, SYNCED_PIECES, 1)
    while read_counter(shared.counters, SYNCED_PIECES) < (syncs + 1) * pieces:
        yield_core()


@inlined
def _next_copy(space: Workspace, shared: SharedState) -> bool:
    """Go on to help with the other copy, or after that synchronise both. False if no block is left."""
    state = space.state
    if len(shared.counters) == 1:
        return False
    state[COPY_INDEX] = 1 - state[COPY_INDEX]
    if state[COPY_INDEX] != space.thread % 2:
        return True
    _synchronise(space, shared)
    state[SYNCS_DONE] += 1
    if shared.start + state[SYNCS_DONE] * shared.sync_rounds * 2 * shared.per_copy < shared.stop:
        return True
    state[SYNCS_DONE] = 0
    return False


@helper
def next_block(space: Workspace, shared: SharedState) -> bool:
    """Finish the current block and start another. False if none is left."""
    state = space.state
    tasks = -(-shared.per_copy // shared.queues) + 1  # the last is to merge
    if state[NEXT_HANDLE]:
        if state[NEXT_HANDLE] + state[TEMPORARY_HANDLES] > state[PADDING_HANDLE] + space.capacity:
            add_to_counter(shared.counters, OVERFLOWS, 1)
        shared.handle_ends[state[PADDING_HANDLE] // space.capacity * COUNTER_STRIDE] = min(
            state[NEXT_HANDLE], state[PADDING_HANDLE] + space.capacity
        )
        state[NEXT_HANDLE] = state[TEMPORARY_HANDLES] = 0
    while True:
        queue, number = _take_task(space, shared, tasks)
        if number < 0:
            if _next_copy(space, shared):
                continue
            return False
        state[UNREPORTED_TASKS] += 1
        first, block = _first_block(space, shared, number // tasks), number % tasks * shared.queues + queue
        if number % tasks == tasks - 1:
            _merge(space, shared, queue, first)
        elif block < min(shared.per_copy, shared.stop - first):
            state[PADDING_HANDLE], state[BLOCK_NUMBER] = _handles(space, shared, block)[0], first + block
            state[NEXT_HANDLE], state[COPY_FIRST_ROW] = (
                state[PADDING_HANDLE] + 1,
                state[COPY_INDEX] * (space.table_rows // 2),
            )
            space.value_rows[state[PADDING_HANDLE]] = space.table_rows
            start_stream(space.stream, shared.base_seed, shared.earlier_blocks + first + block)
            return True
