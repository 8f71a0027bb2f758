"""NEU on vectors that come as a data set's features, so that none of our training is involved."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from nrlflow.analyses._drawing import draw_means
from nrlflow.analyses._paired import difference
from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding
from nrlflow.enhancement import neu
from nrlflow.errors import InputError
from nrlflow.evaluate import classification
from nrlflow.recipe import Inputs
from nrlflow.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Options(Settings):
    rounds: int = Field(3, ge=1)
    protocol: classification.Protocol = classification.Protocol(train_ratios=(0.1,))


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    import pandas as pd

    data, rows = inputs.data, []
    if data.features is None:
        raise InputError("enhanced_features needs a data set with node features.")
    given = Embedding(data.graph.ids, data.features.toarray())
    for rounds in range(options.rounds + 1):
        enhanced = neu.enhance(given, data.graph, neu.Params(rounds=rounds))
        scores = classification.score_vectors(data, enhanced, options.protocol, inputs.seed)
        rows += [
            ("NEU", rounds, score.split, score.value, score.blocks)
            for score in scores
            if score.metric == "micro_f1"
        ]
    return pd.DataFrame(rows, columns=["method", "rounds", "split", "micro_f1", "blocks"])


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(5, 3.2)
    axes = figure.subplots()
    draw_means(axes, table, "rounds", "micro_f1")
    axes.set(xlabel="rounds of NEU", ylabel="Micro-F1", xticks=range(options.rounds + 1))


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    first, last = (table[table["rounds"] == rounds] for rounds in (0, options.rounds))
    before, after = first["micro_f1"], last["micro_f1"]
    gains, words = difference(last, first, "micro_f1")
    evidence = (
        f"{options.rounds} rounds take Micro-F1 from {before.mean():.3f} to {after.mean():.3f}: {words}."
    )
    return {"gains": Finding(gains, evidence)}


ANALYSIS = Analysis(options=Options, measure=measure, draw=draw, judge=judge)
