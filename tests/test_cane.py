from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_expit, softmax

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.generated import synthetic_citations
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs
from nrlflow.text.tokens import tokenize
from nrlflow.threads import use_threads
from nrlflow.train.methods import cane
from nrlflow.train.run import embed
from nrlflow.train.textual import encoders, training
from nrlflow.train.textual.adam import Gradient, adam_step
from nrlflow.train.textual.convolution import Texts
from nrlflow.train.textual.model import Model, Terms
from nrlflow.train.textual.vocabulary import encode

TERMS = Terms(0.7, 0.4, 0.2)
SMALL = cane.Params(dim=16, batch=128)


def made_up_model(attention=True, structure=True, window=2, lengths=(1, 4, 2, 7, 3), dim=3, words=6):
    rng = np.random.default_rng(0)
    shapes = {"word_vectors": (words, dim), "filters": (dim, window * dim), "bias": (1, dim)}
    shapes |= {"attention": (dim, dim)} if attention else {}
    shapes |= {"structure": (len(lengths), dim)} if structure else {}
    weights = {name: 0.6 * rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    return Model(
        weights, Texts(rng.integers(words, size=sum(lengths), dtype=np.int32), np.cumsum([0, *lengths]))
    )


def paper_encoder(weights, texts, u, v):
    """The paper's formulas, one pair at a time in float64: both text vectors, and their attention."""
    dim = len(weights["filters"])
    filters = np.split(weights["filters"].astype(float), weights["filters"].shape[1] // dim, axis=1)

    def convolved(node):
        words = weights["word_vectors"][texts.tokens[texts.starts[node] : texts.starts[node + 1]]]
        padded = np.vstack([words, np.zeros((len(filters), dim))])
        return weights["bias"] + sum(padded[k : k + len(words)] @ f for k, f in enumerate(filters))

    p, q = convolved(u), convolved(v)
    if "attention" not in weights:
        return np.tanh(p.max(axis=0)), np.tanh(q.max(axis=0)), None
    match = np.tanh(p @ weights["attention"] @ q.T)
    rows, columns = softmax(match.mean(axis=1)), softmax(match.mean(axis=0))
    return rows @ p, columns @ q, (rows, columns)


def paper_loss(weights, texts, groups, shares):
    loss = 0.0
    for (u, *partners), row in zip(groups, shares, strict=True):
        ut = paper_encoder(weights, texts, u, partners[0])[0]
        for x, share in zip(partners, row, strict=True):
            xt = paper_encoder(weights, texts, u, x)[1]
            terms = [(TERMS.alpha, ut @ xt)]
            if "structure" in weights:
                us, xs = weights["structure"][[u, x]]
                terms += [(1, us @ xs), (TERMS.beta, us @ xt), (TERMS.gamma, ut @ xs)]
            loss -= abs(share) * sum(weight * log_expit(np.sign(share) * dot) for weight, dot in terms)
    return loss


@pytest.mark.parametrize("window", [1, 2, 3])
@pytest.mark.parametrize("structure", [True, False])
@pytest.mark.parametrize("attention", [True, False])
def test_every_gradient_matches_finite_differences(attention, structure, window, monkeypatch):
    monkeypatch.setattr(encoders, "WORDS_PER_TASK", 4)  # so that some pieces hold no word of a source
    monkeypatch.setattr(encoders, "GROUPS_PER_TASK", 2)
    model = made_up_model(attention, structure, window, words=14)
    groups = np.array([[1, 3, 0, 4], [0, 0, 2, 3], [1, 2, 3, 3]])
    shares = np.array([[1, -1, -1], [2, -2, 0], [0.5, -0.5, -0.5]], np.float32)
    gradients = model.gradients(groups, shares, TERMS)
    exact = {name: values.astype(float) for name, values in model.weights.items()}
    assert gradients.keys() == exact.keys()
    for name, values in exact.items():
        derived, measured = np.zeros((2, *values.shape))
        derived[gradients[name].rows] = gradients[name].values
        for index in np.ndindex(values.shape):
            for step in (1e-6, -1e-6):
                moved = values.copy()
                moved[index] += step
                measured[index] += paper_loss(exact | {name: moved}, model.texts, groups, shares) / (2 * step)
        assert abs(measured).max() > 0.003
        np.testing.assert_allclose(derived, measured, atol=2e-5, rtol=1e-4, err_msg=name)


@given(st.lists(st.integers(1, 70), min_size=2, max_size=8), st.booleans(), st.integers(1, 4))
def test_a_pair_gets_the_papers_vectors_whatever_shares_its_batch(lengths, attention, window):
    model = made_up_model(attention, window=window, lengths=lengths, dim=37, words=50)
    model.weights["filters"] /= 6
    groups = np.random.default_rng(0).integers(len(lengths), size=(11, 3))
    together = model.encoder.forward(groups)
    for (u, *partners), vectors in zip(groups, together, strict=True):
        for v, ends in zip(partners, vectors, strict=True):
            np.testing.assert_allclose(ends, paper_encoder(model.weights, model.texts, u, v)[:2], atol=2e-5)
            np.testing.assert_allclose(ends, model.encoder.forward(np.array([[u, v]]))[0, 0], atol=2e-6)


def test_a_nodes_vector_is_the_mean_over_its_edges_or_attends_to_itself():
    model = made_up_model()
    vectors = model.node_vectors(np.array([[1, 3], [2, 1]]))

    def ends(u, v):
        return paper_encoder(model.weights, model.texts, u, v)[:2]

    np.testing.assert_array_equal(vectors[:, :3], model.weights["structure"])
    np.testing.assert_allclose(vectors[1, 3:], (ends(1, 3)[0] + ends(2, 1)[1]) / 2, atol=1e-5)
    np.testing.assert_allclose(vectors[4, 3:], np.mean(ends(4, 4), axis=0), atol=1e-5)


def test_adam_follows_its_formula_on_the_touched_rows_alone():
    slopes = np.random.default_rng(0).standard_normal((5, 1, 9), np.float32)
    weights, moments = np.zeros((3, 9), np.float32), np.zeros((3, 2, 9), np.float32)
    expected = mean = square = 0
    for step, slope in enumerate(slopes, start=1):
        adam_step(weights, moments, Gradient(np.array([1], np.int32), slope), 0.1, step)
        mean, square = 0.9 * mean + 0.1 * slope[0], 0.999 * square + 0.001 * slope[0] ** 2
        expected -= 0.1 * mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.999**step))
    np.testing.assert_allclose(weights, [np.zeros(9), expected, np.zeros(9)], atol=1e-5)


