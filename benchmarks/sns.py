"""SNS beside gensim's plain CBOW, training alone, on the same walks."""

import tempfile
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from harness import THREADS, compare, load_dataset, main, skewed_graph, timed
from nrlflow.embedding import Embedding
from nrlflow.evaluate.classification import Protocol, score
from nrlflow.graph.dataset import Dataset
from nrlflow.graphlets.orbits import orbit_counts
from nrlflow.graphlets.similarity import structural_similarity
from nrlflow.recipe import Inputs
from nrlflow.train.methods import sns
from nrlflow.train.run import embed
from nrlflow.walks.corpus import WalkParams, Walks, write_walks


def side_by_side(name: str, data: Dataset, walks: int) -> None:
    """gensim reads a corpus file, its quickest route; making its vocabulary is not timed."""
    graph, params = data.graph, sns.Params(walks=walks)
    embed(sns.METHOD, load_dataset("karate"), params)  # compile
    before, scores = timed(lambda: structural_similarity(graph, orbit_counts(graph, 4), params))
    with tempfile.TemporaryDirectory() as folder:
        path, text = Path(folder, "walks.npy"), f"{folder}/walks.txt"
        write_walks(graph, np.arange(graph.n_nodes), WalkParams(walks=walks), 0, path)
        corpus = Walks(path)
        np.savetxt(text, corpus.paths, fmt="%d")
        inputs = Inputs(data, made={"walks": corpus, "similarity": scores})
        ours, embedding = timed(lambda: sns.fit(inputs, params))
        peer = Word2Vec(vector_size=128, window=10, min_count=1, sample=0, alpha=params.rate, workers=THREADS)
        peer.build_vocab_from_freq(
            dict(zip(map(str, range(graph.n_nodes)), corpus.visits(graph.n_nodes), strict=True))
        )
        theirs, _ = timed(lambda: peer.train(corpus_file=text, total_words=corpus.paths.size, epochs=1))
    protocol = Protocol(train_ratios=(0.1,), repeats=1, rule="top_k", C=1, scaling="none", reserve=0)
    plain = Embedding(graph.ids, peer.wv[[str(row) for row in range(graph.n_nodes)]])
    micro = [score(data, each, protocol, 0)[0].value for each in (plain, embedding)]
    remark = f"Orbits and similarity first take {before:.2f} s. "
    compare(
        name, "gensim CBOW", theirs, ours, remark + f"Micro-F1 at 10%: {micro[0]:.3f}, ours {micro[1]:.3f}."
    )


if __name__ == "__main__":
    main(
        {
            "blogcatalog": lambda: side_by_side("blogcatalog", load_dataset("blogcatalog"), 10),
            "ppi": lambda: side_by_side("ppi", load_dataset("ppi"), 10),
            "large": lambda: side_by_side("10⁵ nodes, one walk each", skewed_graph(10**5, 10**6), 1),
        }
    )
