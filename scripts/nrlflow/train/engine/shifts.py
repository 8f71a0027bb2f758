"""How threads share the blocks of a round and the merging of their gradients.

Moving a row from one core to another costs about as much as computing with it. So each thread has a queue
with the same blocks of every round, and merges the rows that only those blocks used. If the table has two
copies, each has half of a round's blocks, and is home to half of the threads. Any thread can do any task.
"""

from typing import NamedTuple

import numpy as np

from nrlflow.train.engine.atomics import add_to_counter, give_way, read_counter, step_counter
from nrlflow.train.engine.copies import pool
from nrlflow.train.engine.desk import (
    AHEAD,
    BLANKS,
    COPY,
    FIRST_ROW,
    FREE,
    LEGS,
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

# Entries of a row of `Shift.counters`, two cache lines apart. From TAKEN on comes each queue's count of tasks
# taken, and right after it the count of poolings taken of one piece of the table.
APART = 16
FINISHED, OVERFLOWS, POOLED, TAKEN = 0, APART, 2 * APART, 3 * APART
SPINS = 300
NOBODY = 255


class Shift(NamedTuple):
    """The blocks start … stop − 1 of a run, and what the threads share to get through them."""

    counters: np.ndarray  # a row for each copy
    ends: np.ndarray  # one past the last handle of each block in the round, APART entries apart
    agreed: np.ndarray  # the table when the leg began, if it has two copies
    steps: np.ndarray
    start: int
    stop: int
    earlier: int  # blocks of earlier runs
    total: int
    per_copy: int  # blocks in a round
    leg: int  # rounds
    queues: int  # of each copy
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
def _first_block(desk: Desk, shift: Shift, rounds: int) -> int:
    """Of the thread's copy, after so many rounds."""
    return shift.start + (rounds * len(shift.counters) + desk.own[COPY]) * shift.per_copy


@inlined
def _handles(desk: Desk, shift: Shift, block: int) -> tuple[int, int]:
    slot = desk.own[COPY] * shift.per_copy + block
    return slot * desk.capacity, shift.ends[slot * APART]


@inlined
def _share_out(desk: Desk, shift: Shift, blocks: int) -> None:
    """Give each row to the one queue that used it, or else to one by its hash."""
    mergers = desk.mergers
    mergers[:] = NOBODY
    for block in range(blocks):
        user, (start, stop) = block % shift.queues, _handles(desk, shift, block)
        for row in desk.sources[start:stop]:
            place = np.uint16(row)
            shared = (mergers[place] != NOBODY) & (mergers[place] != user)
            by_hash = np.uint16(row * 40503) * shift.queues >> 16
            mergers[place] = user + shared * (by_hash - user)  # a branch would be mispredicted


@inlined
def _merge(desk: Desk, shift: Shift, queue: int, first: int) -> None:
    """Add the round's gradients to one queue's rows. No row's order depends on who merges it."""
    blocks, mine, count = min(shift.per_copy, shift.stop - first), desk.merging, 0
    if shift.queues > 1:
        _share_out(desk, shift, blocks)
    for block in range(blocks):
        start, stop = _handles(desk, shift, block)
        for handle in range(start, stop):
            row = desk.sources[np.uint64(handle)]
            mine[np.uint64(count)] = handle
            count += (row < desk.table_rows) & (desk.mergers[np.uint16(row)] == queue)
    done = shift.earlier + first - desk.own[COPY] * shift.per_copy
    rate = shift.rate * (1 - shift.fall * done / shift.total)
    for k in range(count + AHEAD):
        if k < count:
            prefetch_row(desk.memory, desk.width, gradient_at(desk, mine[k]))
            claim_row(desk.memory, desk.width, value_at(desk, mine[k]))
        if k >= AHEAD:
            _apply(desk, shift, mine[k - AHEAD], rate)


@inlined
def _take_task(desk: Desk, shift: Shift, tasks: int) -> tuple[int, int]:
    """A queue and the number of its next task, or −1 at the end of the leg. A queue has `tasks` in a round.

    A thread that would have to wait helps the other queues, so none is waited for unless it holds a task.
    """
    own, counters, home = desk.own, shift.counters[desk.own[COPY]], desk.thread // len(shift.counters)
    queue, spins = home, 0
    while True:
        number = read_counter(counters, TAKEN + queue * APART)
        if number < own[OPEN] and step_counter(counters, TAKEN + queue * APART, number):
            return queue, number
        if own[UNREPORTED]:
            add_to_counter(counters, FINISHED, own[UNREPORTED])
            own[UNREPORTED] = 0
        rounds, done = divmod(read_counter(counters, FINISHED) // shift.queues, tasks)
        if rounds >= (own[LEGS] + 1) * shift.leg or _first_block(desk, shift, rounds) >= shift.stop:
            own[OPEN] = 0
            return queue, -1
        opened = rounds * tasks + max(tasks - 1, done + 1)
        if opened > own[OPEN]:
            own[OPEN], queue, spins = opened, home, 0
        elif (spins := spins + 1) > SPINS:
            queue = (queue + 1) % shift.queues
            if queue == home:
                give_way()


@inlined
def _pool(desk: Desk, shift: Shift) -> None:
    """Starting with the thread's own piece of the table."""
    pieces, legs = 2 * shift.queues, desk.own[LEGS]
    for k in range(pieces):
        piece = (desk.thread + k) % pieces
        if step_counter(shift.counters[piece % 2], TAKEN + piece // 2 * APART + 1, legs):
            pool(desk.memory, shift.agreed, piece, pieces)
            add_to_counter(shift.counters, POOLED, 1)
    while read_counter(shift.counters, POOLED) < (legs + 1) * pieces:
        give_way()


@inlined
def _go_on(desk: Desk, shift: Shift) -> bool:
    """From the thread's home copy to the other, and from there to the next leg, if one is left."""
    own = desk.own
    if len(shift.counters) == 1:
        return False
    own[COPY] = 1 - own[COPY]
    if own[COPY] != desk.thread % 2:
        return True
    _pool(desk, shift)
    own[LEGS] += 1
    if shift.start + own[LEGS] * shift.leg * 2 * shift.per_copy < shift.stop:
        return True
    own[LEGS] = 0
    return False


@inner
def next_block(desk: Desk, shift: Shift) -> bool:
    """Hand in the last block and start another, if one is left."""
    own = desk.own
    tasks = -(-shift.per_copy // shift.queues) + 1  # the last is to merge
    if own[FREE]:
        if own[FREE] + own[BLANKS] > own[WASTE] + desk.capacity:
            add_to_counter(shift.counters, OVERFLOWS, 1)
        shift.ends[own[WASTE] // desk.capacity * APART] = min(own[FREE], own[WASTE] + desk.capacity)
        own[FREE] = own[BLANKS] = 0
    while True:
        queue, number = _take_task(desk, shift, tasks)
        if number < 0:
            if _go_on(desk, shift):
                continue
            return False
        own[UNREPORTED] += 1
        first, block = _first_block(desk, shift, number // tasks), number % tasks * shift.queues + queue
        if number % tasks == tasks - 1:
            _merge(desk, shift, queue, first)
        elif block < min(shift.per_copy, shift.stop - first):
            own[WASTE], own[NUMBER] = _handles(desk, shift, block)[0], first + block
            own[FREE], own[FIRST_ROW] = own[WASTE] + 1, own[COPY] * (desk.table_rows // 2)
            desk.sources[own[WASTE]] = desk.table_rows
            start_stream(desk.stream, shift.family, shift.earlier + first + block)
            return True
