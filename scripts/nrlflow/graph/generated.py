"""Small data sets that need no download."""

import numpy as np
from scipy import sparse

from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph


def karate() -> Dataset:
    import networkx as nx

    club = nx.karate_club_graph()
    factions = np.array([faction for _, faction in club.nodes(data="club")])
    graph = Graph.from_matrix(nx.to_scipy_sparse_array(club, weight=None))
    return Dataset(graph, Labels.from_pairs(np.arange(len(club)), factions, len(club)))


def les_miserables() -> Dataset:
    import networkx as nx

    novel = nx.les_miserables_graph()
    return Dataset(Graph.from_matrix(nx.to_scipy_sparse_array(novel), list(novel)))


def synthetic_citations(papers: int = 400, topics: int = 4, citations: int = 4, words: int = 24) -> Dataset:
    """Each paper cites earlier ones, favouring its own topic and the often cited.

    A fifth of its words come from its topic's vocabulary, so links and text each tell part of the label.
    """
    rng = np.random.default_rng(0)
    topic = rng.integers(topics, size=papers)
    cites = sparse.lil_array((papers, papers))
    cited = np.zeros(papers)
    for paper in range(1, papers):
        appeal = (cited[:paper] + 3) * np.where(topic[:paper] == topic[paper], 10, 1)
        chosen = rng.choice(paper, min(citations, paper), replace=False, p=appeal / appeal.sum())
        cites[paper, chosen] = 1
        cited[chosen] += 1
    syllables = [consonant + vowel for consonant in "bklmt" for vowel in "aeio"]
    vocabulary = rng.permutation([first + second for first in syllables for second in syllables])
    own = rng.integers(25, size=(papers, words)) + 25 * topic[:, None]
    drawn = np.where(rng.random(own.shape) < 0.2, own, rng.integers(len(vocabulary), size=own.shape))
    labels = Labels.from_pairs(np.arange(papers), np.array([f"topic {k + 1}" for k in topic]), papers)
    return Dataset(Graph.from_matrix(cites), labels, text=[" ".join(vocabulary[row]) for row in drawn])
