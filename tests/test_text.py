import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs
from nrlflow.text.tfidf import tfidf
from nrlflow.text.tokens import STAGE, TokenParams, pack_words, split_words, tokenize, unpack_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Markov-chain, (MCMC) 2nd!", ["markov", "chain", "mcmc", "2nd"]),
        ("Cafe\u0301 CAFÉ Straße \ufb01n", ["café", "café", "strasse", "fin"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("机器 学习 。 中华人民共和国", ["机器", "学习", "中华人民共和国"]),
        ("我们研究网络表示学习的方法\uff0cok", [*"我们研究网络表示学习的方法", "ok"]),
        ("深度学习入门 第二版", [*"深度学习入门第二版"]),
        ("猫と犬、Python入門", [*"猫と犬", "python", *"入門"]),
        ("ภาษาไทย", ["ภาษ", "าษา", "ษาไ", "าไท", "ไทย"]),
        ("ภาษา ไทย", ["ภาษา", "ไทย"]),
        (" \t…", []),
    ],
)
def test_words(text, words):
    assert split_words([text]) == [words]


@given(st.lists(st.text()))
def test_a_corpus_gives_back_its_texts(texts):
    corpus = tokenize(texts)
    words = unpack_words(pack_words(corpus.words))
    spans = zip(corpus.starts, corpus.starts[1:], strict=False)
    assert [[words[t] for t in corpus.tokens[a:b]] for a, b in spans] == split_words(texts)


def test_tfidf_equals_scikit_learn():
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = ["b a a c", "", "c d", "a c c c e"]
    expected = TfidfVectorizer(analyzer=str.split).fit_transform(texts)
    np.testing.assert_allclose(tfidf(texts).toarray(), expected.toarray(), rtol=1e-6)
    assert tfidf(["", "?"]).shape == (2, 0)


def test_the_stage_keeps_empty_texts_and_refuses_a_corpus_of_them(tmp_path):
    graph = Graph.from_matrix(np.ones((3, 3)))
    STAGE.write(Inputs(Dataset(graph, text=["b a b", "", "ü"])), TokenParams(), tmp_path / "tokens")
    corpus = STAGE.read(tmp_path / "tokens")
    assert corpus.words == ["a", "b", "ü"]
    assert corpus.counts().toarray().tolist() == [[1, 2, 0], [0, 0, 0], [0, 0, 1]]
    with pytest.raises(InputError, match="holds a word"):
        STAGE.write(Inputs(Dataset(graph, text=["", "-", ""])), TokenParams(), tmp_path / "none")
