"""What a block works with: handles on rows, and mixtures of them.

A handle is a value together with a gradient that starts at zero. It lasts until the next block.
"""

from typing import Any, NamedTuple

import numpy as np

from nrlflow.train.engine.simd import add_row, claim_row, clear_row, prefetch_row
from nrlflow.walks.rng import inlined, viewing

# Entries of `Desk.own`: the block's first handle, which absorbs padding, its next free one, its number.
WASTE, FREE, NUMBER = 0, 1, 2
# And how many tasks of each queue are known to be open, and how many this thread has yet to report as done.
OPEN, UNREPORTED = 3, 4
# And the copy of the table that it works on, the row at which that starts, and the legs that are over.
COPY, FIRST_ROW, LEGS = 5, 6, 7
BLANKS = 8  # how many handles the block's blanks have taken
RECENT = 4096
AHEAD = 8  # rows that are on their way while one is worked on


class Desk(NamedTuple):
    """One thread's view of an engine. Blocks use the first four fields, and functions for the rest.

    `memory` has the `table_rows` of the table's copies, and then one gradient row for each handle;
    `sources[handle]` is the row of its value.
    """

    stream: np.ndarray  # the block's random stream
    lists: np.ndarray  # int32, 4 × `handles` of the engine: room for the block's own lists
    amounts: np.ndarray  # float32, `handles`: room for its own numbers
    weights: np.ndarray  # what `losses.learn_tile` reads
    slopes: np.ndarray
    offsets: np.ndarray
    own: np.ndarray
    recent: np.ndarray
    mergers: np.ndarray  # the queue that merges a row, by the row's low 16 bits
    merging: np.ndarray
    thread: int
    memory: np.ndarray
    sources: np.ndarray
    table_rows: int
    width: int
    capacity: int
    first_blank: int


@inlined
def block_number(desk: Desk) -> int:
    """Counted from 0 in each call of `Engine.run`."""
    return desk.own[NUMBER]


@inlined
def value_at(desk: Desk, handle: int) -> int:
    return np.int64(desk.sources[np.uint64(handle)]) * desk.width  # type: ignore[return-value]


@inlined
def gradient_at(desk: Desk, handle: int) -> int:
    return (desk.table_rows + handle) * desk.width


@inlined
def _new_handle(desk: Desk, row: int) -> int:
    # A block that takes too many stays within its memory, and the engine raises an error afterwards.
    handle = min(desk.own[FREE], desk.own[WASTE] + desk.capacity - 1)
    desk.own[FREE] += 1
    desk.sources[np.uint64(handle)] = row
    claim_row(desk.memory, desk.width, gradient_at(desk, handle + AHEAD))
    clear_row(desk.memory, desk.width, gradient_at(desk, handle))
    return handle


@inlined
def use(desk: Desk, row: int) -> int:
    """A handle on a row of the table; its gradient is added to the row when the round ends.

    This starts to fetch the row, so take a block's handles before computing with them.
    """
    # A row that comes up again mostly gets its handle again. An entry left by an earlier block
    # never matches, as this block would have overwritten it on taking the row.
    place = np.uint64(row & (RECENT - 1))
    row += desk.own[FIRST_ROW]
    handle: Any = np.int64(desk.recent[place])
    if desk.own[WASTE] <= handle < desk.own[FREE] and desk.sources[np.uint64(handle)] == row:
        return handle
    prefetch_row(desk.memory, desk.width, row * desk.width)
    handle = _new_handle(desk, np.int64(row))
    desk.recent[place] = handle
    return handle


@inlined
def row_at(desk: Desk, row: int) -> int:
    """Where in `desk.memory` to read a row of the table without taking a handle."""
    return (desk.own[FIRST_ROW] + row) * desk.width


@inlined
def blank(desk: Desk) -> int:
    """A handle on a zero vector outside the table, to `mix` into. It counts as two handles."""
    # Blanks are never merged, so a thread keeps them in one place, which stays in its cache.
    store = desk.first_blank + min(desk.own[BLANKS], desk.capacity - 2)
    desk.own[BLANKS] += 2
    desk.sources[np.uint64(store + 1)] = desk.table_rows + store
    clear_row(desk.memory, 2 * desk.width, gradient_at(desk, store))
    return store + 1


@inlined
def mix(desk: Desk, mixture: int, part: int, share: float) -> None:
    """Add share × the part's value to a blank's. The part may itself be a mixture."""
    add_row(desk.memory, desk.width, value_at(desk, mixture), value_at(desk, part), share)


@inlined
def unmix(desk: Desk, mixture: int, part: int, share: float) -> None:
    """Pass share × the mixture's gradient on to the part, once the losses have been applied."""
    add_row(desk.memory, desk.width, gradient_at(desk, part), gradient_at(desk, mixture), share)


@viewing
def value(desk: Desk, handle: int) -> np.ndarray:
    """A view, padded with zeros to `desk.width`. Only a blank's may be written."""
    start = value_at(desk, handle)
    return desk.memory[start : start + desk.width]


@viewing
def gradient(desk: Desk, handle: int) -> np.ndarray:
    """A view to add to. It points uphill: the engine maximises."""
    start = gradient_at(desk, handle)
    return desk.memory[start : start + desk.width]