@given(st.lists(st.text("ab c", max_size=12), min_size=1), st.integers(1, 4))
def test_texts_are_cut_and_never_empty(texts, longest):
    encoded = encode(tokenize(texts), ["a", "b"], longest)
    expected = [[{"a": 1, "b": 2}.get(word, 0) for word in text.split()[:longest]] or [0] for text in texts]
    assert [part.tolist() for part in np.split(encoded.tokens, encoded.starts[1:-1])] == expected


@pytest.fixture(scope="module")
def papers():
    return synthetic_citations(papers=200, words=12)


@pytest.fixture(scope="module")
def trained(papers):
    return embed(cane.METHOD, papers, SMALL)


def trainer_for(graph, **config):
    config = {"negatives": 1, "rate": 0.01, "batch": 10**6, "epochs": None, "seed": 0} | config
    return training.Trainer(
        made_up_model(lengths=[2] * graph.n_nodes), graph, training.TrainingConfig(TERMS, **config)
    )


def test_noise_follows_out_degree_and_edges_carry_their_weights():
    matrix = np.zeros((5, 5))
    matrix[0, 1], matrix[2, 1], matrix[3, 1] = 1, 1, 16
    trainer, seen = trainer_for(Graph.from_matrix(matrix, directed=True), negatives=5000, epochs=1), []
    trainer.step = lambda *batch: seen.extend(batch)
    trainer.train(None)
    groups, shares = seen
    np.testing.assert_allclose(np.bincount(groups[:, 2:].ravel()) / 15_000, [0.1, 0, 0.1, 0.8], atol=0.01)
    np.testing.assert_allclose(shares[:, 0], matrix[groups[:, 0], groups[:, 1]] / 6, rtol=1e-6)
    np.testing.assert_array_equal(shares[:, 2:].sum(axis=1) < 0, True)
    np.testing.assert_array_equal(shares[:, 1:] == 0, groups[:, 2:] == groups[:, :1])


def test_training_stops_after_the_peak_and_then_every_edge_has_had_equal_turns(papers):
    mutual = papers.graph.with_matrix(papers.graph.adjacency, directed=True)
    trainer, aucs, epochs = trainer_for(mutual), iter([0.6, 0.8, 0.7, 0.8, 0.9]), []
    trainer.validate = lambda held: next(aucs)
    epoch = trainer.epoch
    trainer.epoch = lambda edge_rows, *rest: (epochs.append(edge_rows), epoch(edge_rows, *rest))
    trainer.train(None)
    assert len(epochs) == 5
    assert trainer.state["steps"] == 3  # the two epochs after the peak are undone
    assert set(np.bincount(np.concatenate([*epochs[:2], epochs[-1]]))) == {3}
    kept = {tuple(edge) for edge in trainer.edges[epochs[0]]}
    assert len(kept) < len(trainer.edges)
    assert kept == {edge[::-1] for edge in kept}


