"""node2vec on BlogCatalog: from a file to vectors against its peers, and walks over the p, q grid.

PecanPy needs NumPy 1, so the peers have an environment of their own, which `make benchmark` makes.
"""

import itertools
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import nrlflow
from engine import with_gain
from harness import REPEATS, THREADS, compare, load_dataset, micro_f1, timed
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.threads import thread_count
from nrlflow.walks.corpus import WalkParams, write_walks

PEER_PYTHON = Path(__file__).parents[1] / ".venv/peers/bin/python"
PROGRAMS = {
    "nrlflow": """
import nrlflow
model = nrlflow.embed(edges, "node2vec", threads=threads, p=0.25, q=0.25)
ids, vectors = model.ids, model.vectors
""",
    "fastnode2vec": """
from fastnode2vec import Graph, Node2Vec
graph = Graph([line.split() for line in open(edges)], directed=False, weighted=False, verbose=False)
model = Node2Vec(graph, dim=128, walk_length=80, window=10, p=0.25, q=0.25, workers=threads)
model.train(epochs=10, verbose=False)
ids, vectors = model.wv.index_to_key, model.wv.vectors
""",
    "PecanPy": """
from pecanpy.pecanpy import SparseOTF
graph = SparseOTF(p=0.25, q=0.25, workers=threads)
graph.read_edg(edges, weighted=False, directed=False)
ids, vectors = graph.nodes, graph.embed(dim=128, num_walks=10, walk_length=80, window_size=10)
""",
}
BEFORE = f"import sys, numpy\nedges, threads = sys.argv[1], {THREADS}"
AFTER = """
numpy.save(sys.argv[2], vectors[numpy.argsort(numpy.array(ids).astype(int))])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def _run(name: str, graph: Graph, repeats: int = 1) -> tuple[float, float, np.ndarray]:
    """The seconds and peak megabytes of a whole process, imports included, and its vectors."""
    python = sys.executable if name == "nrlflow" else PEER_PYTHON
    with tempfile.TemporaryDirectory() as folder:
        edges, vectors = f"{folder}/edges.tsv", f"{folder}/vectors.npy"
        np.savetxt(edges, graph.edges()[0], fmt="%d", delimiter="\t")
        command = [python, "-c", BEFORE + PROGRAMS[name] + AFTER, edges, vectors]
        seconds, output = timed(lambda: subprocess.check_output(command), repeats)
        return seconds, int(output.split()[-1]) / 1000, np.load(vectors)


def peers() -> None:
    listed = subprocess.check_output([PEER_PYTHON, "-m", "pip", "freeze"], text=True).split()
    print(*(line for line in listed if line.lower().startswith(("pecanpy", "fastnode2vec", "gensim"))))
    data = load_dataset("blogcatalog")
    for cached in ("nrlflow", "fastnode2vec"):  # PecanPy compiles on every run
        _run(cached, karate().graph)
    seconds, megabytes, vectors = _run("nrlflow", data.graph, REPEATS)
    print(f"nrlflow: {megabytes:.0f} MB, Micro-F1 {micro_f1(data, vectors)}")
    with tempfile.NamedTemporaryFile(suffix=".tsv") as file:
        np.savetxt(file.name, data.graph.edges()[0], fmt="%d", delimiter="\t")
        _, inside, _, gain = with_gain(
            lambda: nrlflow.embed(file.name, "node2vec", threads=thread_count(), p=0.25, q=0.25)
        )
    print(f"nrlflow, without starting Python: {inside:.2f} s. {gain}")
    for peer in ("fastnode2vec", "PecanPy"):
        peer_seconds, megabytes, vectors = _run(peer, data.graph, REPEATS if peer == "fastnode2vec" else 1)
        remark = f"{peer}: {megabytes:.0f} MB, Micro-F1 {micro_f1(data, vectors)}"
        compare("node2vec, 10 × 80, p = q = 0.25", peer, peer_seconds, seconds, remark)


def grid() -> None:
    graph, seconds = load_dataset("blogcatalog").graph, {}
    with tempfile.TemporaryDirectory() as folder:
        for p, q in itertools.product([0.25, 0.5, 1, 2, 4], repeat=2):
            job = partial(write_walks, graph, np.arange(graph.n_nodes), WalkParams(walks=2, p=p, q=q), 0)
            seconds[p, q], _ = timed(partial(job, Path(folder, "walks.npy")), repeats=3)
    slowest, first = max(seconds, key=seconds.__getitem__), seconds[0.25, 0.25]
    print(f"walks, 2 × 80: {first:.3f} s at p = q = 0.25, {seconds[1, 1]:.3f} s at p = q = 1;", end=" ")
    print(f"slowest is p, q = {slowest}, {seconds[slowest] / first:.1f}× the first")


CASES = {"peers": peers, "grid": grid}
