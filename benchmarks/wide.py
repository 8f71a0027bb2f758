"""Graphs and dimensions that nothing was tuned to, and the first call with its compilation."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from scipy import sparse

from engine import gensim_training, walks_on
from harness import load_dataset, skewed_graph, timed
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.train.methods import node2vec
from nrlflow.train.registry import find_method, method_names
from nrlflow.train.run import embed

STARTS_FOR_GENSIM = 1500
SHORT_WALKS = {"walks": 5, "length": 40}  # CBOW gets the default 10 × 80, or gensim would never need 10 s


def graphs() -> dict[str, Dataset]:
    rng = np.random.default_rng(1)
    dense = sparse.random_array((3000, 3000), density=0.1, rng=rng)
    hubs = sparse.coo_array(
        (np.ones(60_000), (np.arange(60_000) // 2, rng.zipf(1.5, 60_000) % 30_000)), (30_000,) * 2
    )
    arcs = skewed_graph(20_000, 200_000, seed=1).graph.adjacency.tocoo()
    arcs.data = rng.lognormal(0, 2, arcs.nnz) * (rng.random(arcs.nnz) < 0.6)
    return {
        "sparse (astroph)": load_dataset("astroph"),
        "dense, weighted": Dataset(Graph.from_matrix(dense)),
        "hub-heavy": Dataset(Graph.from_matrix(hubs)),
        "directed, weighted": Dataset(Graph.from_matrix(arcs, directed=True)),
    }


def walk_methods() -> None:
    """Ours from graph to vectors. gensim's is training alone, scaled up from a sample of the walks."""
    cbow = {"cbow": True}
    peers = [
        ("deepwalk", {"negatives": 0, **SHORT_WALKS}),
        ("node2vec", SHORT_WALKS),
        ("node2vec", cbow),
        ("sns", cbow),
    ]
    for name, settings in peers:
        embed(find_method(name), karate(), find_method(name).params(**settings))
    for title, data in graphs().items():
        ratios = []
        for name, settings in peers:
            for dim in (16, 100, 256):
                method, like = find_method(name), node2vec.Params(dim=dim, **settings)
                ours, _ = timed(partial(embed, method, data, method.params(dim=dim, **settings)))
                with tempfile.TemporaryDirectory() as folder:
                    walks = walks_on(data.graph, like, folder, STARTS_FOR_GENSIM)
                    theirs = (
                        gensim_training(data.graph, walks, like, 1)[0] * data.size.nodes / STARTS_FOR_GENSIM
                    )
                ratios.append(f"{name}{' CBOW' * like.cbow} {dim}: {theirs / ours:.1f}× of {theirs:.1f} s")
        print(f"{title}: {'; '.join(ratios)}", flush=True)


def first_call() -> None:
    program = (
        "import sys, networkx, nrlflow; graph = networkx.karate_club_graph();"
        "nrlflow.embed(graph, sys.argv[1], text={str(v): f'{v % 5}th {v % 7}th' for v in graph})"
    )
    seconds = {}
    for name in method_names():
        with tempfile.TemporaryDirectory() as empty:
            command, environment = (
                [sys.executable, "-c", program, name],
                os.environ | {"NUMBA_CACHE_DIR": empty},
            )
            seconds[name], _ = timed(lambda c=command, e=environment: subprocess.run(c, env=e, check=True))
    print(
        "first call on the karate club:", ", ".join(f"{name} {each:.1f} s" for name, each in seconds.items())
    )


CASES = {"walk_methods": walk_methods, "first_call": first_call}
