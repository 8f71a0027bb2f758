"""The ways in which the map can colour its nodes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.lookup import rows_of

COLOURS = [
    "#2b7bba", "#e8762c", "#2a9d76", "#c8558f", "#e0b020", "#7a5cc2", "#56b4e9",
    "#9a6a3a", "#c93a3a", "#8cb83a", "#17406b", "#f2a5a0", "#1b6b4a", "#b9a2e8",
    "#7a2450", "#5fd0c0", "#6b6b1f", "#f7c58a", "#4a4f57", "#e06be0",
]  # fmt: skip
LOW_TO_HIGH = ["#e3c530", "#6cc25f", "#21a087", "#2c728e", "#424086", "#440154"]
MAX_WITH_RINGS = 10_000  # on a fuller map, dots are too small to be drawn as rings
OTHER_COLOUR, NONE_COLOUR = "#a3a9b1", "#d5d9de"


def colourings(
    data: Dataset, answers: Mapping[str, pd.DataFrame], rows: np.ndarray
) -> Iterator[dict[str, Any]]:
    """The most telling comes first. Each has `groups` with a name and a colour, a group's number for each of
    `rows` in `codes`, and in `hollow` the places of the nodes whose colour is only predicted."""
    graph, ids = data.graph, data.graph.ids[rows]

    def column(answer: str, name: str) -> pd.Series:
        """A node's first row counts, which has its likeliest label."""
        table = answers[answer].drop_duplicates("node")
        return table.set_index("node")[name].reindex(ids).reset_index(drop=True)

    if data.labels is not None:
        numbers = data.labels.kind == "numbers"
        noun, answer, grouped = ("value", "values", _by_range) if numbers else ("label", "labels", _by_name)
        known = pd.Series((data.labels.values() if numbers else _commonest_labels(data))[rows])
        if len(answers.get(answer, ())):
            predicted = column(answer, noun)
            both = grouped(known.where(known.notna(), predicted))
            yield _colouring(
                f"Known or predicted {noun}",
                *both,
                hollow=known.isna() & predicted.notna() & (len(rows) <= MAX_WITH_RINGS),
            )
            yield _colouring(f"Known {noun}", both[0], both[1].where(known.notna()))
            yield _colouring(f"Predicted {noun}", both[0], both[1].where(known.isna()), none="not predicted")
        else:
            yield _colouring(f"Known {noun}", *grouped(known))
    if "priorities" in answers:
        yield _colouring("Priority score", *_by_range(column("priorities", "score")), none="not ranked")
    if len(answers.get("communities", ())):
        leaders = answers["communities"].drop_duplicates("community").head(len(COLOURS))
        names = shown_names(data, leaders["node"])
        groups = [(f"{code + 1}: {name}", COLOURS[code]) for code, name in enumerate(names)]
        codes = (column("communities", "community") - 1).clip(upper=len(groups))
        yield _colouring("Community", [*groups, ("smaller communities", OTHER_COLOUR)], codes)
    if graph.sides is not None:
        sides = zip(data.end_headings or ("source", "target"), COLOURS, strict=False)
        yield _colouring("Side", list(sides), pd.Series(graph.sides[rows].astype(int)))
    if data.node_types is not None:
        yield _colouring("Type", *_by_name(pd.Series([data.node_types[row] or None for row in rows])))
    yield _colouring("Number of links", *_by_range(pd.Series(graph.undirected().degrees()[rows])))


def shown_names(data: Dataset, ids: Iterable[str]) -> list[str]:
    """Each node's name, or its id if it has none."""
    rows = rows_of(data.graph, list(ids))
    return [(data.names and data.names[row]) or str(data.graph.ids[row]) for row in rows]


def _commonest_labels(data: Dataset) -> np.ndarray:
    """Of each node's labels, the one that most nodes have."""
    assert data.labels is not None
    nodes, labels = data.labels.members.nonzero()
    order = np.lexsort((labels, -np.bincount(labels)[labels], nodes))
    labelled, first = np.unique(nodes[order], return_index=True)
    names = np.full(data.graph.n_nodes, None, object)
    names[labelled] = data.labels.names[labels[order][first]]
    return names


def _by_name(values: pd.Series) -> tuple[list[tuple[str, str]], pd.Series]:
    names = list(
        values.value_counts(sort=False).sort_values(ascending=False, kind="stable").index[: len(COLOURS)]
    )
    codes = values.map({name: code for code, name in enumerate(names)}).astype(float).fillna(len(names))
    groups = [*zip(map(str, names), COLOURS, strict=False), ("others", OTHER_COLOUR)]
    return groups, codes.where(values.notna())


def _by_range(values: pd.Series) -> tuple[list[tuple[str, str]], pd.Series]:
    """Ranges that hold about equally many nodes."""
    values = values.astype(float)
    codes = np.floor(values.rank(method="min").sub(1) / max(values.count(), 1) * len(LOW_TO_HIGH))
    ranges = values.groupby(codes).agg(["min", "max"]).reindex(range(len(LOW_TO_HIGH)))
    names = [" to ".join(dict.fromkeys(map(number, ends))) for ends in ranges.to_numpy()]
    return list(zip(names, LOW_TO_HIGH, strict=True)), codes


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _colouring(
    title: str, groups: list[tuple[str, str]], codes: pd.Series, hollow: Any = (), none: str = "none"
) -> dict[str, Any]:
    """Missing codes get a group of their own, and empty groups are dropped."""
    groups = [*groups, (none, NONE_COLOUR)]
    present, renumbered = np.unique(codes.fillna(len(groups) - 1).to_numpy(int), return_inverse=True)
    return {
        "title": title,
        "groups": [{"name": groups[code][0], "colour": groups[code][1]} for code in present],
        "codes": renumbered.tolist(),
        "hollow": np.flatnonzero(hollow).tolist(),
    }
