"""Random streams for compiled loops (SplitMix64).

A stream is a uint64 array of one entry. It is keyed by the piece of work, never by the thread,
so results do not depend on who does which piece.
"""

import numpy as np

from nrlflow.jit import inlined

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def stream_seed(seed: int, purpose: str) -> np.uint64:
    """A base seed for `start_stream`. Different purposes get unrelated numbers from one seed."""
    base_seed: np.uint64 = np.random.SeedSequence([seed, *purpose.encode()]).generate_state(1, np.uint64)[0]
    return base_seed


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def start_stream(stream: np.ndarray, base_seed: np.uint64, key: int) -> None:
    stream[0] = _scramble(base_seed + np.uint64(key) * GOLDEN)


@inlined
def uniform(stream: np.ndarray) -> float:
    """A number in [0, 1)."""
    stream[0] += GOLDEN
    return float(np.int64(_scramble(stream[0]) >> np.uint64(11))) * 2.0**-53


@inlined
def random_below(stream: np.ndarray, count: int) -> int:
    """One of 0 … count − 1."""
    return int(uniform(stream) * count)
