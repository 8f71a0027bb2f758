"""The few hundred links of a node that are worth scoring. Finding them never reads all targets."""

import numpy as np
from scipy import sparse

from nrlflow.embedding import unit_rows
from nrlflow.models import ranking
from nrlflow.models.auto.link_features import LinkFeatures
from nrlflow.models.paths import MAX_FAN_OUT, largest_products, scaled
from nrlflow.split.types import PairTypes, pair_types

BY_PATHS, BY_CONTENT, BY_POPULARITY = 100, 30, 10
MAX_CONTENT_TARGETS = 30_000  # the most popular; each node's content is compared with all of these


class Shortlist:
    """Calling it with nodes gives (place among the nodes, target) for each candidate, sorted."""

    def __init__(self, features: LinkFeatures) -> None:
        graph, links, similar = features.graph, features.links, features.similar
        out = graph.without_loops().unweighted().adjacency
        self.barred = out + features.identity
        types = pair_types(features.data) or PairTypes(*np.ones((2, graph.n_nodes, 1), bool))
        self.types = (
            types if graph.sides is None else PairTypes(types.starts, types.ends & graph.sides[:, None])
        )
        # Nodes that are like its own neighbours, and the neighbours of nodes that are like it.
        self.routes = [(features.recent, similar), (similar, out)]
        if graph.sides is None:
            self.routes.append(
                (scaled(links, columns=1 / np.maximum(features.degrees, 1)) + features.identity, links)
            )

        popularity = out.sum(axis=0) + 1
        by_popularity = np.argsort(-popularity, kind="stable")
        leaders = np.zeros(self.types.ends.T.shape, np.float32)
        for relation, can_end in enumerate(self.types.ends.T):
            best = by_popularity[can_end[by_popularity]][:MAX_FAN_OUT]
            leaders[relation, best] = popularity[best]
        self.popular = sparse.csr_array(self.types.starts, dtype=np.float32), sparse.csr_array(leaders)

        self.content = features.cosines.get("content around")
        self.content_targets = by_popularity[self.types.ends[by_popularity].any(axis=1)][:MAX_CONTENT_TARGETS]
        if self.content is not None:
            self.target_vectors = unit_rows(self.content.right[self.content_targets])

    def __call__(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def best(route: tuple[sparse.csr_array, sparse.csr_array], count: int) -> sparse.csr_array:
            return largest_products(*route, nodes, count, self.barred, (self.types.starts, self.types.ends))

        found = sum((best(route, BY_PATHS) for route in self.routes), start=best(self.popular, BY_POPULARITY))
        if self.content is not None and len(self.content_targets):
            found += self._by_content(self.content.right, nodes)
        # A node with few paths still gets a full list.
        is_short = np.diff(found.indptr) < ranking.SHORTLIST
        found += scaled(best(self.popular, ranking.SHORTLIST), is_short)
        places, targets = found.sorted_indices().nonzero()
        return places, targets

    def _by_content(self, vectors: np.ndarray, nodes: np.ndarray) -> sparse.csr_array:
        scores = vectors[nodes] @ self.target_vectors.T
        scores[self.barred[nodes][:, self.content_targets].nonzero()] = 0
        if not self.types.starts.all() or self.types.starts.shape[1] > 1:
            scores *= self.types.between(nodes, self.content_targets)
        best = ranking.best_of(scores, BY_CONTENT)
        places, ranks = np.nonzero(best.scores > 0)
        entries = best.scores[places, ranks], (places, self.content_targets[best.columns[places, ranks]])
        return sparse.csr_array(entries, shape=(len(nodes), len(vectors)))
