import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from nrlflow.embedding import unit_rows
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import karate
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs
from nrlflow.threads import use_threads
from nrlflow.train.densify import densify
from nrlflow.train.methods import deepwalk, line, node2vec
from nrlflow.train.run import embed
from nrlflow.walks.corpus import WalkParams, Walks, write_walks

QUICK = {
    "deepwalk": (deepwalk, {"walks": 5, "length": 20}),
    "node2vec": (node2vec, {"walks": 5, "length": 20, "p": 0.5, "q": 2}),
    "line": (line, {"samples": 500_000}),
}


def train(name, graph, **settings):
    module, quick = QUICK[name]
    params = module.Params(**{"dim": 24} | quick | settings)
    return embed(module.METHOD, Dataset(graph), params), params


def from_pairs(n, pairs, directed=False):
    pairs = np.array(pairs, dtype=int).reshape(-1, 2)
    return Graph.from_matrix(
        sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), (n, n)), directed=directed
    )


def communities(n, groups=4):
    rng = np.random.default_rng(0)
    ends = rng.integers(n, size=(8 * n, 2))
    ends[n:, 1] += ends[n:, 0] % groups - ends[n:, 1] % groups
    return from_pairs(n, ends).simple(), np.arange(n) % groups


AWKWARD = {
    "one node": from_pairs(1, []),
    "no edges": from_pairs(4, []),
    "path": from_pairs(3, [(0, 1), (1, 2)]),
    "star": from_pairs(2001, [(0, leaf) for leaf in range(1, 2001)]),
    "isolated nodes, a loop and a lone edge": from_pairs(3000, [(0, 0), (1, 2), (3, 4), (4, 5)]),
    "sinks": from_pairs(5, [(0, 1), (1, 2), (0, 3)], directed=True),
}


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize("shape", AWKWARD)
def test_awkward_graphs_give_bounded_vectors(name, shape):
    vectors = train(name, AWKWARD[shape])[0].vectors
    assert vectors.shape == (AWKWARD[shape].n_nodes, 24)
    assert np.linalg.norm(vectors, axis=1).max() < 30


@pytest.mark.parametrize("name", QUICK)
def test_threads_do_not_change_the_bytes(name):
    graph, results = communities(2400)[0], []
    for threads in (1, 2):
        with use_threads(threads):
            results.append(train(name, graph)[0].vectors.tobytes())
    assert results[0] == results[1]


@pytest.mark.parametrize("module", [deepwalk, node2vec, line])
def test_the_karate_factions_separate(module):
    club = karate()
    vectors = unit_rows(embed(module.METHOD, club, module.Params()).vectors)
    side = np.linalg.svd(vectors - vectors.mean(axis=0))[0][:, 0] > 0
    agreeing = (side == club.labels.members.toarray()[:, 0]).sum()
    assert max(agreeing, 34 - agreeing) >= 31


@pytest.mark.parametrize("negatives", [0, 5])
def test_similarities_agree_with_gensim(tmp_path, negatives):
    from gensim.models import Word2Vec

    graph = karate().graph
    write_walks(graph, np.arange(34), WalkParams(walks=80, length=40), 0, tmp_path / "walks")
    sentences = Walks(tmp_path / "walks").paths.astype(str).tolist()
    settings = {"window": 10, "sample": 0, "sg": 1, "hs": int(not negatives), "negative": negatives}
    theirs = Word2Vec(sentences, vector_size=24, epochs=1, workers=1, **settings).wv[graph.ids.tolist()]
    ours = train("deepwalk", graph, walks=80, length=40, negatives=negatives)[0].vectors
    cosines = [(unit_rows(v) @ unit_rows(v).T)[np.triu_indices(34, 1)] for v in (ours, theirs)]
    assert np.corrcoef(cosines)[0, 1] > 0.95


def test_one_walk_a_node_learns_as_much_as_gensim(tmp_path):
    from gensim.models import Word2Vec

    graph, groups = communities(2000)
    write_walks(graph, np.arange(2000), WalkParams(walks=1, length=40), 0, tmp_path / "walks")
    sentences = Walks(tmp_path / "walks").paths.astype(str).tolist()
    settings = {"vector_size": 64, "window": 10, "min_count": 0, "sample": 0, "sg": 1, "epochs": 1}
    # gensim lowers its rate once a batch, so only small batches give it the same schedule.
    peer = Word2Vec(sentences, workers=1, batch_words=160, **settings)
    ours = train("node2vec", graph, dim=64, walks=1, length=40, p=1, q=1)[0].vectors
    accuracy = [
        LogisticRegression().fit(vectors[:200], groups[:200]).score(vectors[200:], groups[200:])
        for vectors in (ours, peer.wv[graph.ids.tolist()])
    ]
    assert accuracy[0] > max(accuracy[1] - 0.02, 0.5)


@pytest.mark.parametrize("name", QUICK)
def test_new_nodes_join_their_community(name):
    graph, groups = communities(400)
    known = np.arange(20, 400)[::-1]
    old, params = train(name, Graph.from_matrix(graph.adjacency[known][:, known], graph.ids[known]))
    extend = QUICK[name][0].METHOD.extend
    grown = extend(old, Inputs(Dataset(graph)), params)
    centred = unit_rows(old.vectors) - unit_rows(old.vectors).mean(axis=0)
    centres = np.array([centred[groups[known] == group].mean(axis=0) for group in range(4)])
    assert ((grown.vectors[:20] @ centres.T).argmax(axis=1) == groups[:20]).sum() >= 19
    untouched = graph.adjacency[known][:, :20].sum(axis=1) == 0
    assert np.array_equal(grown.vectors[known][untouched], old.vectors[untouched])
    assert np.array_equal(extend(grown, Inputs(Dataset(graph)), params).vectors, grown.vectors)
    other = {"order": 2} if name == "line" else {"negatives": 5 - params.negatives}
    for wrong in ({"dim": 8}, other):
        with pytest.raises(InputError):
            extend(old, Inputs(Dataset(graph)), params.model_copy(update=wrong))


def test_line_scores_an_arc_above_its_reverse_for_old_and_new_nodes():
    ring = from_pairs(30, [(k, (k + step) % 30) for k in range(30) for step in (1, 2, 3)], directed=True)
    old, params = train("line", Graph.from_matrix(ring.adjacency[:29, :29], directed=True), order=2)
    grown = line.extend(old, Inputs(Dataset(ring)), params)
    scores, (sources, targets) = grown.vectors @ grown.state["context"].T, ring.adjacency.nonzero()
    assert (scores[sources, targets] > scores[targets, sources]).all()


@given(
    arrays(int, (7, 7), elements=st.sampled_from([0, 0, 0, 1, 2, 5]), fill=st.nothing()), st.integers(1, 7)
)
def test_densifying_adds_the_heaviest_second_neighbours(weights, threshold):
    dense = densify(Graph.from_matrix(weights, directed=True), threshold).adjacency.toarray()
    second = weights @ (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))
    second[(weights > 0) | np.eye(7, dtype=bool)] = 0
    for given_row, row, offered in zip(weights, dense, second, strict=True):
        added, room = row - given_row, max(threshold - np.count_nonzero(given_row), 0)
        assert added[added != 0] == pytest.approx(offered[added != 0])
        assert added.sum() == pytest.approx(np.sort(offered)[::-1][:room].sum())
