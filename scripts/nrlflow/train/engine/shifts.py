"""How threads share the blocks of a round and the merging of their gradients.

Moving a row from one core to another costs about as much as computing with it. So each thread has a queue
with the same blocks of every round, and merges the rows that only those blocks used.
"""

from typing import NamedTuple

import numpy as np

from nrlflow.train.engine.atomics import add_to_counter, give_way, read_counter, step_counter
from nrlflow.train.engine.desk import (
    AHEAD,
    FREE,
    NUMBER,
    OPEN,
    UNREPORTED,
    WASTE,
    Desk,
    gradient_at,
    value_at,
)
from nrlflow.train.engine.simd import add_row, claim_row, dot, prefetch_row
from nrlflow.walks.rng import inlined, inner, start_stream

# Entries of `Shift.counters`, two cache lines apart. Each queue's count of tasks taken follows from TAKEN on.
APART = 16
FINISHED, OVERFLOWS, TAKEN = 0, APART, 2 * APART
SPINS = 300
NOBODY = 255


class Shift(NamedTuple):
    """The blocks start … stop − 1 of a run, and what the threads share to get through them."""

    counters: np.ndarray
    ends: np.ndarray  # one past the last handle of each block in the round
    steps: np.ndarray
    start: int
    stop: int
    earlier: int  # blocks of earlier runs
    total: int
    threads: int
    rate: float
    fall: float
    longest: float
    family: np.uint64


@inlined
def _apply(desk: Desk, shift: Shift, handle: int, rate: float) -> None:
    gradient, step = gradient_at(desk, handle), shift.steps[desk.sources[np.uint64(handle)]]
    square = dot(desk.memory, desk.width, gradient, gradient)
    if square * step * step > shift.longest**2:
        step = np.float32(shift.longest / np.sqrt(square))
    add_row(desk.memory, desk.width, value_at(desk, handle), gradient, rate * step)


@inlined
def _share_out(desk: Desk, shift: Shift, blocks: int) -> None:
    """Give each row to the one queue that used it, or else to one by its hash."""
    mergers = desk.mergers
    mergers[:] = NOBODY
    for block in range(blocks):
        user = block % shift.threads
        for row in desk.sources[block * desk.capacity : shift.ends[block]]:
            place = np.uint16(row)
            shared = (mergers[place] != NOBODY) & (mergers[place] != user)
            by_hash = np.uint16(row * 40503) * shift.threads >> 16
            mergers[place] = user + shared * (by_hash - user)  # a branch would be mispredicted


@inlined
def _merge(desk: Desk, shift: Shift, queue: int, first: int) -> None:
    """Add the round's gradients to one queue's rows. No row's order depends on who merges it."""
    blocks, mine, count = min(len(shift.ends), shift.stop - first), desk.merging, 0
    if shift.threads > 1:
        _share_out(desk, shift, blocks)
    for block in range(blocks):
        for handle in range(block * desk.capacity, shift.ends[block]):
            row = desk.sources[np.uint64(handle)]
            mine[np.uint64(count)] = handle
            count += (row < desk.table_rows) & (desk.mergers[np.uint16(row)] == queue)
    rate = shift.rate * (1 - shift.fall * (shift.earlier + first) / shift.total)
    for k in range(count + AHEAD):
        if k < count:
            prefetch_row(desk.memory, desk.width, gradient_at(desk, mine[k]))
            claim_row(desk.memory, desk.width, value_at(desk, mine[k]))
        if k >= AHEAD:
            _apply(desk, shift, mine[k - AHEAD], rate)


@inlined
def _take_task(desk: Desk, shift: Shift, tasks: int) -> tuple[int, int]:
    """A queue and the number of its next task, or −1 at the end. A queue has `tasks` in a round.

    A thread that would have to wait helps the other queues, so none is waited for unless it holds a task.
    """
    own, counters, queue, spins = desk.own, shift.counters, desk.thread, 0
    while True:
        number = read_counter(counters, TAKEN + queue * APART)
        if number < own[OPEN] and step_counter(counters, TAKEN + queue * APART, number):
            return queue, number
        if own[UNREPORTED]:
            add_to_counter(counters, FINISHED, own[UNREPORTED])
            own[UNREPORTED] = 0
        rounds, done = divmod(read_counter(counters, FINISHED) // shift.threads, tasks)
        if shift.start + rounds * len(shift.ends) >= shift.stop:
            own[OPEN] = 0
            return queue, -1
        opened = rounds * tasks + max(tasks - 1, done + 1)
        if opened > own[OPEN]:
            own[OPEN], queue, spins = opened, desk.thread, 0
        elif (spins := spins + 1) > SPINS:
            queue = (queue + 1) % shift.threads
            if queue == desk.thread:
                give_way()


@inner
def next_block(desk: Desk, shift: Shift) -> bool:
    """Hand in the last block and start another, if one is left."""
    own, per_round = desk.own, len(shift.ends)
    tasks = -(-per_round // shift.threads) + 1  # the last is to merge
    if own[FREE]:
        if own[FREE] > own[WASTE] + desk.capacity:
            add_to_counter(shift.counters, OVERFLOWS, 1)
        shift.ends[own[WASTE] // desk.capacity] = min(own[FREE], own[WASTE] + desk.capacity)
        own[FREE] = 0
    while True:
        queue, number = _take_task(desk, shift, tasks)
        if number < 0:
            return False
        own[UNREPORTED] += 1
        first, block = shift.start + number // tasks * per_round, number % tasks * shift.threads + queue
        if number % tasks == tasks - 1:
            _merge(desk, shift, queue, first)
        elif block < min(per_round, shift.stop - first):
            own[WASTE], own[NUMBER] = block * desk.capacity, first + block
            own[FREE] = own[WASTE] + 1
            desk.sources[own[WASTE]] = desk.table_rows
            start_stream(desk.stream, shift.family, shift.earlier + first + block)
            return True
