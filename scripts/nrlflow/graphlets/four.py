"""Patterns of up to 4 nodes that no single node cuts apart: triangles, 4-cycles, diamonds and 4-cliques."""

import numpy as np

from nrlflow.graphlets.bits import ones
from nrlflow.graphlets.ranked import Ranked, sweep
from nrlflow.jit import kernel


def triangles_and_cycles(graph: Ranked) -> tuple[np.ndarray, np.ndarray]:
    """The triangles on each arc, and the 4-cycles at each node."""
    shapes = len(graph.head), len(graph.upper)
    triangles, cycles = sweep("triangles", 3 * graph.low_wedges(), _triangles_and_cycles, [graph], shapes)
    return triangles, cycles


def measures(graph: Ranked, triangles: np.ndarray, cycles: np.ndarray) -> dict[int, np.ndarray]:
    given = graph.start, graph.upper, graph.head, triangles
    tips, cliques = sweep("4-cliques", clique_steps(graph, triangles), _cliques, given, [len(cycles)] * 2)
    return {
        3: graph.total(triangles),
        8: cycles,
        10: graph.total(triangles * graph.degrees()[graph.head]),
        12: tips,
        13: graph.total(triangles**2),
        14: cliques,
    }


def clique_steps(graph: Ranked, triangles: np.ndarray) -> float:
    words = (graph.start[1:] - graph.upper) / 64 + 6
    return graph.low_wedges() + float(graph.total(triangles) @ words) / 6


@kernel()
def _triangles_and_cycles(
    first: int,
    stride: int,
    graph: Ranked,
    triangles: np.ndarray,
    cycles: np.ndarray,
) -> None:
    """A triangle count is made at the edge's higher end x, a 4-cycle x-y-z-y' at its highest node x."""
    start, upper, head, reverse = graph
    nodes = len(upper)
    adjacent = np.zeros(nodes, np.uint8)
    paths = np.zeros(nodes, np.int32)
    reached = np.zeros(nodes + 1, np.uint32)
    for x in range(first, nodes, stride):
        for xy in range(start[x], start[x + 1]):
            adjacent[head[xy]] = 1
        found = 0
        for xy in range(start[x], upper[x]):
            y = head[xy]
            common = 0
            for yz in range(start[y], reverse[xy]):
                z = head[yz]
                common += adjacent[z]
                reached[found] = z
                found += paths[z] == 0
                paths[z] += 1
            for yz in range(reverse[xy], start[y + 1]):
                common += adjacent[head[yz]]
            triangles[xy] = triangles[reverse[xy]] = common
        for xy in range(start[x], upper[x]):
            y = head[xy]
            others = 0
            for yz in range(start[y], reverse[xy]):
                others += paths[head[yz]] - 1
            cycles[y] += others
        for place in range(found):
            z = reached[place]
            pairs = paths[z] * (paths[z] - 1) >> 1
            cycles[x] += pairs
            cycles[z] += pairs
            paths[z] = 0
        for xy in range(start[x], start[x + 1]):
            adjacent[head[xy]] = 0


@kernel()
def _cliques(
    first: int,
    stride: int,
    start: np.ndarray,
    upper: np.ndarray,
    head: np.ndarray,
    triangles: np.ndarray,
    tips: np.ndarray,
    cliques: np.ndarray,
) -> None:
    """List each triangle x < y < z. `tips` gets the triangles on the edge opposite each corner."""
    nodes = len(upper)
    widest = np.int64(0)
    for x in range(first, nodes, stride):
        widest = max(widest, np.int64(start[x + 1] - upper[x]))
    place = np.zeros(nodes, np.uint32)  # from 1, among the upper neighbours of x
    bits = np.zeros((widest + 1, widest // 64 + 1), np.int64)
    closing = np.zeros(widest + 1, np.uint32)
    for x in range(first, nodes, stride):
        before = upper[x] - 1
        width = start[x + 1] - 1 - before
        words = width // 64 + 1
        for a in range(1, width + 1):
            place[head[before + a]] = a
            for word in range(words):
                bits[a, word] = 0
        # Downwards, so that the rows hold the edges among the higher nodes when y meets them.
        for a in range(width, 0, -1):
            y = head[before + a]
            found = 0
            for yz in range(upper[y], start[y + 1]):
                closing[found] = yz
                found += place[head[yz]] > 0
            for index in range(found):
                b = place[head[closing[index]]]
                bits[a, b >> 6] |= 1 << (b & 63)
            twice = 0
            for index in range(found):
                yz = closing[index]
                z = head[yz]
                b = place[z]
                fourth = 0
                for word in range(words):
                    fourth += ones(bits[a, word] & bits[b, word])
                bits[b, a >> 6] |= 1 << (a & 63)
                twice += fourth
                cliques[z] += fourth
                tips[x] += triangles[yz]
                tips[y] += triangles[before + b]
                tips[z] += triangles[before + a]
            cliques[x] += twice >> 1
            cliques[y] += twice >> 1
        for a in range(1, width + 1):
            place[head[before + a]] = 0
