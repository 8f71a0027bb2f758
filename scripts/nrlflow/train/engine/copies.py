"""Local SGD for small tables: two copies each train on half of the blocks, and are synchronised at intervals.

A table that fits the processor's cache would otherwise travel between the cores in every round. Sizes alone
decide whether there are copies, never the number of threads.
"""

import numpy as np

from nrlflow.jit import helper

MAX_TABLE_BYTES = 2**25  # bytes; the rows of a larger one mostly come from memory, not from another core
# Blocks that a copy trains between synchronisations, per row of the table. Each synchronisation is a pass
# over the table, which a shorter interval would not pay for.
MIN_SYNC_BLOCKS, MAX_SYNC_BLOCKS = 0.008, 0.024
MIN_SYNCS = 128
# A synchronisation applies this share of the copies' summed changes, and their learning rate is divided by
# it. The full sum oscillates where both make the same correction; the mean needs too noisy a rate.
SYNC_SHARE = 0.8


def rounds_between_syncs(rows: int, width: int, blocks: int, per_round: int) -> int:
    """The rounds between two synchronisations, or 0 if the table gets no second copy."""
    sync_rounds = min(MAX_SYNC_BLOCKS * rows, blocks / (2 * MIN_SYNCS))
    if per_round == 1 or 4 * rows * width > MAX_TABLE_BYTES or sync_rounds < MIN_SYNC_BLOCKS * rows:
        return 0
    return int(np.ceil(2 * sync_rounds / per_round))


@helper
def sync_piece(memory: np.ndarray, synced: np.ndarray, piece: int, pieces: int) -> None:
    """Synchronise a piece of the copies, which start `memory`. `synced` is their last common value."""
    size = len(synced)
    start, stop = size * piece // pieces, size * (piece + 1) // pieces
    before, first, second = synced[start:stop], memory[start:stop], memory[size + start : size + stop]
    for k in range(stop - start):
        moves = (first[k] - before[k]) + (second[k] - before[k])
        first[k] = second[k] = before[k] = before[k] + np.float32(SYNC_SHARE) * moves
