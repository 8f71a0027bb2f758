"""Which words of one text CANE attends to, when it is read against two different neighbours."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings
from nrlflow.text.tfidf import weigh
from nrlflow.text.tokens import tokenize
from nrlflow.train.methods.cane import explain_link

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LONG_TEXT = 80
NEAREST = 5
LETTERS_A_LINE = 62
FONT_SIZE = 8.0
LETTER_INCHES, LINE_INCHES = 0.61 * FONT_SIZE / 72, 0.19


class Options(Settings):
    """`nodes` is a node and two of its neighbours; without it, `example` picks them."""

    nodes: tuple[str, str, str] | None = None


def example(data: Dataset) -> list[str]:
    """The best-linked node and, of its five neighbours nearest in wording, the two least alike.

    Texts short enough to read come first. The choice never looks at the attention.
    """
    corpus, links = tokenize(data.text or []), data.graph.simple().adjacency
    lengths = np.diff(corpus.starts)
    for usable in ((lengths > 0) & (lengths <= LONG_TEXT), lengths > 0):
        degrees = (links @ usable) * usable
        if degrees.max() >= 2:
            break
    else:
        raise InputError("attention_words needs a node with text and two neighbours with text.")
    centre, words = int(degrees.argmax()), weigh(corpus.counts())
    others = np.flatnonzero(links[[centre]].toarray()[0] * usable)
    likeness = (words[others] @ words[[centre]].T).toarray()[:, 0]
    others = others[np.argsort(-likeness, kind="stable")[:NEAREST]]
    between = (words[others] @ words[others].T).toarray() + np.eye(len(others))
    return data.graph.ids[[centre, *others[list(divmod(between.argmin(), len(others)))]]].tolist()


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    if len(embeddings) != 1 or inputs.data.text is None:
        raise InputError("The analysis attention_words needs node text and one method, a cane.")
    (embedding,) = embeddings.values()
    centre, *neighbours = options.nodes or example(inputs.data)
    parts = []
    for other in neighbours:
        readings = explain_link(embedding, inputs.data, centre, other)
        for node, against, (words, weights) in zip((centre, other), (other, centre), readings, strict=True):
            parts.append(pd.DataFrame({"node": node, "against": against, "word": words, "weight": weights}))
    return pd.concat(parts)


def _write(axes: "Axes", words: list[str], shades: np.ndarray) -> int:
    """Set the words in lines on their colours, and return the number of lines."""
    from matplotlib.patches import Rectangle

    column = line = 0
    for word, shade in zip(words, shades, strict=True):
        if column and column + len(word) > LETTERS_A_LINE:
            column, line = 0, line + 1
        axes.add_patch(Rectangle((column - 0.4, line + 0.05), len(word) + 0.8, 0.9, color=shade, linewidth=0))
        middle = column + len(word) / 2
        axes.text(middle, line + 0.7, word, ha="center", family="monospace", size=FONT_SIZE)
        column += len(word) + 1
    return line + 1


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    texts = table.groupby(["node", "against"], sort=False)
    table = table.assign(lift=table["weight"] * texts["weight"].transform("size"))
    heat = LinearSegmentedColormap.from_list("heat", ["white", "#ffe9a8", "#f0603c"])
    colours = ScalarMappable(Normalize(table["lift"].min(), table["lift"].max()), heat)
    grid, lines = figure.subplots(2, 2).T.ravel(), 1
    for axes, ((node, against), text) in zip(
        grid, table.groupby(["node", "against"], sort=False), strict=False
    ):
        lines = max(lines, _write(axes, text["word"].tolist(), colours.to_rgba(text["lift"].to_numpy())))
        axes.set_title(f"Node {node}, read against node {against}", loc="left", parse_math=False)
    for axes in grid:
        axes.set(xlim=(-0.5, LETTERS_A_LINE + 0.5), ylim=(lines, 0))
        axes.set_axis_off()
    figure.set_size_inches(2 * LETTERS_A_LINE * LETTER_INCHES + 1.5, 2 * (lines * LINE_INCHES + 0.4))
    figure.colorbar(colours, ax=list(grid), label="attention, as a multiple of an even share", shrink=0.8)


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    """`follows_neighbour`: the words that the node shares with one neighbour alone get more of its
    attention when it is read against that neighbour than against the other."""
    centre = table["node"].iloc[0]
    own = dict(list(table[table["node"] == centre].groupby("against", sort=False)))
    words = {node: set(table.loc[table["node"] == node, "word"]) for node in own}
    holds, sentences = True, []
    for one, other in zip(own, reversed(own), strict=True):
        alone = words[one] - words[other]
        here, there = (own[node].loc[own[node]["word"].isin(alone), "weight"].sum() for node in (one, other))
        holds &= bool(here > there)
        sentences.append(
            f"The words that node {centre} shares with {one} alone get {here:.1%} of its attention against "
            f"{one}, and {there:.1%} against {other}."
        )
    return {"follows_neighbour": Finding(holds, " ".join(sentences))}


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
