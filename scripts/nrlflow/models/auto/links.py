"""`auto` for links: a network learns, from edges that are hidden in turn, which pairs the graph lacks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, get_args

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.models import ranking
from nrlflow.models.auto import network
from nrlflow.models.auto.link_features import Content, LinkFeatures, content_of
from nrlflow.models.auto.link_reasons import explain
from nrlflow.models.auto.network import Columns
from nrlflow.models.auto.shortlist import Shortlist
from nrlflow.models.learners import Reason
from nrlflow.models.predictor import State, Tuning
from nrlflow.models.search import Search, best_listed
from nrlflow.split import times
from nrlflow.split.edges import has_times, may_hold
from nrlflow.split.negatives import Negatives, draw_negatives, oriented, pair_keys
from nrlflow.split.types import PairTypes, pair_types
from nrlflow.threads import parallel_map

Examples = tuple[Columns, np.ndarray]  # features, and which rows are edges
# Some of the nodes asked for, and for each link on their shortlists its node's place, its column and score.
Listed = tuple[slice, np.ndarray, np.ndarray, np.ndarray]

FOLDS = 10
MAX_FOLD_EDGES = 250_000  # no further fold is hidden once the folds' graphs have this many edges together
TIME_FOLDS, KEPT_IN_TIME = 5, 0.85
MAX_EDGES, MAX_NEGATIVES, MAX_LISTS = 40_000, 150_000, 8000  # examples, over all folds
NEGATIVES_PER_EDGE = 6
MIN_EXAMPLES = 30  # of each class, to train a network
MIN_OWN_EDGES = 2000  # validation edges that can train it without folds
KINDS = (*get_args(Negatives), "hard")  # of negatives
MATCHED_PAIRS = 2000
PAIRS_AT_ONCE, NODES_AT_ONCE = 1 << 14, 256


class LinkModel:
    """The link model on one graph. A state that it learns serves any graph of the same kind."""

    def __init__(self, data: Dataset, seed: int) -> None:
        self.data, self.seed = data, seed

    @cached_property
    def content(self) -> Content | None:
        return content_of(self.data)

    @cached_property
    def features(self) -> LinkFeatures:
        return LinkFeatures(self.data, self.content)

    @cached_property
    def shortlist(self) -> Shortlist:
        return Shortlist(self.features)

    def tune_pairs(self, tuning: Tuning) -> State:
        """Learn to tell hidden edges from non-edges of the kind that will be tested."""
        graph, rng, examples = self.data.graph, np.random.default_rng([self.seed, tuning.split]), []
        barred = np.sort(pair_keys(np.vstack([graph.edges()[0], tuning.edges]), graph.n_nodes))
        draw = partial(_negatives, barred=barred, types=pair_types(self.data), rng=rng)
        kind = tuning.negative_kind if tuning.negative_kind in KINDS else self._nearest_kind(tuning, draw)
        for features, hidden, share in self._training_sets(tuning, rng):
            edges = rng.permutation(hidden)[: int(share * MAX_EDGES)]
            count = min(NEGATIVES_PER_EDGE * len(edges), int(share * MAX_NEGATIVES))
            own = tuning.negatives[:count] if hidden is tuning.edges else edges[:0]
            pairs = np.vstack([edges, own, draw(features, kind, edges, count - len(own))])
            examples.append((features(_in_order(features, pairs)), np.arange(len(pairs)) < len(edges)))
        return _fit(examples, rng)

    def tune_ranking(self, tuning: Tuning) -> State:
        """Learn which links on a node's shortlist are its hidden edges."""
        graph, rng, examples = self.data.graph, np.random.default_rng([self.seed, tuning.split]), []
        for features, hidden, share in self._training_sets(tuning, rng):
            wanted, targets = ranking.links_by_node(graph, hidden), ranking.link_targets(graph)
            nodes = rng.permutation(np.flatnonzero(np.diff(wanted.indptr)))[: int(share * MAX_LISTS)]
            if len(pairs := _listed(Shortlist(features), nodes)):
                is_edge = wanted[pairs[:, 0], np.searchsorted(targets, pairs[:, 1])]
                kept = is_edge | (rng.random(len(pairs)) < share * MAX_NEGATIVES / len(pairs))
                examples.append((features(pairs[kept]), is_edge[kept]))
        return _fit(examples, rng)

    def score_pairs(self, state: State, pairs: np.ndarray) -> np.ndarray:
        features = self.features
        blocks = np.array_split(_in_order(features, pairs), len(pairs) // PAIRS_AT_ONCE + 1)
        return np.concatenate(parallel_map(lambda block: _scores(state, features(block)), blocks))

    def _shortlisted(self, state: State) -> Callable[[np.ndarray], Iterator[Listed]]:
        """Scores the shortlists of some nodes, a few nodes at a time."""
        targets, shortlist = ranking.link_targets(self.data.graph), self.shortlist  # before threads share it

        def scored(nodes: np.ndarray) -> Iterator[Listed]:
            for start in range(0, len(nodes), NODES_AT_ONCE):
                block = nodes[start : start + NODES_AT_ONCE]
                places, found = shortlist(block)
                scores = _scores(state, self.features(np.column_stack([block[places], found])))
                yield slice(start, start + len(block)), places, np.searchsorted(targets, found), scores

        return scored

    def ranker(self, state: State) -> ranking.Ranker:
        scored, width = self._shortlisted(state), len(ranking.link_targets(self.data.graph))

        def rank(nodes: np.ndarray) -> np.ndarray:
            scores = np.full((len(nodes), width), -np.inf, np.float32)
            for rows, places, columns, values in scored(nodes):
                scores[rows][places, columns] = values
            return scores

        return rank

    def search(self, state: State) -> Search:
        scored = self._shortlisted(state)

        def find(nodes: np.ndarray, count: int) -> ranking.Best:
            best = ranking.Best.empty(len(nodes), count)
            for rows, places, columns, values in scored(nodes):
                found = best_listed(places, columns, values, rows.stop - rows.start, count)
                best.columns[rows], best.scores[rows] = found
            return best

        return Search(find, is_exact=True)

    def reasons(self, state: State, pairs: np.ndarray) -> list[Reason]:
        blocks = np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1)
        found = parallel_map(partial(explain, self.features, partial(_scores, state)), blocks)
        return [reason for block in found for reason in block]

    def _nearest_kind(self, tuning: Tuning, draw: Callable[..., np.ndarray]) -> str:
        """The kind of negatives whose mean features are nearest to those of the user's own."""
        if not (len(tuning.edges) and len(tuning.negatives)):
            return KINDS[0]
        drawn = {kind: draw(self.features, kind, tuning.edges, MATCHED_PAIRS) for kind in KINDS}

        def described(pairs: np.ndarray) -> np.ndarray:
            return np.stack(list(self.features(_in_order(self.features, pairs)).values()))

        own = described(tuning.negatives[:MATCHED_PAIRS])

        def distance(kind: str) -> float:
            other = described(drawn[kind])
            gaps, spreads = own.mean(axis=1) - other.mean(axis=1), own.var(axis=1) + other.var(axis=1)
            return float(np.sum(gaps**2 / (spreads + 1e-6)))

        return min((kind for kind in KINDS if len(drawn[kind])), key=distance, default=KINDS[0])

    def _training_sets(
        self, tuning: Tuning, rng: np.random.Generator
    ) -> Iterator[tuple[LinkFeatures, np.ndarray, float]]:
        """Features of a graph, edges that it lacks, and their share of the examples."""
        # The user's own validation edges may be later ones, which no fold can imitate without times.
        is_own = tuning.split_kind != "fair" and not has_times(self.data)
        suffice = is_own and len(tuning.edges) >= MIN_OWN_EDGES
        folds = [] if suffice else list(hidden_folds(self.data, tuning.split_kind, rng))
        share = 1 / max(len(folds) + bool(len(tuning.edges)), 1)
        for data, hidden in folds:
            yield LinkFeatures(data, self.content), hidden, share
        if len(tuning.edges):
            yield self.features, tuning.edges, share


