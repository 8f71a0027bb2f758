import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from nrlflow.analyses import attention_words
from nrlflow.analyses.attention_words import Options
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.graph import Graph
from nrlflow.recipe import Inputs
from nrlflow.train.methods import cane
from nrlflow.train.run import embed

TEXT = ["markov chain neural net", "markov chain", "neural net", "markov net", "net " * 100]


def star():
    matrix = np.zeros((5, 5))
    matrix[0, 1:] = 1
    return Dataset(Graph.from_matrix(matrix), text=TEXT)


def test_the_example_is_the_hub_with_its_two_least_alike_short_neighbours():
    assert attention_words.example(star()) == ["0", "1", "2"]
    with pytest.raises(InputError, match="two neighbours"):
        attention_words.example(Dataset(Graph.from_matrix(np.eye(5)), text=TEXT))


def test_attention_follows_the_neighbour_and_all_four_texts_are_drawn():
    data = star()
    embedding = embed(cane.METHOD, data, cane.Params(dim=8, window=1, epochs=1))
    table = attention_words.measure(Inputs(data), {"CANE": embedding}, Options())
    assert attention_words.judge(table, Options())["follows_neighbour"].holds
    figure = Figure()
    attention_words.draw(figure, table, Options())
    drawn = [" ".join(text.get_text() for text in axes.texts) for axes in figure.axes[:4]]
    assert drawn == [TEXT[0], TEXT[0], TEXT[1], TEXT[2]]


def test_even_attention_does_not_follow_the_neighbour():
    rows = [
        ("u", "v", "a"),
        ("u", "v", "b"),
        ("v", "u", "a"),
        ("u", "w", "a"),
        ("u", "w", "b"),
        ("w", "u", "b"),
    ]
    table = pd.DataFrame(rows, columns=["node", "against", "word"]).assign(weight=0.5)
    assert not attention_words.judge(table, Options())["follows_neighbour"].holds
