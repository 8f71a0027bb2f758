"""The training engine against gensim's `corpus_file` mode: the same walks and settings, training only."""

import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from cores import core_distance
from harness import REPEATS, THREADS, compare, like_youtube, load_dataset, micro_f1, timed
from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs
from nrlflow.threads import use_threads
from nrlflow.train.methods import line, node2vec
from nrlflow.train.run import embed
from nrlflow.walks.corpus import WalkParams, Walks, write_walks


def gensim_training(
    graph: Graph, walks: Walks, params: node2vec.Params, repeats: int, workers: int = THREADS
) -> tuple[float, np.ndarray]:
    """The median seconds and the vectors. Its vocabulary and tables are set up outside the timing."""
    text, seconds = f"{walks.path}.txt", []
    with open(text, "w") as file:
        file.writelines(" ".join(map(str, row[row >= 0].tolist())) + "\n" for row in walks.paths)
    visits, words = walks.visits(graph.n_nodes), list(map(str, range(graph.n_nodes)))
    loss = {"sg": int(not params.cbow), "hs": int(not params.negatives), "negative": params.negatives}
    shape = {"vector_size": params.dim, "window": params.window, "alpha": params.rate}
    for _ in range(repeats):
        peer = Word2Vec(min_count=0, sample=0, workers=workers, **loss, **shape)
        peer.build_vocab_from_freq(dict(zip(words, np.maximum(visits, 1).tolist(), strict=True)))
        seconds.append(
            timed(lambda peer=peer: peer.train(corpus_file=text, total_words=visits.sum(), epochs=1))[0]
        )
    return statistics.median(seconds), peer.wv[words]


def walks_on(graph: Graph, params: node2vec.Params, folder: str, starts: int | None = None) -> Walks:
    nodes = np.random.default_rng(0).permutation(graph.n_nodes)[:starts]
    write_walks(
        graph, nodes, WalkParams(walks=params.walks, length=params.length), 0, Path(folder, "walks.npy")
    )
    return Walks(Path(folder, "walks.npy"))


def with_gain(job: Callable[[], Embedding]) -> tuple[float, float, Embedding, str]:
    """The seconds on one thread and on two. The runs take turns, since a virtual machine's cores move."""
    if THREADS == 1:
        seconds, result = timed(job, REPEATS)
        return seconds, seconds, result, ""
    alone, together, distances = [], [], []
    for _ in range(REPEATS):
        with use_threads(1):
            alone.append(timed(job)[0])
        seconds, result = timed(job)
        together.append(seconds)
        distances.append(f"{core_distance():.0f}")
    one, two = statistics.median(alone), statistics.median(together)
    return (
        one,
        two,
        result,
        f"Two threads {two:.2f} s, {one / two:.2f}× one; cores {', '.join(distances)} ns apart.",
    )


def _against_gensim(job: str, data: Dataset, **settings: int) -> float:
    """One thread each, both at their default schedules. Returns gensim's seconds.

    With several workers gensim's rate does not fall to zero, and on this machine it gains little from them.
    """
    params = node2vec.Params(**settings)
    embed(node2vec.METHOD, karate(), params)
    with tempfile.TemporaryDirectory() as folder:
        walks = walks_on(data.graph, params, folder)
        # Our time includes counting the nodes and setting up the table.
        seconds, _, ours, gain = with_gain(lambda: node2vec.fit(Inputs(data, 0, {"walks": walks}), params))
        peer_seconds, theirs = gensim_training(data.graph, walks, params, 1, workers=1)
    remark = f"{gain} Micro-F1: gensim {micro_f1(data, theirs)}, nrlflow {micro_f1(data, ours.vectors)}"
    compare(f"{job}, one thread each", "gensim", peer_seconds, seconds, remark)
    return peer_seconds


def tree() -> None:
    job = "hierarchical softmax, BlogCatalog, 20 × 40"
    _against_gensim(job, load_dataset("blogcatalog"), walks=20, length=40, negatives=0)


def noise() -> None:
    """LINE is set against the same run of gensim, which stands in for the speed of the machine."""
    data = load_dataset("blogcatalog")
    peer_seconds = _against_gensim("5 negatives, BlogCatalog, 10 × 80", data)
    embed(line.METHOD, karate(), line.Params())
    seconds, _, ours, gain = with_gain(lambda: embed(line.METHOD, data, line.Params(order=2, samples=10**8)))
    remark = f"{seconds / peer_seconds:.2f} of gensim's time. {gain} Micro-F1 {micro_f1(data, ours.vectors)}"
    compare("LINE, second order, 10⁸ samples", "gensim's 10 × 80", peer_seconds, seconds, remark)


def million() -> None:
    _against_gensim("5 negatives, 1.14 million nodes, 1 × 40", like_youtube(), walks=1, length=40)


def one_walk() -> None:
    for name, data in (
        ("34,000 generated nodes", like_youtube(0.03)),
        ("PPI", load_dataset("ppi")),
        ("DBLP", load_dataset("dblp_prone")),
    ):
        _against_gensim(f"5 negatives, {name}, 1 × 40", data, walks=1, length=40)


def rate() -> None:
    """How near skip-gram comes to BLAS, on one thread. A pair costs three products of `dim` terms."""
    data, params, square = (
        load_dataset("blogcatalog"),
        node2vec.Params(walks=4),
        np.ones((2000, 2000), np.float32),
    )
    embed(node2vec.METHOD, karate(), params)
    with tempfile.TemporaryDirectory() as folder, use_threads(1):
        walks = walks_on(data.graph, params, folder)
        blas = 2 * len(square) ** 3 / timed(lambda: square @ square, 5)[0] / 1e9
        seconds = timed(lambda: node2vec.fit(Inputs(data, 0, {"walks": walks}), params), REPEATS)[0]
    band, noise_rows = np.mean([min(top + 14, 80) - max(top - 10, 0) for top in range(0, 80, 4)]), 16
    ours = 6 * params.dim * walks.paths.size * (band + noise_rows) / seconds / 1e9
    print(f"one thread: BLAS {blas:.0f} GFLOP/s, skip-gram {ours:.0f} ({ours / blas:.0%})")


CASES = {"tree": tree, "noise": noise, "one_walk": one_walk, "million": million, "rate": rate}
