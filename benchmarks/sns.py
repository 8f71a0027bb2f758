"""SNS beside gensim's plain CBOW, training alone, on the same walks."""

import tempfile

from engine import gensim_training, walks_on
from harness import REPEATS, compare, load_dataset, micro_f1, timed
from nrlflow.graph.dataset import Dataset
from nrlflow.graphlets.orbits import orbit_counts
from nrlflow.graphlets.similarity import structural_similarity
from nrlflow.recipe import Inputs
from nrlflow.train.methods import sns
from nrlflow.train.run import embed


def side_by_side(name: str, data: Dataset, walks: int) -> None:
    """gensim reads a corpus file, its quickest route; making its vocabulary is not timed."""
    graph, params = data.graph, sns.Params(walks=walks)
    embed(sns.METHOD, load_dataset("karate"), params)  # compile
    before, scores = timed(lambda: structural_similarity(graph, orbit_counts(graph, 4), params))
    with tempfile.TemporaryDirectory() as folder:
        corpus = walks_on(graph, params, folder)
        inputs = Inputs(data, made={"walks": corpus, "similarity": scores})
        ours, embedding = timed(lambda: sns.fit(inputs, params), REPEATS)
        theirs, plain = gensim_training(graph, corpus, params, REPEATS)
    remark = f"Orbits and similarity first take {before:.2f} s. Micro-F1: gensim {micro_f1(data, plain)}"
    compare(name, "gensim CBOW", theirs, ours, f"{remark}, nrlflow {micro_f1(data, embedding.vectors)}")


CASES = {"blogcatalog": lambda: side_by_side("SNS on BlogCatalog", load_dataset("blogcatalog"), 10)}
