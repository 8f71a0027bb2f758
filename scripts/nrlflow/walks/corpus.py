"""The walks of a graph, as a file that is written and read in chunks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import Field

from nrlflow.graph.dataset import Size
from nrlflow.graph.direction import DirectionParams, with_direction
from nrlflow.graph.graph import Graph
from nrlflow.progress import Progress
from nrlflow.recipe import Inputs, Stage
from nrlflow.walks.rng import stream_seed
from nrlflow.walks.walker import END, Walker, walk

CHUNK = 2**21  # nodes in memory at a time


class WalkParams(DirectionParams):
    """`walks` from each node, of `length` nodes each. p = q = 1 is DeepWalk's walk."""

    walks: int = Field(10, ge=1)
    length: int = Field(80, ge=2, le=CHUNK)
    p: float = Field(default=1.0, ge=1e-9, le=1e9)
    q: float = Field(default=1.0, ge=1e-9, le=1e9)


class Walks:
    """`paths` maps an npy file of int32, one walk a row; −1 fills a row after a sink."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.paths = np.load(path, mmap_mode="r")

    def chunks(self) -> Iterator[np.ndarray]:
        """Read rather than mapped, since mapped pages count against a job's memory limit."""
        count, length = self.paths.shape
        rows = CHUNK // length
        with self.path.open("rb") as file:
            file.seek(self.paths.offset)
            for first in range(0, count, rows):
                yield np.fromfile(file, np.int32, min(rows, count - first) * length).reshape(-1, length)

    def visits(self, n_nodes: int) -> np.ndarray:
        """How often each node occurs."""
        counts = np.zeros(n_nodes + 1, dtype=np.int64)
        for chunk in self.chunks():
            counts += np.bincount(chunk.ravel() - END, minlength=n_nodes + 1)
        return counts[1:]


def write_walks(graph: Graph, starts: np.ndarray, params: WalkParams, seed: int, path: Path) -> None:
    """Each pass walks once from each of `starts`, in a new order."""
    walker = Walker.on(graph, params.p, params.q)
    base_seed, rng = stream_seed(seed, "walks"), np.random.default_rng(seed)
    count, rows = params.walks * len(starts), CHUNK // params.length
    progress = Progress("walks", count)
    with path.open("wb") as file:
        header = {"descr": np.dtype(np.int32).str, "fortran_order": False, "shape": (count, params.length)}
        np.lib.format.write_array_header_1_0(file, header)
        for done in range(params.walks):
            order = rng.permutation(starts)
            for first in range(0, len(order), rows):
                key = done * len(order) + first
                paths = walk(walker, order[first : first + rows], params.length, base_seed, key)
                file.write(paths.data)
                progress.advance(len(paths))


def _write(inputs: Inputs, params: WalkParams, path: Path) -> None:
    graph = with_direction(inputs.data.graph, params.direction)
    write_walks(graph, np.arange(graph.n_nodes), params, inputs.seed, path)


def _memory(size: Size, params: WalkParams) -> float:
    return 24 * size.arcs + 40 * size.nodes + 8 * CHUNK


def _work(size: Size, params: WalkParams) -> float:
    return size.nodes * params.walks * params.length * (2e-8 if params.p == params.q == 1 else 1e-7)


STAGE = Stage(
    rule="walks",
    params=WalkParams,
    write=_write,
    read=Walks,
    memory=_memory,
    work=_work,
    file_bytes=lambda size, params: 4 * size.nodes * params.walks * params.length,
)
