"""The training engine against gensim's `corpus_file` mode: the same walks and settings, training only."""

import tempfile
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from harness import THREADS, compare, load_dataset, main, skewed_graph, timed
from nrlflow.embedding import Embedding
from nrlflow.evaluate.classification import Protocol, score
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import karate
from nrlflow.recipe import Inputs
from nrlflow.threads import use_threads
from nrlflow.train.methods import line, node2vec
from nrlflow.train.run import embed
from nrlflow.walks.corpus import WalkParams, Walks, write_walks


def micro_f1(data: Dataset, vectors: np.ndarray) -> str:
    """At 10% and 50% of the labels, under DeepWalk's protocol: the mean of 10 splits."""
    protocol = Protocol(C=1, scaling="none", rule="top_k", reserve=0)
    rows = score(data, Embedding(data.graph.ids, vectors), protocol, seed=0)
    means = [
        np.mean([row.value for row in rows if (row.metric, row.train_ratio) == ("micro_f1", ratio)])
        for ratio in protocol.train_ratios
    ]
    return " / ".join(f"{mean:.4f}" for mean in means)


def _against_gensim(job: str, data: Dataset, params: node2vec.Params, sample: int | None = None) -> float:
    """With a `sample`, only so many walks are timed, on full-size tables. Returns gensim's seconds."""
    embed(node2vec.METHOD, karate(), params)
    graph = data.graph
    with tempfile.TemporaryDirectory() as folder:
        path, text = Path(folder, "walks.npy"), f"{folder}/walks.txt"
        starts = np.random.default_rng(0).permutation(graph.n_nodes)[:sample]
        write_walks(graph, starts, WalkParams(walks=params.walks, length=params.length), 0, path)
        walks = Walks(path)
        with open(text, "w") as file:
            file.writelines(" ".join(graph.ids[row[row >= 0]]) + "\n" for row in walks.paths)
        inputs = Inputs(data, 0, {"walks": walks})
        # Our time includes counting the nodes and setting up the table; gensim's does not.
        seconds, ours = timed(lambda: node2vec.fit(inputs, params), repeats=3)
        with use_threads(1):
            alone, _ = timed(lambda: node2vec.fit(inputs, params))
        loss = {"sg": 1, "hs": int(not params.negatives), "negative": params.negatives, "sample": 0}
        peer = Word2Vec(vector_size=params.dim, window=params.window, min_count=0, workers=THREADS, **loss)
        visits = walks.visits(graph.n_nodes)
        peer.build_vocab_from_freq(dict(zip(graph.ids.tolist(), np.maximum(visits, 1).tolist(), strict=True)))
        peer_seconds, _ = timed(lambda: peer.train(corpus_file=text, total_words=visits.sum(), epochs=1))
    remark = f"One thread: {alone:.2f} s."
    if sample is None:
        theirs = peer.wv[graph.ids.tolist()]
        remark += f" Micro-F1: gensim {micro_f1(data, theirs)}, nrlflow {micro_f1(data, ours.vectors)}"
    compare(job, "gensim", peer_seconds, seconds, remark)
    return peer_seconds


def tree() -> None:
    params = node2vec.Params(walks=20, length=40, negatives=0)
    _against_gensim("hierarchical softmax, BlogCatalog, 20 × 40", load_dataset("blogcatalog"), params)


def noise() -> None:
    """LINE is set against the same run of gensim, which stands in for the speed of the machine."""
    data = load_dataset("blogcatalog")
    peer_seconds = _against_gensim("5 negatives, BlogCatalog, 10 × 80", data, node2vec.Params())
    embed(line.METHOD, karate(), line.Params())
    seconds, ours = timed(lambda: embed(line.METHOD, data, line.Params(order=2, samples=10**8)))
    remark = f"{seconds / peer_seconds:.2f} of gensim's time. Micro-F1 {micro_f1(data, ours.vectors)}"
    compare("LINE, second order, 10⁸ samples", "gensim's 10 × 80", peer_seconds, seconds, remark)


def million() -> None:
    data, params = skewed_graph(1_140_000, 3_000_000), node2vec.Params(walks=1, length=40)
    _against_gensim("5 negatives, 1.14 million nodes, 200,000 walks of 40", data, params, sample=200_000)


if __name__ == "__main__":
    main({"tree": tree, "noise": noise, "million": million})
