"""The Python interface at its defaults, on a small and a large graph, from a DataFrame to the answers."""

import numpy as np
import pandas as pd

import nrlflow
from harness import THREADS, load_dataset, timed

NEW_SHARE = 0.02  # of the nodes, which only `update` is given


def measure(name: str, shown: bool = True) -> None:
    data = load_dataset(name)
    ids, (rows, columns) = data.graph.ids, data.labels.members.nonzero()
    ends = data.graph.edges()[0]
    edges = pd.DataFrame(ids[ends], columns=["source", "target"])
    old = (np.random.default_rng(0).random(len(ids)) > NEW_SHARE)[ends].all(axis=1)
    known = np.isin(rows, ends[old]) & (rows % 2 == 0)
    labels = pd.DataFrame({"id": ids[rows[known]], "label": data.labels.names[columns[known]]})

    seconds = {"read_graph": timed(lambda: nrlflow.read_graph(edges))[0]}
    seconds["fit"], model = timed(lambda: nrlflow.fit(edges[old], labels=labels, threads=THREADS))
    seconds["predict"] = timed(model.predict)[0]
    seconds["first recommend"] = timed(lambda: model.recommend(labels["id"][0]))[0]
    seconds["another"] = timed(lambda: model.recommend(labels["id"].iloc[-1]))[0]
    seconds["all nodes"] = timed(model.recommend)[0]
    seconds["update"], grown = timed(lambda: model.update(edges))
    seconds["predict after it"] = timed(grown.predict)[0]
    if shown:
        times = ", ".join(f"{step} {value:.2f}" for step, value in seconds.items())
        print(f"{name}, {len(ids):,} nodes, in seconds: {times}", flush=True)


def calls() -> None:
    measure("karate", shown=False)  # so that importing and compiling are not timed
    for name in ("wiki", "deezer_hu"):
        measure(name)


CASES = {"calls": calls}