def hidden_folds(
    data: Dataset, split_kind: str, rng: np.random.Generator
) -> Iterator[tuple[Dataset, np.ndarray]]:
    """The data without some edges, and those edges: a random tenth, or the latest if the test is in time."""
    graph = data.graph
    edges, weights = graph.edges()
    count = int(np.clip(MAX_FOLD_EDGES // max(len(edges), 1), 1, FOLDS))
    if has_times(data) and split_kind != "fair":
        earlier, per_source = data, split_kind == "time_per_source"
        for _ in range(min(count, TIME_FOLDS)):
            pairs, values = earlier.graph.edges()
            try:
                allowed = may_hold(data, pairs)
                held = times.hold_latest(earlier, allowed, (KEPT_IN_TIME, KEPT_IN_TIME), per_source, rng)[0]
            except InputError:  # no later edges are left
                break
            earlier = replace(
                data, graph=graph.with_edges(np.delete(pairs, held, 0), np.delete(values, held))
            )
            yield earlier, oriented(pairs[held[allowed[held]]], graph)
        if earlier is not data:
            return
    # A pair's two directions are hidden together.
    keys, pair_of = np.unique(pair_keys(edges, graph.n_nodes), return_inverse=True)
    fold_of = np.where(may_hold(data, edges), rng.permutation(len(keys))[pair_of] % FOLDS, -1)
    for fold in range(count):
        if (hide := fold_of == fold).any():
            yield (
                replace(data, graph=graph.with_edges(edges[~hide], weights[~hide])),
                oriented(edges[hide], graph),
            )


def _negatives(
    features: LinkFeatures,
    kind: Any,
    edges: np.ndarray,
    count: int,
    barred: np.ndarray,
    types: PairTypes | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Up to `count` non-edges. Of the kind `hard`, half are on the shortlists of the edges' ends."""
    hard = edges[:0]
    if kind == "hard":
        hard = _listed(Shortlist(features), rng.permutation(np.unique(edges))[: count // 10 + 1])
        hard = rng.permutation(hard[~np.isin(pair_keys(hard, features.graph.n_nodes), barred)])[: count // 2]
    like = np.resize(edges, (count - len(hard), 2))
    drawn = draw_negatives(features.graph, like, "uniform" if kind == "hard" else kind, barred, rng, types)
    return np.vstack([hard, drawn])


def _listed(shortlist: Shortlist, nodes: np.ndarray) -> np.ndarray:
    def pairs_of(block: np.ndarray) -> np.ndarray:
        places, targets = shortlist(block)
        return np.column_stack([block[places], targets])

    return np.vstack(parallel_map(pairs_of, np.array_split(nodes, len(nodes) // NODES_AT_ONCE + 1)))


def _in_order(features: LinkFeatures, pairs: np.ndarray) -> np.ndarray:
    """An undirected pair starts at its higher degree, or on the first side, so both orders score alike."""
    graph = features.graph
    pairs = oriented(pairs, graph)
    if graph.directed or graph.sides is not None:
        return pairs
    size = features.degrees[pairs] + features.of_nodes["surroundings inverse degree"][pairs] / 2
    return np.where(size[:, :1] < size[:, 1:], pairs[:, ::-1], pairs)


def _fit(examples: Sequence[Examples], rng: np.random.Generator) -> State:
    is_edge = np.concatenate([np.zeros(0, bool), *(each for _, each in examples)])
    if min(is_edge.sum(), (~is_edge).sum()) < MIN_EXAMPLES:
        return {}
    # A fold of a graph with nearly equal weights may have no features of weights.
    names = [name for name in examples[0][0] if all(name in columns for columns, _ in examples)]
    joined = {name: np.concatenate([columns[name] for columns, _ in examples]) for name in names}
    return network.fit(joined, is_edge, rng)


def _scores(state: State, columns: Columns) -> np.ndarray:
    """With too few edges to learn from, paths of two and three steps make the score."""
    if state:
        return network.predict(state, columns)
    three_steps = np.sinh(columns["similar sum 0"]) + np.sinh(columns["similar sum 1"])
    return np.asarray(three_steps / 10 + np.sinh(columns.get("shared allocation sum 0", 0)), np.float32)
