"""What the link model knows of a pair of nodes. No feature depends on a rotation of any vectors."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from nrlflow.embedding import unit_columns, unit_rows
from nrlflow.graph.dataset import Dataset
from nrlflow.jit import kernel
from nrlflow.models.paths import largest_entries, largest_products, pair_products, scaled
from nrlflow.proximity.factorise import svd
from nrlflow.proximity.matrices import normalised, transition, with_entries
from nrlflow.proximity.products import inner, times
from nrlflow.split.times import first_times
from nrlflow.text.features import scaled_features
from nrlflow.text.tfidf import tfidf

SIMILAR_NODES = 64
RANKS = (4, 16, 64)  # the cosines of spectral vectors are taken over this many leading columns
CONTENT_RANKS = (16, 128)
MAX_WORDS = 128  # the weightiest of a node, and of its neighbourhood
SVD_PRODUCTS = 4
PATH_UNIT = 0.02  # sums over paths span orders of magnitude, so above this they are read on a log scale
STATISTICS = ("sum", "length", "max")


class Content(NamedTuple):
    """The nodes' text and features as a few dense `columns`, and as unit rows of `words` if they are many."""

    columns: np.ndarray
    words: sparse.csr_array | None


class Paths(NamedTuple):
    """The first `statistics` of `left[u] * right[v]`; with `both_ways`, of `left[v] * right[u]` too."""

    left: sparse.csr_array
    right: sparse.csr_array
    statistics: int = 1
    both_ways: bool = False


class Cosines(NamedTuple):
    """The cosine of `left[u]` and `right[v]` over each of `ranks` leading columns."""

    left: np.ndarray
    right: np.ndarray
    ranks: tuple[int, ...]
    both_ways: bool = False


def content_of(data: Dataset) -> Content | None:
    blocks, wide = [], [] if data.text is None else [tfidf(data.text)]
    if (features := data.features) is not None and features.count_nonzero():
        if features.shape[1] <= CONTENT_RANKS[-1]:
            dense = features.toarray().astype(float)
            dense = dense[:, np.ptp(dense, axis=0) > 0]
            blocks.append(unit_columns(dense - dense.mean(axis=0)))
        else:
            wide.append(_unit_rows(scaled_features(features)))
    words = _unit_rows(sparse.hstack(wide, format="csr")) if any(each.nnz for each in wide) else None
    if words is not None:
        values, vectors = svd(words, CONTENT_RANKS[-1], SVD_PRODUCTS)
        reduced, has_words = vectors * values, np.diff(words.indptr) > 0
        blocks.append((reduced - reduced[has_words].mean(axis=0)) * has_words[:, None])
        words = _unit_rows(largest_entries(words.maximum(0), MAX_WORDS))
    blocks = [
        block * np.sqrt(len(block) / total) for block in blocks if (total := np.square(block).sum()) > 1e-6
    ]
    return Content(np.hstack(blocks, dtype=np.float32), words) if blocks else None