@pytest.mark.parametrize("attention", [True, False])
def test_the_same_bytes_on_one_and_two_threads(papers, attention, monkeypatch):
    monkeypatch.setattr(encoders, "WORDS_PER_TASK", 64)
    results = []
    for threads in (1, 2):
        with use_threads(threads):
            results.append(embed(cane.METHOD, papers, cane.Params(dim=16, attention=attention, epochs=2)))
    assert results[0].vectors.tobytes() == results[1].vectors.tobytes()


@pytest.mark.parametrize("epochs", [None, 4])
def test_a_killed_run_resumes_to_the_same_bytes(papers, epochs, tmp_path, monkeypatch):
    params = SMALL.model_copy(update={"epochs": epochs})
    inputs = Inputs(papers, 0, {"tokens": tokenize(papers.text)}, tmp_path / "checkpoint")
    whole = cane.fit(replace(inputs, checkpoint=None), params)
    epoch, numbers = training.Trainer.epoch, []

    def interrupted(self, edge_rows, number, progress):
        numbers.append(number)
        if len(numbers) == 3:
            raise KeyboardInterrupt
        epoch(self, edge_rows, number, progress)

    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(training.Trainer, "epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cane.fit(inputs, params)
    assert cane.fit(inputs, params).vectors.tobytes() == whole.vectors.tobytes()
    assert numbers[:4] == [0, 1, 2, 2]


def test_a_saved_embedding_scores_pairs_in_each_others_context(papers, trained, tmp_path):
    trained.save(tmp_path / "cane.npz")
    loaded, pairs = Embedding.load(tmp_path / "cane.npz"), np.array([[3, 150], [150, 3], [7, 7]])
    texts, structure = cane._model(loaded, papers.text).texts, trained.vectors[:, :8]
    expected = [
        np.dot(*paper_encoder(trained.state, texts, u, v)[:2]) + structure[u] @ structure[v] for u, v in pairs
    ]
    np.testing.assert_allclose(cane.score_pairs(loaded, papers, pairs), expected, atol=1e-4)


def test_a_words_weight_is_that_of_the_windows_over_it(papers, trained):
    readings = cane.explain_link(trained, papers, "3", "150")
    attention = paper_encoder(trained.state, cane._model(trained, papers.text).texts, 3, 150)[2]
    for node, reading, windows in zip((3, 150), readings, attention, strict=True):
        covered = windows + np.append(0, windows[:-1])
        assert reading.words == papers.text[node].split()
        np.testing.assert_allclose(reading.weights, covered / covered.sum(), atol=1e-6)
    silent = replace(papers, text=["", *papers.text[1:]])
    assert [len(part) for part in cane.explain_link(trained, silent, "0", "1")[0]] == [0, 0]


def test_explaining_needs_attention_text_and_known_nodes(papers, trained):
    plain = embed(cane.METHOD, papers, cane.Params(dim=4, attention=False, epochs=1))
    for embedding, data, node, message in [
        (trained, papers, "1500", "no node '1500'"),
        (trained, Dataset(papers.graph), "1", "needs node text"),
        (plain, papers, "1", "Only attention"),
        (Embedding(trained.ids, trained.vectors), papers, "1", "no CANE model"),
    ]:
        with pytest.raises(InputError, match=message):
            cane.explain_link(embedding, data, "0", node)


def test_new_nodes_are_read_by_the_trained_encoder(papers, trained):
    """The new nodes come first: one cites two papers, and one has no edge and an unknown word."""
    matrix = np.pad(papers.graph.adjacency.toarray(), (2, 0))
    matrix[0, [5, 9]] = 1
    text = [papers.text[0], papers.text[1] + " unheard", *papers.text]
    grown = Dataset(Graph.from_matrix(matrix, ["new", "alone", *trained.ids]), text=text)
    vectors = cane.extend(trained, Inputs(grown), SMALL).vectors
    texts = cane._model(trained, text).texts
    read = np.mean([paper_encoder(trained.state, texts, 0, v)[0] for v in (5, 9)], axis=0)
    np.testing.assert_array_equal(vectors[2:], trained.vectors)
    np.testing.assert_allclose(vectors[0], [*trained.vectors[[3, 7], :8].mean(axis=0), *read], atol=1e-5)
    assert not vectors[1, :8].any()
    assert vectors[1, 8:].all()
