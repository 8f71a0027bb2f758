"""Small data sets that need no download."""

import numpy as np
from scipy import sparse

from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph

# For each field, the two halves of its papers' titles.
FIELDS = {
    "Astronomy": (
        "Orbits, Spectra, Masses, Dust, Flares, Magnetic fields, Rotation, Brightness, Winds, Ages",
        "pulsars, exoplanets, comets, dwarf galaxies, quasars, red giants, supernovae, black holes, nebulae",
    ),
    "Ecology": (
        "Migration, Diets, Decline, Habitats, Predators, Breeding, Parasites, Range, Recovery, Songs",
        "seabirds, wolves, bumblebees, tree frogs, whales, salmon, fruit bats, otters, cranes",
    ),
    "Economics": (
        "Prices, Taxation, Regulation, Risks, Financing, Demand, Costs, Bubbles, Auctions, Insurance",
        "housing, pensions, exports, small firms, public debt, energy, farmland, mortgages, shipping",
    ),
    "Genetics": (
        "Mutation, Expression, Repair, Editing, Silencing, Inheritance, Sequencing, Folding, Copying, Loss",
        "telomeres, plasmids, histones, oncogenes, introns, chromosomes, enhancers, ribosomes, transposons",
    ),
    "Linguistics": (
        "Vowels, Syntax, Dialects, Loanwords, Tenses, Spelling, Intonation, Pronouns, Idioms, Verbs",
        "Basque, Swahili, Old Norse, Tamil, Quechua, Welsh, Finnish, Yoruba, Sanskrit",
    ),
}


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
    cites = _citations(rng, topic, citations, loyalty=10)
    syllables = [consonant + vowel for consonant in "bklmt" for vowel in "aeio"]
    vocabulary = rng.permutation([first + second for first in syllables for second in syllables])
    own = rng.integers(25, size=(papers, words)) + 25 * topic[:, None]
    drawn = np.where(rng.random(own.shape) < 0.2, own, rng.integers(len(vocabulary), size=own.shape))
    labels = Labels.from_pairs(np.arange(papers), np.array([f"topic {k + 1}" for k in topic]), papers)
    return Dataset(Graph.from_matrix(cites), labels, text=[" ".join(vocabulary[row]) for row in drawn])


def synthetic_papers() -> Dataset:
    """Citations among papers with made-up titles. The label is the field, which a quarter of them lack.

    A paper's text mixes words of its own field with those of any, so it only hints at the label.
    """
    rng = np.random.default_rng(0)
    titles = [
        [f"{aspect} of {subject}" for aspect in aspects.split(", ") for subject in subjects.split(", ")]
        for aspects, subjects in FIELDS.values()
    ]
    order = rng.permutation(np.size(titles))
    field, names = order // len(titles[0]), np.ravel(titles)[order]
    graph = Graph.from_matrix(
        _citations(rng, field, 4, loyalty=11), [f"p{row + 1}" for row in range(len(order))]
    )
    quoted = np.where(
        rng.random((len(order), 8)) < 0.3, field[:, None], rng.integers(len(FIELDS), size=(len(order), 8))
    )
    text = [" ".join(rng.choice(titles[each]) for each in row) for row in quoted]
    known = np.flatnonzero(rng.random(len(order)) < 0.75)
    labels = Labels.from_pairs(known, np.array(list(FIELDS))[field[known]], len(order))
    return Dataset(graph, labels, text=text, names=names.tolist())


def _citations(rng: np.random.Generator, topic: np.ndarray, each: int, loyalty: float) -> sparse.lil_array:
    """A paper cites `each` earlier ones: the often cited, and `loyalty` times rather those of its topic."""
    cites = sparse.lil_array((len(topic), len(topic)))
    cited = np.zeros(len(topic))
    for paper in range(1, len(topic)):
        appeal = (cited[:paper] + 3) * np.where(topic[:paper] == topic[paper], loyalty, 1)
        chosen = rng.choice(paper, min(each, paper), replace=False, p=appeal / appeal.sum())
        cites[paper, chosen] = 1
        cited[chosen] += 1
    return cites
