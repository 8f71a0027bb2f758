"""The binary tree of the hierarchical softmax.

It is an array of links: first one for each of the n leaves, then one for each fork. A link is
2 × the fork above + the side, or ROOT.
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


@kernel(_nrt=False)
def _join_lightest(links: np.ndarray, mass: np.ndarray) -> None:
    """Leaves come sorted and forks are made in order of mass, so the lightest heads one of two queues."""
    n = (len(links) + 1) // 2
    leaf, fork = 0, n
    for link in range(2 * n - 2):
        made = n + link // 2
        if leaf < n and (fork == made or mass[leaf] <= mass[fork]):
            lightest, leaf = leaf, leaf + 1
        else:
            lightest, fork = fork, fork + 1
        links[lightest] = link
        mass[made] += mass[lightest]


def fork_shares(links: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, int]:
    """The sum of the leaves' shares under each fork, and the length of the longest path."""
    n = len(shares)
    sums, depth, above = np.zeros(len(links) - n), 0, links[:n]
    while (climbing := above != ROOT).any():
        forks, shares = above[climbing] >> 1, shares[climbing]
        sums += np.bincount(forks, shares, minlength=len(sums))
        above, depth = links[n + forks], depth + 1
    return sums, depth


def grow_tree(leaves: np.ndarray, forks: np.ndarray, extra: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The links of the leaves and of the forks, with `extra` more of each at their ends.

    Each new leaf shares a new fork with a random earlier one, so all trained forks keep their meaning.
    """
    rng = np.random.default_rng(seed)
    while extra:
        hosts = rng.permutation(len(leaves))[:extra]
        sides = 2 * (len(forks) + np.arange(len(hosts), dtype=np.int32))
        forks, leaves = np.concatenate([forks, leaves[hosts]]), np.concatenate([leaves, sides + 1])
        leaves[hosts] = sides
        extra -= len(hosts)
    return leaves, forks
