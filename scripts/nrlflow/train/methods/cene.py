"""CENE with the word-average encoder: each node learns to predict its neighbours and its own text.

A node's row is [a, b]. The edge u→v scores a_u · b_v, and a text scores [a, b] · its mean word vector.
"""

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from nrlflow.embedding import Embedding
from nrlflow.graph.direction import DirectionParams, with_direction
from nrlflow.jit import helper
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.text.tokens import STAGE, Corpus, TokenParams
from nrlflow.train.engine.losses import learn_pairs, learn_tile
from nrlflow.train.engine.rounds import Engine, Schedule, engine_memory, worker
from nrlflow.train.engine.scheduler import SharedState, next_block
from nrlflow.train.engine.workspace import Workspace, gradient, mix, temporary, unmix, use, value
from nrlflow.train.textual.convolution import Texts
from nrlflow.train.textual.vocabulary import Start, encode, latent_vectors, shared_words
from nrlflow.walks.alias import alias_table, draw
from nrlflow.walks.rng import random_below, uniform

LINKS = 16  # of one kind in a block
WORD_SPREAD = 0.5


class Params(DirectionParams):
    """`samples` links are drawn for each node, of which the share `alpha` are edges and the rest texts."""

    dim: int = Field(200, ge=2)
    alpha: float = Field(0.5, gt=0, lt=1)
    negatives: PositiveInt = 1
    samples: PositiveInt = 200
    rate: PositiveFloat = 0.05
    words: int = Field(300, ge=1, le=1000)
    start: Start = "lsa"


@helper
def _links_to(borders: np.ndarray, targets: np.ndarray, source: int, target: int) -> bool:
    low, high = borders[source], borders[source + 1]
    while low < high:
        middle = low + (high - low) // 2
        low, high = (middle + 1, high) if targets[middle] < target else (low, middle)
    return bool(low < borders[source + 1] and targets[low] == target)


@helper
def _learn_edges(space: Workspace, arcs: tuple[np.ndarray, ...], half: int, negatives: float) -> None:
    """The block's lists hold sources, then targets, then noise nodes, which all sources share."""
    chances, borders, sources, targets = arcs
    nodes, rows, halves = space.ints[0], space.ints[1], space.ints[2]
    for k in range(LINKS):
        arc = draw(space.stream, chances)
        nodes[k], nodes[LINKS + k] = sources[arc], targets[arc]
        nodes[2 * LINKS + k] = random_below(space.stream, len(borders) - 1)
        space.floats[k] = 1
    for k in range(3 * LINKS):
        rows[k], halves[k] = use(space, nodes[k]), temporary(space)
        whole, part = value(space, rows[k])[half * (k >= LINKS) :], value(space, halves[k])
        for c in range(half):
            part[c] = whole[c]
    learn_pairs(space, halves[:LINKS], halves[LINKS : 2 * LINKS], space.floats)
    for i in range(LINKS):
        for j in range(LINKS):
            source, noise = nodes[i], nodes[2 * LINKS + j]
            barred = noise == source or _links_to(borders, targets, source, noise)
            space.weights[i, j] = 0 if barred else -negatives / LINKS
    learn_tile(space, halves[:LINKS], halves[2 * LINKS : 3 * LINKS])
    for k in range(3 * LINKS):
        whole, part = gradient(space, rows[k])[half * (k >= LINKS) :], gradient(space, halves[k])
        for c in range(half):
            whole[c] += part[c]


