"""CANE: a structure vector for each node, and a text vector that depends on the node at the other end."""

from typing import NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, nearest
from nrlflow.graph.dataset import Dataset, Size
from nrlflow.graph.direction import DirectionParams, with_direction
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.text.tokens import STAGE, Corpus, TokenParams, pack_words, split_words, tokenize, unpack_words
from nrlflow.train.growth import recording_direction, trained_direction
from nrlflow.train.textual.convolution import Texts
from nrlflow.train.textual.encoders import ContextAware, ContextFree, Weights
from nrlflow.train.textual.model import Model, Terms
from nrlflow.train.textual.training import Trainer, TrainingConfig
from nrlflow.train.textual.vocabulary import Start, encode, latent_vectors, shared_words

TEXT_WEIGHTS = ("word_vectors", "filters", "bias", "attention")
RANDOM_SPREAD, LATENT_SPREAD, JITTER = 0.3, 0.35, 0.01
ATTENTION_START_SCALE = 5.0
CENTRING_TEXTS = 256


class Params(DirectionParams):
    """`dim` counts both halves. `structure: false` is the paper's "text only", with all of `dim` for text.

    Without `epochs`, training stops when validation edges no longer gain. `words` cuts longer texts.
    """

    dim: int = Field(200, ge=2)
    alpha: PositiveFloat = 1.0
    beta: NonNegativeFloat = 0.3
    gamma: NonNegativeFloat = 0.3
    negatives: PositiveInt = 1
    attention: bool = True
    structure: bool = True
    window: PositiveInt = 2
    words: int = Field(default=300, ge=1, le=1000)
    start: Start = "lsa"
    epochs: PositiveInt | None = None
    batch: PositiveInt = 256
    rate: PositiveFloat = 0.01

    @property
    def text_dim(self) -> int:
        return self.dim // 2 if self.structure else self.dim


class Reading(NamedTuple):
    """The words of one text in their order, and the share of the attention that each gets."""

    words: list[str]
    weights: np.ndarray


