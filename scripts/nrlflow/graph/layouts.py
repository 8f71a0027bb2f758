"""Loaders for the layouts in which the registered data sets were published.

Their bytes are fixed by checksums, so nothing is detected here; users' files go through `read`.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse

from nrlflow.files import load_arrays, unpack_csr
from nrlflow.graph.dataset import Dataset, Labels
from nrlflow.graph.graph import Graph


def load_files(files: Mapping[str, Path], directed: bool) -> Dataset:
    """`files` maps each layout to its file."""
    if "mat" in files:
        matrices = io.loadmat(files["mat"])
        graph = Graph.from_matrix(matrices["network"], directed=directed)
        rows, groups = matrices["group"].nonzero()
        return Dataset(graph, Labels.from_pairs(rows, groups, graph.n_nodes))
    if "npz" in files:
        arrays = load_arrays(files["npz"])
        graph = Graph.from_matrix(unpack_csr("adj", arrays), directed=directed)
        names = arrays["class_names"][arrays["labels"]]
        labels = Labels.from_pairs(np.arange(graph.n_nodes), names, graph.n_nodes)
        return Dataset(graph, labels, unpack_csr("attr", arrays))
    if "mtx" in files:
        return Dataset(Graph.from_matrix(io.mmread(files["mtx"]), directed=directed))
    if "routes" in files:
        return _flights(files["routes"], files["airports"], directed)
    return _numbered_nodes(files, directed)


def _numbered_nodes(files: Mapping[str, Path], directed: bool) -> Dataset:
    """Lines of `u v`. In a layout named `*_lines`, line i belongs to node i."""
    pairs = pd.read_csv(files["edges"], sep=r"\s+", header=None).to_numpy()
    text = _lines(files["text_lines"]) if "text_lines" in files else None
    tagged = np.array(_label_pairs(files), dtype=np.int64).reshape(-1, 2)
    ids = np.unique(np.concatenate([pairs.ravel(), tagged[:, 0], np.arange(len(text or ()))]))
    present = np.ones(len(pairs), dtype=bool)  # so that a repeated line adds no weight
    graph = _graph(ids, pairs, present, directed)
    rows = np.searchsorted(ids, tagged[:, 0])
    labels = Labels.from_pairs(rows, tagged[:, 1], len(ids)) if len(tagged) else None
    features = None
    if "feature_lines" in files:
        features = sparse.csr_array(np.loadtxt(files["feature_lines"], dtype=np.float32))
    return Dataset(graph, labels, features, text)


def _label_pairs(files: Mapping[str, Path]) -> list[Any]:
    if "labels" in files:
        return [line.split() for line in _lines(files["labels"]) if line[:1].isdigit()]
    if "label_lines" in files:
        return [(node, line) for node, line in enumerate(_lines(files["label_lines"])) if line]
    if "communities" in files:
        groups = enumerate(_lines(files["communities"]))
        return [(node, group) for group, line in groups for node in line.split()]
    return []


def _flights(routes_file: Path, airports_file: Path, directed: bool) -> Dataset:
    routes = pd.read_csv(routes_file, keep_default_na=False)
    pairs = routes[["origin", "destination"]].to_numpy(dtype=str)
    graph = _graph(np.unique(pairs), pairs, routes["count"].to_numpy(), directed)
    states = pd.read_csv(airports_file, index_col="iata")["state"].loc[graph.ids]
    rows = np.flatnonzero(states.notna())
    return Dataset(graph, Labels.from_pairs(rows, states.iloc[rows], graph.n_nodes))


def _graph(ids: np.ndarray, pairs: np.ndarray, weights: np.ndarray, directed: bool) -> Graph:
    entries = weights, tuple(np.searchsorted(ids, pairs).T)
    return Graph.from_matrix(sparse.csr_array(entries, shape=(len(ids), len(ids))), ids.tolist(), directed)


def _lines(path: Path) -> list[str]:
    # Not splitlines(), which also breaks at characters that occur inside texts.
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
