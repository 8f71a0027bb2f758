"""The binary tree of the hierarchical softmax.

The tree is an array of links to parents: first one for each of the n leaves, then one for each inner node.
A link is 2 × the number of the parent among the inner nodes + the side (0 or 1), or ROOT.
"""

import numpy as np

from nrlflow.jit import kernel

ROOT = -1


def huffman_tree(counts: np.ndarray) -> np.ndarray:
    n = len(counts)
    order = np.argsort(counts, kind="stable")
    links = np.full(2 * n - 1, ROOT, dtype=np.int32)
    _join_lightest(links, np.concatenate([counts[order], np.zeros(n - 1)]))
    links[order] = links[:n].copy()
    return links


@kernel(allocates=False)
def _join_lightest(links: np.ndarray, mass: np.ndarray) -> None:
    """Leaves and inner nodes each come in order of mass, so the lightest heads one of those two queues."""
    n = (len(links) + 1) // 2
    leaf, inner_node = 0, n
    for link in range(2 * n - 2):
        parent = n + link // 2
        if leaf < n and (inner_node == parent or mass[leaf] <= mass[inner_node]):
            lightest, leaf = leaf, leaf + 1
        else:
            lightest, inner_node = inner_node, inner_node + 1
        links[lightest] = link
        mass[parent] += mass[lightest]


def inner_node_shares(links: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, int]:
    """The sum of the leaves' shares under each inner node, and the length of the longest path."""
    n = len(shares)
    sums, depth, above = np.zeros(len(links) - n), 0, links[:n]
    while (climbing := above != ROOT).any():
        inner_nodes, shares = above[climbing] >> 1, shares[climbing]
        sums += np.bincount(inner_nodes, shares, minlength=len(sums))
        above, depth = links[n + inner_nodes], depth + 1
    return sums, depth


def grow_tree(
    leaves: np.ndarray, inner_nodes: np.ndarray, extra: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The links of the leaves and of the inner nodes, with `extra` more of each at their ends.

    Each new leaf becomes the sibling of a random earlier one, so all trained inner nodes keep their meaning.
    """
    rng = np.random.default_rng(seed)
    while extra:
        siblings = rng.permutation(len(leaves))[:extra]
        sides = 2 * (len(inner_nodes) + np.arange(len(siblings), dtype=np.int32))
        inner_nodes, leaves = (
            np.concatenate([inner_nodes, leaves[siblings]]),
            np.concatenate([leaves, sides + 1]),
        )
        leaves[siblings] = sides
        extra -= len(siblings)
    return leaves, inner_nodes
