"""The 30 graphlets on 2 to 5 nodes and their 73 orbits, in the numbering of Pržulj (2007)."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import combinations, permutations

import numpy as np

Edges = tuple[tuple[int, int], ...]

# A line a graphlet, a string an orbit: the graphlet's edges, with node 0 in that orbit.
# Of all such labellings each string is the smallest, so it also serves to look the orbit up.
_GRAPHLETS = (
    ("01",),
    ("01 12", "01 02"),
    ("01 02 12",),
    ("01 12 23", "01 02 13"),
    ("01 12 13", "01 02 03"),
    ("01 02 13 23",),
    ("01 12 13 23", "01 02 12 13", "01 02 03 12"),
    ("01 02 12 13 23", "01 02 03 12 13"),
    ("01 02 03 12 13 23",),
    ("01 12 23 34", "01 02 13 34", "01 02 13 24"),
    ("01 12 23 24", "01 12 13 24", "01 02 13 14", "01 02 03 14"),
    ("01 12 13 14", "01 02 03 04"),
    ("01 12 13 23 24", "01 02 12 13 24", "01 02 03 12 14"),
    ("01 12 23 24 34", "01 02 13 14 34", "01 02 12 13 34", "01 02 03 12 34"),
    ("01 12 13 14 23", "01 02 12 13 14", "01 02 03 04 12"),
    ("01 02 13 24 34",),
    ("01 12 13 24 34", "01 02 13 23 34", "01 02 13 14 23", "01 02 03 14 24"),
    ("01 12 13 14 23 24", "01 02 12 13 14 23", "01 02 03 12 13 14", "01 02 03 04 12 13"),
    ("01 02 12 13 14 34", "01 02 03 04 12 34"),
    ("01 12 13 23 24 34", "01 02 12 13 23 34", "01 02 03 12 14 24", "01 02 03 12 13 24"),
    ("01 02 13 14 23 24", "01 02 03 14 24 34"),
    ("01 02 13 14 23 34", "01 02 12 13 24 34", "01 02 03 12 14 34"),
    ("01 02 12 13 14 23 24", "01 02 03 04 12 13 14"),
    ("01 12 13 14 23 24 34", "01 02 03 12 13 14 23", "01 02 03 04 12 13 23"),
    ("01 02 12 13 14 23 34", "01 02 03 12 13 14 24", "01 02 03 04 12 13 24"),
    ("01 02 13 14 23 24 34", "01 02 03 12 14 24 34", "01 02 03 12 13 24 34"),
    ("01 02 12 13 14 23 24 34", "01 02 03 12 13 14 23 24", "01 02 03 04 12 13 14 23"),
    ("01 02 03 12 13 14 24 34", "01 02 03 04 12 13 24 34"),
    ("01 02 03 12 13 14 23 24 34", "01 02 03 04 12 13 14 23 24"),
    ("01 02 03 04 12 13 14 23 24 34",),
)

ORBITS: tuple[Edges, ...] = tuple(
    tuple(divmod(int(edge), 10) for edge in orbit.split()) for graphlet in _GRAPHLETS for orbit in graphlet
)
GRAPHLET_OF = np.array([number for number, graphlet in enumerate(_GRAPHLETS) for _ in graphlet])
SIZES = np.array([np.max(edges) + 1 for edges in ORBITS])
DEGREES = np.array([sum(0 in edge for edge in edges) for edges in ORBITS])
_NUMBERS = {edges: orbit for orbit, edges in enumerate(ORBITS)}


def orbits_up_to(size: int) -> int:
    return int((size >= SIZES).sum())


def peripheral_orbits() -> list[int]:
    """The orbits of lowest degree in the graphlets that have several."""
    rivals = [DEGREES[graphlet == GRAPHLET_OF] for graphlet in GRAPHLET_OF]
    return [orbit for orbit, degrees in enumerate(rivals) if DEGREES[orbit] == degrees.min() < degrees.max()]


def induced_orbit(edges: Edges, root: int, others: Collection[int]) -> int | None:
    """The orbit of `root` in the subgraph that it induces with `others`; None if that is not connected."""
    inside = [(a, b) for a, b in edges if {a, b} <= {root, *others}]
    for order in permutations(others):
        label = {node: place for place, node in enumerate((root, *order))}
        orbit = _NUMBERS.get(
            tuple(sorted((min(label[a], label[b]), max(label[a], label[b])) for a, b in inside))
        )
        if orbit is not None and SIZES[orbit] == len(label):
            return orbit
    return None


@cache
def counts_within(orbit: int) -> np.ndarray:
    """The 73 orbit counts of node 0 in the orbit's own graphlet."""
    others = range(1, SIZES[orbit])
    subsets = (subset for size in others for subset in combinations(others, size))
    found = (induced_orbit(ORBITS[orbit], 0, subset) for subset in subsets)
    return np.bincount([each for each in found if each is not None], minlength=len(ORBITS))


def branches(orbit: int) -> list[int]:
    """The orbits of node 0 in the parts that are joined only at that node."""
    parts = [{node} for node in range(1, SIZES[orbit])]
    for edge in ORBITS[orbit]:
        if 0 not in edge:
            joined = set().union(*(part for part in parts if not part.isdisjoint(edge)))
            parts = [joined, *(part for part in parts if part.isdisjoint(edge))]
    return [_connected(orbit, 0, part) for part in parts]


def stem(orbit: int) -> int:
    """For an orbit of degree 1, the orbit of the one neighbour once node 0 is taken away."""
    return _connected(orbit, 1, range(2, SIZES[orbit]))


def _connected(orbit: int, root: int, others: Iterable[int]) -> int:
    found = induced_orbit(ORBITS[orbit], root, tuple(others))
    assert found is not None
    return found
