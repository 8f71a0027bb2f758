"""How much each orbit matters to a random forest that predicts the labels, beside SNS's table 1."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt

from nrlflow.analyses.analysis import Analysis, Finding
from nrlflow.embedding import Embedding, unit_rows
from nrlflow.errors import InputError
from nrlflow.graphlets import table as orbit_table
from nrlflow.graphlets.orbits import STAGE, OrbitParams
from nrlflow.published import published_cells
from nrlflow.recipe import Inputs, Need
from nrlflow.settings import Settings
from nrlflow.threads import parallel_map

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SAME_ORDER = 0.8  # the rank correlation from which two rankings count as alike


class Options(Settings):
    """Ten trees were scikit-learn's default when the paper, which names no settings, was written.

    `unit_rows` scales each node's counts to length 1. The small ones then differ by less than 10⁻⁷,
    which scikit-learn's trees take for no difference.
    """

    trees: PositiveInt = 10
    forests: int = Field(default=3, ge=2)
    unit_rows: bool = False


def measure(inputs: Inputs, embeddings: Mapping[str, Embedding], options: Options) -> "pd.DataFrame":
    """Impurity importance favours features with many values, so it is also measured on shuffled labels."""
    import pandas as pd
    from sklearn.ensemble import RandomForestClassifier

    labels = inputs.data.labels
    if labels is None:
        raise InputError("The analysis orbit_importance needs node labels: give labels=FILE.")
    rows = labels.labelled()
    counts, members = inputs.made["orbits"][rows], labels.members[rows].toarray()
    features = unit_rows(counts) if options.unit_rows else counts

    def importance(job: tuple[int, bool]) -> np.ndarray:
        forest, shuffled = job
        rng = np.random.default_rng([inputs.seed, forest])
        model = RandomForestClassifier(options.trees, random_state=rng.integers(2**31))
        found = model.fit(features, rng.permutation(members) if shuffled else members).feature_importances_
        return found / (found.max() or 1)

    real, chance = (
        np.array(parallel_map(importance, [(forest, shuffled) for forest in range(options.forests)]))
        for shuffled in (False, True)
    )
    return pd.DataFrame(
        {
            "method": [f"orbit_{orbit}" for orbit in range(counts.shape[1])],
            "metric": "relative_importance",
            "mean": real.mean(axis=0),
            "sd": real.std(axis=0, ddof=1),
            "n": options.forests,
            "with_shuffled_labels": chance.mean(axis=0),
            "distinct_counts": [len(np.unique(column)) for column in counts.T],
        }
    )


def _published(table: "pd.DataFrame") -> np.ndarray:
    cells = {
        cell["method"]: cell["value"] for cell in published_cells() if cell["task"] == "orbit_importance"
    }
    return table["method"].map(cells).to_numpy(dtype=float)


def draw(figure: "Figure", table: "pd.DataFrame", options: Options) -> None:
    figure.set_size_inches(9, 4.2)
    peripheral = np.isin(range(len(table)), orbit_table.peripheral_orbits())
    against = {
        "table 1 of the paper (BlogCatalog)": _published(table),
        "ours, with shuffled labels": table["with_shuffled_labels"],
    }
    for axes, (name, other) in zip(figure.subplots(1, 2, sharey=True), against.items(), strict=True):
        axes.axline((0, 0), slope=1, color="#999999", lw=0.8)
        for kind, rows in ("peripheral orbits", peripheral), ("other orbits", ~peripheral):
            axes.errorbar(
                other[rows], table["mean"][rows], table["sd"][rows], fmt="o", ms=4, lw=0.7, label=kind
            )
        axes.annotate("degree", (other[0], table["mean"][0]), xytext=(6, -3), textcoords="offset points")
        axes.set(
            xlabel=name, ylabel="our relative importance", title=f"rank correlation {_rho(table, other):.2f}"
        )
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _rho(table: "pd.DataFrame", other: "np.ndarray | pd.Series") -> float:
    from scipy.stats import spearmanr

    return float(spearmanr(table["mean"], other).statistic)


def judge(table: "pd.DataFrame", options: Options) -> dict[str, Finding]:
    ours, peripheral = table["mean"].to_numpy(), orbit_table.peripheral_orbits()
    graphlets = orbit_table.GRAPHLET_OF
    mixed = np.unique(graphlets[peripheral])
    tops = [np.argmax(np.where(graphlets == graphlet, ours, -1)) for graphlet in mixed]
    led, place = int(np.isin(tops, peripheral).sum()), int((ours < ours[0]).sum()) + 1
    printed, chance = _rho(table, _published(table)), _rho(table, table["with_shuffled_labels"])
    return {
        "same_order": Finding(
            printed >= SAME_ORDER,
            f"Spearman's ρ with table 1 is {printed:.2f} (the bar is {SAME_ORDER}), and the values differ by "
            f"{np.abs(ours - _published(table)).mean():.3f} on average.",
        ),
        "degree_least": Finding(
            place <= len(ours) / 10,
            f"The degree's importance is {ours[0]:.3f}, place {place} from the bottom of 73.",
        ),
        "peripheral_first": Finding(
            led == len(mixed),
            f"A peripheral orbit leads in {led} of the {len(mixed)} graphlets that have several orbits.",
        ),
        "from_labels": Finding(
            chance < SAME_ORDER,
            f"Shuffled labels give a ranking with ρ = {chance:.2f} to that from the true ones (alike from "
            f"{SAME_ORDER}). With the number of distinct values of each orbit, ρ = "
            f"{_rho(table, table['distinct_counts']):.2f}.",
        ),
    }


ANALYSIS = Analysis(
    options=Options,
    measure=measure,
    draw=draw,
    judge=judge,
    needs=lambda options: {"orbits": Need(STAGE, OrbitParams(size=5))},
)
