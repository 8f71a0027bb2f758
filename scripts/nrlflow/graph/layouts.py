"""Loaders for the layouts in which the registered data sets were published.

Their bytes are fixed by checksums, so nothing is detected here; users' files go through `read`.
"""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse

from nrlflow.files import load_arrays, unpack_csr
from nrlflow.graph import split_layouts
from nrlflow.graph.dataset import Dataset, EdgeDetails, Labels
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
        data = Dataset(graph, labels, unpack_csr("attr", arrays))
        return split_layouts.with_listed_split(data, files["split_npz"]) if "split_npz" in files else data
    if "masked_npz" in files:
        return split_layouts.masked(files["masked_npz"])
    if "planetoid_graph" in files:
        return split_layouts.planetoid(files)
    if "heart_train" in files:
        return split_layouts.heart(files)
    if "train_matrix" in files:
        return split_layouts.interactions(files["train_matrix"], files["test_matrix"])
    if "mtx" in files:
        return Dataset(Graph.from_matrix(io.mmread(files["mtx"]), directed=directed))
    if "routes" in files:
        return _flights(files["routes"], files["airports"], directed)
    if "ratings" in files:
        return _ratings(files["ratings"])
    if "tridnr_zip" in files:
        return _tridnr(files["tridnr_zip"], directed)
    return _numbered_nodes(files, directed)


def _numbered_nodes(files: Mapping[str, Path], directed: bool) -> Dataset:
    """Lines of `u v`. In a layout named `*_lines`, line i belongs to node i."""
    if "edge_csv" in files:
        pairs = pd.read_csv(files["edge_csv"]).to_numpy()
    else:
        pairs = pd.read_csv(files["edges"], sep=r"\s+", header=None).to_numpy()
    text = _lines(files["text_lines"]) if "text_lines" in files else None
    nodes, names = np.array(_label_pairs(files), dtype=str).reshape(-1, 2).T
    ids = np.unique(np.concatenate([pairs.ravel(), nodes.astype(np.int64), np.arange(len(text or ()))]))
    present = np.ones(len(pairs), dtype=bool)  # so that a repeated line adds no weight
    graph = _graph(ids, pairs, present, directed)
    rows = np.searchsorted(ids, nodes.astype(np.int64))
    labels = Labels.from_pairs(rows, names, len(ids)) if len(nodes) else None
    features = None
    if "feature_lines" in files:
        features = sparse.csr_array(np.loadtxt(files["feature_lines"], dtype=np.float32))
    if "feature_mat" in files:
        features = sparse.csr_array(io.loadmat(files["feature_mat"])["fea"], dtype=np.float32)
    return Dataset(graph, labels, features, text)


def _label_pairs(files: Mapping[str, Path]) -> list[Any]:
    if "labels" in files:
        return [line.split() for line in _lines(files["labels"]) if line[:1].isdigit()]
    if "label_lines" in files:
        return [(node, line) for node, line in enumerate(_lines(files["label_lines"])) if line]
    if "label_json" in files:
        liked = json.loads(files["label_json"].read_bytes())
        return [(node, name) for node, names in liked.items() for name in names]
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


def _ratings(file: Path) -> Dataset:
    ratings = pd.read_csv(file, dtype={"userId": str, "movieId": str})
    pairs = np.column_stack(["user " + ratings["userId"], "movie " + ratings["movieId"]]).astype(str)
    graph = _graph(np.unique(pairs), pairs, ratings["rating"].to_numpy(), directed=False)
    rows, times = np.searchsorted(graph.ids, pairs).astype(np.int32), ratings["timestamp"].to_numpy(float)
    graph = replace(graph, sides=np.char.startswith(graph.ids, "movie"))
    return Dataset(graph, edge_details=EdgeDetails(rows, times))


def _tridnr(file: Path, directed: bool) -> Dataset:
    """An adjacency list, labels and titles, whose lines each start with the same node."""
    with zipfile.ZipFile(file) as archive:
        lists, classes, titles = (
            [
                line.partition(" ")
                for line in archive.read(f"dblp/dblp_{part}.txt").decode().split("\r\n")
                if line
            ]
            for part in ("adjlist", "label", "docs")
        )
    ids, order = np.unique([int(node) for node, _, _ in lists], return_index=True)
    pairs = np.array([(node, other) for node, _, others in lists for other in others.split()], dtype=np.int64)
    labels = Labels.from_pairs(
        np.arange(len(ids)), np.array([classes[line][2].strip() for line in order]), len(ids)
    )
    graph = _graph(ids, pairs, np.ones(len(pairs), dtype=bool), directed)
    return Dataset(graph, labels, text=[titles[line][2].strip() for line in order])


def _graph(ids: np.ndarray, pairs: np.ndarray, weights: np.ndarray, directed: bool) -> Graph:
    entries = weights, tuple(np.searchsorted(ids, pairs).T)
    return Graph.from_matrix(sparse.csr_array(entries, shape=(len(ids), len(ids))), ids.tolist(), directed)


def _lines(path: Path) -> list[str]:
    # Not splitlines(), which also breaks at characters that occur inside texts.
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