@helper
def _learn_texts(space: Workspace, texts: Texts, negatives: float) -> None:
    """The block's other texts are each node's noise, so that a text is averaged once."""
    tokens, starts = texts
    n_nodes, words = len(starts) - 1, space.ints[3]
    nodes, rows, means = space.ints[0, :LINKS], space.ints[1, :LINKS], space.ints[2, :LINKS]
    taken = 0
    for k in range(LINKS):
        nodes[k] = random_below(space.stream, n_nodes)
        rows[k], means[k] = use(space, nodes[k]), temporary(space)
        length = starts[nodes[k] + 1] - starts[nodes[k]]
        for i in range(length):
            words[taken + i] = use(space, n_nodes + tokens[starts[nodes[k]] + i])
        for i in range(length):
            mix(space, means[k], words[taken + i], 1 / length)
        taken += length
    for i in range(LINKS):
        for j in range(LINKS):
            space.weights[i, j] = i == j if nodes[i] == nodes[j] else -negatives / (LINKS - 1)
    learn_tile(space, rows, means)
    taken = 0
    for k in range(LINKS):
        length = starts[nodes[k] + 1] - starts[nodes[k]]
        for i in range(length):
            unmix(space, means[k], words[taken + i], 1 / length)
        taken += length


@worker
def _work(
    space: Workspace,
    shared: SharedState,
    arcs: tuple[np.ndarray, ...],
    texts: Texts,
    half: int,
    alpha: float,
    negatives: float,
) -> None:
    while next_block(space, shared):
        if uniform(space.stream) < alpha:
            _learn_edges(space, arcs, half, negatives)
        else:
            _learn_texts(space, texts, negatives)


def _handles(longest: int) -> int:
    return LINKS * (longest + 9)


def _first_words(corpus: Corpus, dim: int, start: Start, seed: int) -> np.ndarray:
    if start == "lsa":
        return latent_vectors(corpus, dim)
    return np.random.default_rng([seed, 0]).standard_normal((len(shared_words(corpus)) + 1, dim), np.float32)


def fit(inputs: Inputs, params: Params) -> Embedding:
    corpus, graph = inputs.made["tokens"], with_direction(inputs.data.graph, params.direction)
    adjacency, n_nodes, half = graph.adjacency, graph.n_nodes, params.dim // 2
    texts = encode(corpus, shared_words(corpus), params.words)
    words = WORD_SPREAD * _first_words(corpus, 2 * half, params.start, inputs.seed)
    lengths = np.diff(texts.starts)
    alpha = params.alpha if adjacency.nnz else 0.0

    strengths = adjacency.sum(axis=0, dtype=np.float64) + adjacency.sum(axis=1, dtype=np.float64)
    node_shares = alpha * strengths / (strengths.sum() or 1) + 1 / n_nodes
    word_shares = np.bincount(texts.tokens, np.repeat(1 / lengths, lengths), len(words)) / n_nodes
    loads = LINKS * (1 + params.negatives) * np.concatenate([node_shares, (1 - alpha) * word_shares])
    blocks = -(-params.samples * n_nodes // LINKS)
    schedule = Schedule("CENE", blocks, params.rate, inputs.seed, inputs.checkpoint)
    engine = Engine(loads, params.dim, schedule, _handles(int(lengths.max())))
    engine.randomise(n_nodes)
    engine.table[:n_nodes, half:] = 0
    engine.table[n_nodes:, : 2 * half] = words
    sources = np.repeat(np.arange(n_nodes, dtype=np.int32), graph.degrees())
    arcs = alias_table(adjacency.data), adjacency.indptr, sources, adjacency.indices
    engine.run(_work, blocks, arcs, texts, half, alpha, float(params.negatives))
    return Embedding(graph.ids, engine.table[:n_nodes])


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: {"tokens": Need(STAGE, TokenParams())},
    memory=lambda size, params: (
        16 * size.arcs
        + 3 * engine_memory(size.nodes + min(10 * size.nodes, 10**6), params.dim, _handles(params.words) // 3)
    ),
    work=lambda size, params: 2e-8 * size.nodes * params.samples * params.dim,
    uses=("weights", "direction", "text"),
    requires=("text",),
    citation="Sun, Guo, Ding and Liu, A general framework for content-enhanced network representation "
    "learning, arXiv:1610.02906",
)