def initial_weights(corpus: Corpus, texts: Texts, edges: np.ndarray, params: Params, seed: int) -> Weights:
    rng, dim, window = np.random.default_rng([seed, 0]), params.text_dim, params.window
    n_nodes = len(texts.starts) - 1

    def normal(spread: float, *shape: int) -> np.ndarray:
        return spread * rng.standard_normal(shape, np.float32)

    weights = {"bias": np.zeros((1, dim), np.float32)}
    if params.start == "lsa":
        latent = latent_vectors(corpus, dim)
        weights["word_vectors"] = LATENT_SPREAD * latent + normal(JITTER, *latent.shape)
        weights["filters"] = np.tile(np.eye(dim, dtype=np.float32) / window, window)
    else:
        weights["word_vectors"] = normal(RANDOM_SPREAD, len(shared_words(corpus)) + 1, dim)
        weights["filters"] = normal((window * dim) ** -0.5, dim, window * dim)
    if params.attention and params.start == "random":
        weights["attention"] = normal(RANDOM_SPREAD, dim, dim)
    elif params.attention:
        # From the start, a word then counts for more the more it resembles the other text.
        weights["attention"] = np.eye(dim, dtype=np.float32) * np.float32(ATTENTION_START_SCALE / dim**0.5)
    else:
        # Every text's maxima are positive, so all vectors would start alike and near tanh's ceiling.
        encoder = ContextFree(weights, texts)
        encoder.forward(rng.integers(n_nodes, size=(CENTRING_TEXTS // 2, 2)))
        weights["bias"] -= encoder.peaks.mean(axis=0)
    if params.structure:
        # A node without edges is never trained. At zero, it adds no noise to a score.
        weights["structure"] = normal(JITTER, n_nodes, dim) * np.isin(np.arange(n_nodes), edges)[:, None]
    return weights


def fit(inputs: Inputs, params: Params) -> Embedding:
    corpus, graph = inputs.made["tokens"], with_direction(inputs.data.graph, params.direction)
    vocabulary, edges = shared_words(corpus), graph.edges()[0]
    texts = encode(corpus, vocabulary, params.words)
    model = Model(initial_weights(corpus, texts, edges, params, inputs.seed), texts)
    if len(edges):
        terms = Terms(params.alpha, params.beta, params.gamma)
        config = TrainingConfig(
            terms, params.negatives, params.rate, params.batch, params.epochs, inputs.seed
        )
        Trainer(model, graph, config).train(inputs.checkpoint)
    state = {name: weights for name, weights in model.weights.items() if name in TEXT_WEIGHTS}
    state |= {"vocabulary": pack_words(vocabulary), "longest_text": np.array(params.words)}
    trained = Embedding(graph.ids, _padded(model.node_vectors(edges), params.dim), state)
    return recording_direction(trained, inputs.data.graph, graph)


def _padded(vectors: np.ndarray, dim: int) -> np.ndarray:
    return np.pad(vectors, ((0, 0), (0, dim - vectors.shape[1])))


def _model(embedding: Embedding, texts: list[str] | None) -> Model:
    """The trained model, reading the given texts. Its structure rows are those of the embedding."""
    state = embedding.state
    if "filters" not in state:
        raise InputError("This embedding holds no CANE model: use the one that the method cane gave.")
    if texts is None:
        raise InputError("cane needs node text: give text=FILE.")
    weights = {name: state[name] for name in TEXT_WEIGHTS if name in state}
    dim = len(state["filters"])
    if embedding.vectors.shape[1] > dim:
        weights["structure"] = embedding.vectors[:, :dim]
    return Model(
        weights, encode(tokenize(texts), unpack_words(state["vocabulary"]), int(state["longest_text"]))
    )


def score_pairs(embedding: Embedding, data: Dataset, pairs: np.ndarray) -> np.ndarray:
    """u and v each read in the context of the other. `data` has the embedding's nodes, in its order."""
    return _model(embedding, data.text).scores(pairs)


def extend(embedding: Embedding, inputs: Inputs, params: Params) -> Embedding:
    """Old nodes keep their vectors. A new one's text is read by the trained encoder, against its
    neighbours' texts, and its structure vector is the mean of its old neighbours'."""
    graph = with_direction(inputs.data.graph, params.direction or trained_direction(embedding))
    model = _model(embedding, inputs.data.text)
    row_of = {node: row for row, node in enumerate(embedding.ids)}
    rows = np.array([row_of.get(node, -1) for node in graph.ids])
    old = rows >= 0
    if "structure" in model.weights:
        links = graph.undirected().adjacency[:, old]
        shares = sparse.diags_array(1 / np.maximum(links.sum(axis=1), np.finfo(np.float32).tiny)) @ links
        model.weights["structure"] = shares @ model.weights["structure"][rows[old]]
    edges = graph.edges()[0]
    vectors = _padded(model.node_vectors(edges[~old[edges].all(axis=1)]), embedding.vectors.shape[1])
    vectors[old] = embedding.vectors[rows[old]]
    return Embedding(graph.ids, vectors, embedding.state)


def explain_link(embedding: Embedding, data: Dataset, u: str, v: str) -> tuple[Reading, Reading]:
    """Which words of u and of v the attention picks when the two read each other.

    A word's weight is the sum over the windows that cover it, scaled so that a text's weights add up to 1.
    """
    row_of = {node: row for row, node in enumerate(data.graph.ids.tolist())}
    for node in (u, v):
        if node not in row_of:
            raise InputError(f"The graph has no node {node!r}; {nearest(str(node), row_of)}")
    texts = data.text and [data.text[row_of[node]] for node in (u, v)]
    encoder = _model(embedding, texts).encoder
    if not isinstance(encoder, ContextAware):
        raise InputError("Only attention can explain a link: train cane without attention=false.")
    encoder.forward(np.array([[0, 1]]))

    def reading(words: list[str], windows: np.ndarray) -> Reading:
        covered = np.convolve(windows, np.ones(encoder.window))[: len(windows)]
        return Reading(words[: len(windows)], (covered / covered.sum())[: len(words)])

    first, second = np.split(encoder.state.weights[0], encoder.batch.starts[1:2])
    words = split_words(texts or [])
    return reading(words[0], first), reading(words[1], second)


def memory(size: Size, params: Params) -> float:
    """Weights with their moments and best copies, for some ten words a node, and a batch of full texts."""
    positions = min(params.batch, size.arcs) * params.words
    batch = positions * (params.negatives + 2) * (params.attention * params.words + 4 * params.text_dim)
    return 4.0 * (6 * (size.nodes + min(10 * size.nodes, 10**6)) * params.text_dim + batch) + 60 * size.arcs


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: {"tokens": Need(STAGE, TokenParams())},
    memory=memory,
    work=lambda size, params: 5e-7 * size.arcs * params.dim * (params.epochs or 30),
    uses=("weights", "direction", "text"),
    requires=("text",),
    score_pairs=score_pairs,
    extend=extend,
    citation="Tu, Liu, Liu and Sun, CANE: context-aware network embedding for relation modeling, ACL 2017",
)
