"""LINE's objective: sampled arcs against noise."""

from typing import NamedTuple

import numpy as np

from nrlflow.train.engine.desk import Desk, use
from nrlflow.train.engine.losses import learn_noise, learn_pairs, noise_handles, noise_shares, noise_table
from nrlflow.train.engine.rounds import Shift, next_block, worker
from nrlflow.walks.alias import alias_table, draw
from nrlflow.walks.rng import below

SAMPLES = 128  # in a block
HANDLES = 2 * SAMPLES + noise_handles(SAMPLES)


class Arcs(NamedTuple):
    """`ends` has two rows of the table for each arc. Empty arrays stand for equal chances and factors of 1."""

    ends: np.ndarray
    chances: np.ndarray
    pulls: np.ndarray  # a factor on each arc's own term
    pushes: np.ndarray  # and one on its noise terms
    negatives: int
    noise: np.ndarray
    first_noise_row: int


def prepare_arcs(
    ends: np.ndarray,
    weights: np.ndarray,
    pulls: np.ndarray,
    pushes: np.ndarray,
    negatives: int,
    noise_counts: np.ndarray,
    first_noise_row: int,
    rows: int,
) -> tuple[Arcs, np.ndarray]:
    """Arcs that are drawn in proportion to `weights`, and the loads that they put on a table of `rows`."""
    shares = SAMPLES * weights / weights.sum(dtype=np.float64)
    pulled, pushed = shares * pulls, shares * pushes * negatives
    loads = np.bincount(ends[:, 0], pulled + pushed, rows) + np.bincount(ends[:, 1], pulled, rows)
    loads[first_noise_row : first_noise_row + len(noise_counts)] += pushed.sum() * noise_shares(noise_counts)
    chances = alias_table(weights if np.ptp(weights) else weights[:0])
    scaled = (pulls != 1).any() or (pushes != 1).any()
    pulls, pushes = (factors[: len(ends) * scaled].astype(np.float32) for factors in (pulls, pushes))
    ends = np.ascontiguousarray(ends, dtype=np.int32)
    return Arcs(ends, chances, pulls, pushes, negatives, noise_table(noise_counts), first_noise_row), loads


@worker
def sample_arcs(desk: Desk, shift: Shift, arcs: Arcs) -> None:
    sources, targets, drawn = desk.lists[0, :SAMPLES], desk.lists[1, :SAMPLES], desk.lists[2, :SAMPLES]
    pulls, pushes = desk.amounts[:SAMPLES], desk.amounts[SAMPLES:]
    while next_block(desk, shift):
        # One short loop for each look-up, so that the cache misses of many samples overlap.
        for k in range(SAMPLES):
            drawn[k] = (
                draw(desk.stream, arcs.chances) if len(arcs.chances) else below(desk.stream, len(arcs.ends))
            )
        for k in range(SAMPLES):
            sources[k], targets[k] = arcs.ends[drawn[k], 0], arcs.ends[drawn[k], 1]
            pulls[k] = arcs.pulls[drawn[k]] if len(arcs.pulls) else np.float32(1)
            pushes[k] = arcs.pushes[drawn[k]] if len(arcs.pushes) else np.float32(1)
        for k in range(SAMPLES):
            sources[k], targets[k] = use(desk, sources[k]), use(desk, targets[k])
        learn_pairs(desk, sources, targets, pulls)
        learn_noise(desk, sources, pushes, arcs.negatives, arcs.noise, arcs.first_noise_row)
