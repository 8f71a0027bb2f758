"""Training a small table as two copies, which share the blocks and pool their moves after each leg.

A table that fits the processor's cache would otherwise travel between the cores in every round. Sizes alone
decide on the copies, never the number of threads.
"""

import numpy as np

from nrlflow.walks.rng import inner

LARGEST_TABLE = 2**25  # bytes; the rows of a larger one mostly come from memory, not from another core
# Blocks of one copy, for each row. A shorter leg would not pay for the pass over the table that ends it.
SHORTEST_LEG, LONGEST_LEG = 0.008, 0.024
FEWEST_LEGS = 128
# Pooling takes this share of the summed moves, and the copies' rate makes up for it. Where both copies make
# the same correction, the whole sum would swing for ever; the mean needs a rate that is too noisy.
TRUST = 0.8


def rounds_in_leg(rows: int, width: int, blocks: int, per_round: int) -> int:
    """Or 0, if the table is to stay single."""
    leg = min(LONGEST_LEG * rows, blocks / (2 * FEWEST_LEGS))
    if per_round == 1 or 4 * rows * width > LARGEST_TABLE or leg < SHORTEST_LEG * rows:
        return 0
    return int(np.ceil(2 * leg / per_round))


@inner
def pool(memory: np.ndarray, agreed: np.ndarray, piece: int, pieces: int) -> None:
    """`memory` starts with the copies, and `agreed` is where both set out from."""
    size = len(agreed)
    start, stop = size * piece // pieces, size * (piece + 1) // pieces
    before, first, second = agreed[start:stop], memory[start:stop], memory[size + start : size + stop]
    for k in range(stop - start):
        moves = (first[k] - before[k]) + (second[k] - before[k])
        first[k] = second[k] = before[k] = before[k] + np.float32(TRUST) * moves
