"""Patterns of 5 nodes that the orbit's own node does not cut apart."""

import numpy as np

from nrlflow.graphlets.bits import lowest_one, ones
from nrlflow.graphlets.common_neighbours import CommonNeighbours
from nrlflow.graphlets.ranked import Ranked, sweep
from nrlflow.jit import kernel

PAIR_ORBITS = 36, 49, 50, 51, 62, 63, 64, 68, 69
CLIQUE_ORBITS = 66, 70, 71, 72


def steps(graph: Ranked, triangles: np.ndarray) -> tuple[float, float, float]:
    """Estimates of the work on pairs, cliques and 5-cycles."""
    degrees = graph.degrees()
    branching = graph.total((degrees > 1)[graph.head].astype(float))
    diamonds = float(np.square(triangles, dtype=float).sum()) / 2
    widest = float((graph.start[1:] - graph.upper).max(initial=0))
    # A 4-clique holds 6 diamonds, and a path of two edges ends at no more than all nodes.
    cliques = diamonds / 6 * (2 + widest / 256)
    cycles = min(graph.low_wedges() * widest / 4, len(degrees) * len(graph.head) / 4)
    return 3 * float(branching @ degrees) + diamonds, cliques, cycles


def measures(graph: Ranked, triangles: np.ndarray, small: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    """`small` has the measures of orbits 0 to 14."""
    nodes, arcs = len(graph.upper), len(graph.head)
    pair_steps, clique_steps, cycle_steps = steps(graph, triangles)
    neighbours = CommonNeighbours.of(graph, triangles)
    given = graph, neighbours, triangles
    by_pairs, cycles = sweep("pairs", pair_steps, _pairs, given, [(nodes, len(PAIR_ORBITS)), arcs])
    by_cliques, cliques = sweep(
        "5-cliques", clique_steps, _cliques, given, [(nodes, len(CLIQUE_ORBITS)), arcs]
    )
    (closed_walks,) = sweep("5-cycles", cycle_steps, _closed_walks, [graph], [nodes])
    # The 4-cycles and 4-cliques on each edge were each found twice, on either of its arcs.
    cycles, cliques = ((found + found[graph.reverse]) // 2 for found in (cycles, cliques))

    def beside(values: np.ndarray) -> np.ndarray:
        """For x→y, the sum over its triangles xyz of the values of x→z."""
        return neighbours.total(graph, values)

    def across(values: np.ndarray) -> np.ndarray:
        """For x→y, the sum over its triangles xyz of the values of y→z."""
        return beside(values)[graph.reverse]

    far_degree = small[0][graph.head]
    corner_degrees, fans = beside(far_degree), beside(triangles)
    return {
        25: graph.total(far_degree * corner_degrees),
        29: graph.total(triangles * small[1][graph.head]),
        32: graph.total(triangles * far_degree**2),
        34: closed_walks,
        37: graph.total(cycles * far_degree),
        40: graph.total(far_degree * fans[graph.reverse]),
        41: graph.total(triangles**2 * far_degree),
        43: graph.total(triangles * small[3][graph.head]),
        46: graph.total(across(corner_degrees)),
        48: graph.total(triangles * corner_degrees),
        52: graph.total(across(cycles)),
        53: graph.total(triangles * cycles),
        54: graph.total(across(triangles**2)),
        55: graph.total(triangles**3),
        57: graph.total(cliques * far_degree),
        59: graph.total(across(fans)),
        60: graph.total(triangles * fans[graph.reverse]),
        61: graph.total(triangles * fans),
        65: graph.total(across(cliques)),
        67: graph.total(cliques * triangles),
        **dict(zip(PAIR_ORBITS, by_pairs.T, strict=True)),
        **dict(zip(CLIQUE_ORBITS, by_cliques.T, strict=True)),
    }


@kernel()
def _pairs(
    first: int,
    stride: int,
    graph: Ranked,
    neighbours: CommonNeighbours,
    triangles: np.ndarray,
    totals: np.ndarray,
    cycles: np.ndarray,
) -> None:
    """Patterns that a pair z < y cuts apart, from its paths y-x-z. Columns are as in `PAIR_ORBITS`."""
    (start, upper, head, reverse), (offset, place) = graph, neighbours
    nodes = len(upper)
    paths = np.zeros(nodes, np.int32)  # the common neighbours of y and z
    chords = np.zeros(nodes, np.int64)  # twice the edges among them
    roofs = np.zeros(nodes, np.int64)  # houses: a 4-cycle through y and z, with a triangle on an edge at y
    wheels = np.zeros(nodes, np.int64)  # twice the wheels that have y and z opposite on their rim
    shared = np.zeros(nodes, np.int32)  # the common neighbours of y, x and z, by the place of z at x
    reached = np.zeros(nodes + 1, np.uint32)
    for y in range(first, nodes, stride):
        degree = start[y + 1] - start[y]
        if degree < 2:
            continue
        found = 0
        for yx in range(start[y], start[y + 1]):
            for xz in range(start[head[yx]], reverse[yx]):
                z = head[xz]
                reached[found] = z
                found += paths[z] == 0
                paths[z] += 1
        for yx in range(start[y], start[y + 1]):
            x, xy = head[yx], reverse[yx]
            base = start[x]
            below = xy - base
            for entry in range(offset[xy], offset[xy + 1]):
                xw = base + place[entry]
                for onward in range(offset[xw], offset[xw + 1]):
                    if place[onward] >= below:
                        break
                    shared[place[onward]] += 1
            through = twins = far_roofs = spokes = rims = np.int64(0)
            near_roofs = triangles[xy]
            for xz in range(base, xy):
                z = head[xz]
                others, both = paths[z] - 1, np.int64(shared[xz - base])
                shared[xz - base] = 0
                cycles[xz] += others
                chords[z] += both
                roofs[z] += others * near_roofs
                wheels[z] += both * (both - 1)
                through += others
                twins += others * (others - 1)
                far_roofs += others * triangles[xz]
                spokes += both * others
                rims += both * (both - 1)
            cycles[xy] += through
            totals[x, 1] += twins
            totals[y, 3] += far_roofs
            totals[x, 6] += spokes
            totals[y, 7] += rims
            totals[x, 8] += rims
        for yx in range(start[y], start[y + 1]):
            diamonds = 0
            for xz in range(start[head[yx]], reverse[yx]):
                diamonds += chords[head[xz]]
            totals[head[yx], 4] += diamonds >> 1
        for index in range(found):
            z = reached[index]
            common = np.int64(paths[z])
            paths[z] = 0
            if common > 1:
                pairs = common * (common - 1) >> 1
                totals[y, 0] += pairs * np.int64(start[z + 1] - start[z])
                totals[z, 0] += pairs * np.int64(degree)
                for end in (y, np.int64(z)):
                    totals[end, 2] += pairs * (common - 2)
                    totals[end, 5] += chords[z] * common
                totals[z, 3] += roofs[z]
                totals[z, 7] += wheels[z]
                chords[z] = roofs[z] = wheels[z] = 0


@kernel()
def _cliques(
    first: int,
    stride: int,
    graph: Ranked,
    neighbours: CommonNeighbours,
    triangles: np.ndarray,
    totals: np.ndarray,
    cliques: np.ndarray,
) -> None:
    """Patterns with a 4-clique, from each triangle x < y < z. Columns are as in `CLIQUE_ORBITS`.

    A row of `bits` has the neighbours that x shares with one upper neighbour. Padding in front
    puts the upper neighbours of x at the start of a word, so 5-cliques need only the last words.
    """
    (start, upper, head, reverse), (offset, place) = graph, neighbours
    for x in range(first, len(upper), stride):
        base, top = np.int64(start[x]), np.int64(upper[x])
        width = start[x + 1] - top
        if width < 2:
            continue
        low_words = (top - base + 63) >> 6
        words = low_words + ((width + 63) >> 6)
        pad = 64 * low_words - (top - base)
        bits = np.zeros((width + 1, words), np.int64)  # the last row is for the triangle at hand
        tips = np.zeros(64 * words, np.int64)
        fifths = np.zeros(width, np.int64)
        for a in range(width):
            for entry in range(offset[top + a], offset[top + a + 1]):
                column = place[entry] + pad
                bits[a, column >> 6] |= 1 << (column & 63)
        for a in range(width):
            xy = top + a
            y = head[xy]
            for index in range(triangles[xy]):
                xz = base + place[offset[xy] + index]
                if xz <= xy:
                    continue
                b, z = xz - top, head[xz]
                yz = start[y] + place[offset[reverse[xy]] + index]
                fourths = 0
                for word in range(words):
                    bits[width, word] = bits[a, word] & bits[b, word]
                    fourths += ones(bits[width, word])
                for word in range(words):
                    left = bits[width, word]
                    while left:
                        tips[np.uint64(64 * word) + lowest_one(left)] += fourths
                        left &= left - 1
                inside = 0
                for word in range(low_words + (b >> 6), words):
                    left = bits[width, word]
                    if word == low_words + (b >> 6):
                        left &= -1 << (b & 63)
                    while left:
                        c = np.uint64(64 * (word - low_words)) + lowest_one(left)
                        left &= left - 1
                        last = 0
                        for other in range(np.uint64(low_words), np.uint64(words)):
                            last += ones(bits[width, other] & bits[c, other])
                        fifths[c] += last
                        inside += last
                fifths[a] += inside
                fifths[b] += inside
                for corner, opposite in ((x, np.int64(yz)), (np.int64(y), xz), (np.int64(z), xy)):
                    cliques[opposite] += fourths
                    totals[corner, 0] += fourths * triangles[opposite]
                    totals[corner, 2] += fourths * fourths
        for arc in range(base, top + width):
            totals[head[arc], 1] += tips[arc - base + pad]
        # Of the four upper nodes of a 5-clique, each was in three of the triples.
        corners = 0
        for a in range(width):
            totals[head[top + a], 3] += fifths[a] // 3
            corners += fifths[a] // 3
        totals[x, 3] += corners // 4


@kernel()
def _closed_walks(first: int, stride: int, graph: Ranked, totals: np.ndarray) -> None:
    """Closed walks of 5 steps from each node, found at their highest node x: x-a-y-z-b-x or x-a-x-b-c-x."""
    start, upper, head, reverse = graph
    nodes = len(upper)
    paths = np.zeros(nodes, np.int64)  # walks x-a-y below x
    longer = np.zeros(nodes, np.int64)  # walks x-b-z-y below x
    reached = np.zeros(nodes + 1, np.uint32)
    for x in range(first, nodes, stride):
        found = 0
        for xa in range(start[x], upper[x]):
            for ay in range(start[head[xa]], reverse[xa]):
                y = head[ay]
                reached[found] = y
                found += paths[y] == 0
                paths[y] += 1
        for index in range(found):
            y = reached[index]
            here, onward = paths[y], 0
            for yz in range(upper[y], start[y + 1]):
                z = head[yz]
                if z >= x:
                    break
                onward += paths[z]
                longer[z] += here * (paths[z] > 0)
            longer[y] += onward
        lower = np.int64(upper[x] - start[x])
        closing = 0
        for xa in range(start[x], upper[x]):
            closing += paths[head[xa]]
        for xa in range(start[x], upper[x]):
            a = head[xa]
            onward = 0
            for ay in range(start[a], reverse[xa]):
                onward += longer[head[ay]]
            totals[a] += 2 * onward + closing + 2 * lower * paths[a]
        totals[x] += 2 * lower * closing
        for index in range(found):
            y = reached[index]
            totals[x] += paths[y] * longer[y]
            totals[y] += 2 * paths[y] * longer[y]
            paths[y] = longer[y] = 0