class LinkFeatures:
    """Calling it with pairs of rows (m × 2) gives their features by name.

    The first word of a name is the feature's group, and the last says from which end it is seen.
    `similar[u]` has the nodes that share most with u.
    """

    def __init__(self, data: Dataset, content: Content | None) -> None:
        self.data, self.graph = data, data.graph
        self.links = self.graph.simple().adjacency
        self.recent = self.links  # with times, a node's latest links weigh most
        self.degrees = np.diff(self.links.indptr).astype(np.float32)
        self.identity = sparse.eye_array(self.graph.n_nodes, dtype=np.float32, format="csr")
        self.paths: dict[str, Paths] = {}
        self.cosines: dict[str, Cosines] = {}
        self.of_nodes: dict[str, np.ndarray] = {}
        self._add_neighbourhoods()
        self._add_spectrum()
        if self.graph.directed:
            self._add_directions()
        if self.graph.weighted:
            self._add_weights()
        if data.edge_details is not None and data.edge_details.times is not None and self.links.nnz:
            self._add_times()
        if content is not None:
            self._add_content(content)

    def __call__(self, pairs: np.ndarray) -> dict[str, np.ndarray]:
        columns = {}
        for end in (0, 1):
            order = np.argsort(pairs[:, end])
            ordered, back = pairs[order][:, [end, 1 - end]].astype(np.int64, order="C"), np.empty_like(order)
            back[order] = np.arange(len(order))
            for name, (left, right, statistics, both_ways) in self.paths.items():
                if both_ways or not end:
                    for kind, row in zip(
                        STATISTICS[:statistics], pair_products(left, right, ordered), strict=False
                    ):
                        columns[f"{name} {kind} {end}"] = np.arcsinh(row[back] / PATH_UNIT)
            for name, (sources, targets, ranks, both_ways) in self.cosines.items():
                if both_ways or not end:
                    for rank, row in zip(
                        ranks, _cosines(sources, targets, np.array(ranks), ordered), strict=True
                    ):
                        columns[f"{name} {rank} {end}"] = row[back]
            for name, values in self.of_nodes.items():
                columns[f"{name} {end}"] = values[pairs[:, end]].astype(np.float32)
        return columns

    @cached_property
    def _smoothing(self) -> sparse.csr_array:
        return normalised(self.links + self.identity)

    def _smoothed(self, vectors: np.ndarray, steps: int) -> np.ndarray:
        for _ in range(steps):
            vectors = times(self._smoothing, vectors)
        return vectors

    def _add_neighbourhoods(self) -> None:
        links, root = self.links, np.maximum(self.degrees, 1) ** -0.5
        factors = scaled(links, root, root), scaled(links, columns=root)
        self.similar = largest_products(*factors, np.arange(len(root)), SIMILAR_NODES, self.identity)
        self.paths["similar"] = Paths(links, self.similar, 3, both_ways=True)
        if self.graph.sides is None:
            self.paths["shared count"] = Paths(links, links)
            self.paths["shared allocation"] = Paths(factors[1], factors[1], 3)
        mean_of_neighbours = transition(links)
        self.of_nodes |= {
            "degree": np.log1p(self.degrees),
            "degree zero": self.degrees == 0,
            "surroundings degree": mean_of_neighbours @ np.log1p(self.degrees),
            "surroundings inverse degree": mean_of_neighbours @ root**2,
            "surroundings similarity": self.similar.sum(axis=1),
            "surroundings best similarity": self.similar.max(axis=1).toarray(),
        }

    def _add_spectrum(self) -> None:
        # Adding the mean degree keeps small components and dangling trees from taking the leading vectors.
        root = (self.degrees + max(self.degrees.mean(), 1)) ** -0.5
        matrix, sides = scaled(self.links, root, root), self.graph.sides
        if sides is None:
            vectors = svd(matrix, RANKS[-1], SVD_PRODUCTS)[1]
            self.cosines["spectrum"] = Cosines(vectors, times(matrix, vectors), RANKS)
            smoothed = self._smoothed(unit_rows(vectors), 4)
            self.cosines["spectrum smoothed"] = Cosines(smoothed, smoothed, RANKS[1:])
        else:
            values, of_sources = svd(matrix[~sides], RANKS[-1], SVD_PRODUCTS)
            vectors = times(matrix[:, ~sides], of_sources / np.maximum(values, 1e-6))
            vectors[~sides] = of_sources
            self.cosines["spectrum"] = Cosines(vectors, vectors, RANKS)
        self.vectors = vectors
        self.of_nodes["spectrum length"] = np.linalg.norm(vectors, axis=1) * np.sqrt(len(vectors))

    def _add_directions(self) -> None:
        out = self.graph.without_loops().unweighted().adjacency
        into = out.T.tocsr()
        self.paths["direction reversed"] = Paths(self.identity, into)
        self.paths["direction through"] = Paths(out, into, both_ways=True)
        for name, links in (("out", out), ("in", into)):
            self.paths[f"direction shared {name}"] = Paths(links, links)
            self.paths[f"direction similar {name}"] = Paths(self.similar, links, both_ways=True)
            self.of_nodes[f"direction degree {name}"] = np.log1p(np.diff(links.indptr))

    def _add_weights(self) -> None:
        weights = self.graph.without_loops().undirected().adjacency
        typical = np.median(self.graph.adjacency.data.astype(float))
        weights = with_entries(weights, np.log1p(weights.data / typical))
        self.paths["weight similar"] = Paths(weights, self.similar, both_ways=True)
        if self.graph.sides is None:
            self.paths["weight shared"] = Paths(weights, weights)
        self.of_nodes["weight mean"] = weights.sum(axis=1) / np.maximum(self.degrees, 1)

    def _add_times(self) -> None:
        """Only the order of the times is used, so their unit and origin do not matter."""
        edges, links = self.graph.edges()[0], self.links
        _, position, counts = np.unique(
            first_times(self.data, edges), return_inverse=True, return_counts=True
        )
        lateness = self.graph.with_edges(edges, (counts.cumsum() / len(edges))[position])
        late = lateness.without_loops().undirected().adjacency
        rows = np.arange(len(self.degrees)).repeat(np.diff(links.indptr))
        keys = rows + late.data.astype(float) / 2
        later_edges = links.indptr[rows + 1] - np.searchsorted(np.sort(keys), keys, "right")
        self.recent = with_entries(links, 1 / (1 + later_edges / 3))
        self.paths["time similar"] = Paths(self.recent, self.similar, 3, both_ways=True)
        tastes = times(scaled(self.recent, columns=np.maximum(self.degrees, 1) ** -0.5), self.vectors)
        self.cosines["time spectrum"] = Cosines(tastes, self.vectors, RANKS, both_ways=True)
        self.of_nodes |= {
            "time since last": 1 - late.max(axis=1).toarray(),
            "time since first": with_entries(late, 1 - late.data).max(axis=1).toarray(),
            "time mean": late.sum(axis=1) / np.maximum(self.degrees, 1),
        }

    def _add_content(self, content: Content) -> None:
        columns, identity = content.columns, np.eye(content.columns.shape[1])
        if content.words is not None:
            nodes = np.arange(len(columns))
            around = _unit_rows(largest_products(self._smoothing, content.words, nodes, MAX_WORDS))
            self.paths["words own"] = Paths(content.words, content.words)
            self.paths["words around"] = Paths(content.words, around, both_ways=True)
            self.paths["words around both"] = Paths(around, around)
            self.of_nodes["words count"] = np.log1p(np.diff(content.words.indptr))
        # Canonical correlation analysis finds the directions in which the two ends of an edge agree.
        covariance = inner(columns * self.degrees[:, None], columns)
        covariance += (0.05 * covariance.diagonal().mean() + 1e-6) * identity
        correlations, directions = linalg.eigh(inner(columns, times(self.links, columns)), covariance)
        evidence = np.maximum(correlations, 0) / np.maximum(1 - correlations**2, 1e-3)
        own = times(columns, (directions * np.sqrt(evidence * self.links.nnz))[:, ::-1])
        once = self._smoothed(own, 1)
        twice = self._smoothed(once, 1)
        ranks = (CONTENT_RANKS[0], 2 * CONTENT_RANKS[1])
        plain = self._smoothed(columns, 2)
        self.cosines["content plain"] = Cosines(plain, plain, ranks)
        for steps, vectors in ((0, own), (1, once), (4, self._smoothed(twice, 2))):
            self.cosines[f"content after {steps}"] = Cosines(vectors, vectors, ranks)
        self.cosines["content around"] = Cosines(own, twice, ranks, both_ways=True)
        # A node that has no edge yet still has the degree and the surroundings that its content predicts.
        known = np.column_stack([self.of_nodes["degree"], self.of_nodes["surroundings degree"]])
        weights = linalg.solve(inner(columns, columns) + identity, inner(columns, known - known.mean(axis=0)))
        self.of_nodes["content degree"], self.of_nodes["content surroundings"] = times(columns, weights).T
        self.of_nodes["content length"] = np.linalg.norm(own, axis=1)
        self.of_nodes["content length around"] = np.linalg.norm(twice, axis=1)


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.astype(float).power(2).sum(axis=1))
    return scaled(matrix.sorted_indices(), 1 / np.maximum(lengths, 1e-300))


@kernel(fastmath=True)
def _cosines(left: np.ndarray, right: np.ndarray, ranks: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    out = np.empty((len(ranks), len(pairs)), np.float32)
    for pair in range(len(pairs)):
        uv = uu = vv = np.float32(0)
        for band in range(len(ranks)):
            start = ranks[band - 1] if band else 0
            u, v = left[pairs[pair, 0], start : ranks[band]], right[pairs[pair, 1], start : ranks[band]]
            for j in range(len(u)):
                uv, uu, vv = uv + u[j] * v[j], uu + u[j] * u[j], vv + v[j] * v[j]
            out[band, pair] = uv / np.sqrt(uu * vv + np.float32(1e-20))
    return out
