"""A thread's scratch memory, and the handles through which a block reads rows and collects their gradients.

A handle is an integer that names a vector and its gradient, which starts at zero. It is valid until the
thread's next block.
"""

from typing import Any, NamedTuple

import numpy as np

from nrlflow.jit import inlined, inlined_view
from nrlflow.train.engine.simd import add_row, claim_row, clear_row, prefetch_row

# Entries of `Workspace.state`.
PADDING_HANDLE = 0  # the block's first handle, which takes the gradients of the padding in a tile
NEXT_HANDLE = 1  # the block's next unused handle; 0 between blocks
BLOCK_NUMBER = 2
READY_TASKS = 3  # a queue's tasks below this number are known to be free to start
UNREPORTED_TASKS = 4  # finished by this thread, but not yet added to the shared count
COPY_INDEX = 5  # the copy of the table that this thread works on
COPY_FIRST_ROW = 6
SYNCS_DONE = 7
TEMPORARY_HANDLES = 8  # taken by the block's temporaries

HANDLE_CACHE_SIZE = 4096
PREFETCH_ROWS = 8  # how far ahead rows are fetched into the CPU's cache


class Workspace(NamedTuple):
    """One thread's view of an engine. A method's loop uses the first four fields; the rest are internal.

    `memory` has the `table_rows` of the table's copies, and then one gradient row for each handle;
    `value_rows[handle]` is the row of its value.
    """

    stream: np.ndarray  # the block's random stream
    ints: np.ndarray  # int32, 4 × `handles` of the engine: scratch lists for the block
    floats: np.ndarray  # float32, `handles`: scratch numbers for the block
    weights: np.ndarray  # what `losses.learn_tile` reads
    slopes: np.ndarray
    offsets: np.ndarray
    state: np.ndarray
    handle_cache: np.ndarray  # the latest handle of a row, by the row's low bits
    merge_queues: np.ndarray  # the queue that merges a row, by the row's low 16 bits
    merge_list: np.ndarray  # the handles that this thread is merging
    thread: int
    memory: np.ndarray
    value_rows: np.ndarray
    table_rows: int
    width: int
    capacity: int  # handles per block
    first_temporary: int


@inlined
def block_number(space: Workspace) -> int:
    """Counted from 0 in each call of `Engine.run`."""
    return space.state[BLOCK_NUMBER]


@inlined
def value_at(space: Workspace, handle: int) -> int:
    return np.int64(space.value_rows[np.uint64(handle)]) * space.width  # type: ignore[return-value]


@inlined
def gradient_at(space: Workspace, handle: int) -> int:
    return (space.table_rows + handle) * space.width


@inlined
def _new_handle(space: Workspace, row: int) -> int:
    # A block that takes too many handles stays within its memory, and the engine raises an error afterwards.
    handle = min(space.state[NEXT_HANDLE], space.state[PADDING_HANDLE] + space.capacity - 1)
    space.state[NEXT_HANDLE] += 1
    space.value_rows[np.uint64(handle)] = row
    claim_row(space.memory, space.width, gradient_at(space, handle + PREFETCH_ROWS))
    clear_row(space.memory, space.width, gradient_at(space, handle))
    return handle


@inlined
def use(space: Workspace, row: int) -> int:
    """A handle on a row of the table; its gradient is added to the row when the round ends.

    This starts to fetch the row, so take a block's handles before computing with them.
    """
    # A row that comes up again mostly gets its handle again. An entry left by an earlier block
    # never matches, as this block would have overwritten it on taking the row.
    place = np.uint64(row & (HANDLE_CACHE_SIZE - 1))
    row += space.state[COPY_FIRST_ROW]
    handle: Any = np.int64(space.handle_cache[place])
    if (
        space.state[PADDING_HANDLE] <= handle < space.state[NEXT_HANDLE]
        and space.value_rows[np.uint64(handle)] == row
    ):
        return handle
    prefetch_row(space.memory, space.width, row * space.width)
    handle = _new_handle(space, np.int64(row))
    space.handle_cache[place] = handle
    return handle


@inlined
def row_at(space: Workspace, row: int) -> int:
    """Where in `space.memory` to read a row of the table without taking a handle."""
    return (space.state[COPY_FIRST_ROW] + row) * space.width


@inlined
def temporary(space: Workspace) -> int:
    """A handle on a zero vector outside the table, to `mix` into. It uses up two handles."""
    # Temporaries are never merged, so a thread reuses one place for them, which stays in the CPU's cache.
    store = space.first_temporary + min(space.state[TEMPORARY_HANDLES], space.capacity - 2)
    space.state[TEMPORARY_HANDLES] += 2
    space.value_rows[np.uint64(store + 1)] = space.table_rows + store
    clear_row(space.memory, 2 * space.width, gradient_at(space, store))
    return store + 1


@inlined
def mix(space: Workspace, mixture: int, part: int, share: float) -> None:
    """Add share × the part's value to a temporary's. The part may itself be a mixture."""
    add_row(space.memory, space.width, value_at(space, mixture), value_at(space, part), share)


@inlined
def unmix(space: Workspace, mixture: int, part: int, share: float) -> None:
    """Pass share × the mixture's gradient on to the part, once the losses have been applied."""
    add_row(space.memory, space.width, gradient_at(space, part), gradient_at(space, mixture), share)


@inlined_view
def value(space: Workspace, handle: int) -> np.ndarray:
    """A view of the vector, padded with zeros to `space.width`. Only a temporary's may be written."""
    start = value_at(space, handle)
    return space.memory[start : start + space.width]


@inlined_view
def gradient(space: Workspace, handle: int) -> np.ndarray:
    """A view of the gradient, to add to. The engine maximises, so the gradient points uphill."""
    start = gradient_at(space, handle)
    return space.memory[start : start + space.width]
