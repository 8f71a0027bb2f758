"""Predictions for a user's graph, each by the method that won its task, and vectors as text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from nrlflow.answers.export import write_table, write_tsv, write_word2vec
from nrlflow.answers.untrained import marked
from nrlflow.embedding import Embedding
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.lookup import rows_of
from nrlflow.models import tables
from nrlflow.report.leaders import Ranking, rankings
from nrlflow.report.node_map import whole_map
from nrlflow.report.output_folder import refilled
from nrlflow.report.results import Results
from nrlflow.report.winners import scored_row, whole_model
from nrlflow.report.wording import file_name

SUMMARY = "summary.json"
PREVIEW_ROWS = 5


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "answers") as scratch:
        for dataset in results.answered():
            (scratch / dataset).mkdir()
            _answer(results, dataset, scratch / dataset)


def _answer(results: Results, dataset: str, folder: Path) -> None:
    data, ranked, trained = results.data(dataset), rankings(results, dataset), results.trained(dataset)
    best = next(filter(None, (ranking.best_of(trained) for ranking in ranked)), next(iter(trained), None))
    found: dict[str, tuple[str, pd.DataFrame]] = {}
    for ranking in {ranking.task: ranking for ranking in reversed(ranked)}.values():
        for name, table in _predictions(results, dataset, data, ranking):
            table["at_chance"] = ranking.advice.verdict == "at_chance"
            found[name] = ranking.winner, table
    summary: dict[str, Any] = {"vectors": best, "map": None}
    if best in trained and results.tasks:
        embedding = Embedding.load(trained[best])
        found["neighbours"] = best, marked(data.graph, tables.neighbours(data, embedding, None, 10))
        if results.is_mapped(dataset):
            summary["map"] = _map(data, embedding, results.study.seed, folder / "map.csv")
    for name, (_, table) in found.items():
        write_table(table.round(5) if name not in ("values", "priorities") else table, folder / f"{name}.csv")
    summary["tables"] = [_preview(name, *each) for name, each in found.items() if name != "probabilities"]
    (folder / SUMMARY).write_text(json.dumps(summary))
    nodes = {"degree": data.graph.undirected().degrees(), "untrained": isolated(data.graph)}
    write_table(tables.named(data, node=range(data.graph.n_nodes), **nodes), folder / "nodes.csv")
    for label in (label for label in trained if label == best or not ranked):
        embedding = Embedding.load(trained[label])
        write_tsv(embedding, folder / f"{file_name(label)}.tsv")
        write_word2vec(embedding, folder / f"{file_name(label)}.word2vec.txt")


def _predictions(
    results: Results, dataset: str, data: Dataset, ranking: Ranking
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The tables that answer one task, by the names of their files."""
    if ranking.task == "link_prediction":  # its question needs pairs, which only Python's score_pairs gets
        return
    row = scored_row(results, dataset, ranking.winner, ranking.name)
    model, graph = whole_model(results, data, row), data.graph
    if ranking.task == "classification":
        yield "labels", _reason_last(marked(graph, model.predict(reasons=True)))
        chances = model.probabilities()
        nodes = tables.named(data, node=rows_of(graph, chances.index))
        yield "probabilities", nodes.join(chances.add_prefix("p(").add_suffix(")").reset_index(drop=True))
    elif ranking.task == "regression":
        yield "values", marked(graph, model.predict())
    elif ranking.task == "prioritisation":
        yield "priorities", marked(graph, model.prioritise())
    else:
        yield "new_links", _reason_last(marked(graph, model.recommend(k=row.protocol["k"], reasons=True)))


def _reason_last(table: pd.DataFrame) -> pd.DataFrame:
    table["reason"] = table.pop("reason")
    return table


def _map(data: Dataset, embedding: Embedding, seed: int, path: Path) -> dict[str, Any]:
    points = whole_map(data, embedding, seed).round(2)
    write_table(points, path)
    return points.to_dict("list")


def _preview(name: str, method: str, table: pd.DataFrame) -> dict[str, Any]:
    shown = table[~table["untrained"].astype(bool)].head(PREVIEW_ROWS)
    shown = shown.drop(columns=["untrained", "at_chance"], errors="ignore")
    cells = [
        [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in shown.to_numpy(object)
    ]
    about = {"name": name, "method": method, "count": len(table), "note": table.attrs.get("note", "")}
    return {**about, "header": list(shown.columns), "rows": cells}
