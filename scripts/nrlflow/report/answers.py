"""Predictions for a user's graph, each by the method that won its task, and vectors as text."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from nrlflow.answers.export import write_table, write_tsv, write_word2vec
from nrlflow.answers.labels import predicted_labels
from nrlflow.answers.ranked import nearest_neighbours, new_links
from nrlflow.embedding import Embedding
from nrlflow.evaluate import recommendation
from nrlflow.evaluate.chooser import Chooser
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset
from nrlflow.report.leaders import Ranking, rankings
from nrlflow.report.node_map import whole_map
from nrlflow.report.output_folder import refilled
from nrlflow.report.results import Results
from nrlflow.report.wording import file_name
from nrlflow.result_files import EMBEDDING, load_split
from nrlflow.train.registry import find_method

SUMMARY = "summary.json"
PREVIEW_ROWS = 5


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "answers") as scratch:
        for dataset in results.answered():
            (scratch / dataset).mkdir()
            _answer(results, dataset, scratch / dataset)


def _answer(results: Results, dataset: str, folder: Path) -> None:
    data, ranked, trained = results.data(dataset), rankings(results, dataset), results.trained(dataset)
    by_task = {ranking.task: ranking for ranking in reversed(ranked)}
    best = next(filter(None, map(Ranking.best_vectors, ranked)), next(iter(trained), None))
    tables: dict[str, tuple[str, pd.DataFrame]] = {}
    if "classification" in by_task:
        winner = by_task["classification"].winner
        tables["labels"] = (
            winner,
            predicted_labels(data, _subject(results, dataset, winner), results.study.seed),
        )
    if "recommendation" in by_task:
        winner = by_task["recommendation"].winner
        tables["new_links"] = winner, _new_links(results, dataset, data, winner)
    summary: dict[str, Any] = {"vectors": best, "map": None}
    if best in trained and results.tasks:
        embedding = Embedding.load(trained[best])
        tables["neighbours"] = best, nearest_neighbours(data.graph, embedding)
        if results.is_mapped(dataset):
            summary["map"] = _map(data, embedding, results.study.seed, folder / "map.csv")
    for name, (_, table) in tables.items():
        write_table(table.round(5), folder / f"{name}.csv")
    summary["tables"] = [_preview(name, method, table) for name, (method, table) in tables.items()]
    (folder / SUMMARY).write_text(json.dumps(summary))
    nodes = {
        "node": data.graph.ids,
        "degree": data.graph.undirected().degrees(),
        "untrained": isolated(data.graph),
    }
    write_table(pd.DataFrame(nodes), folder / "nodes.csv")
    for label in (label for label in trained if label == best or not ranked):
        embedding = Embedding.load(trained[label])
        write_tsv(embedding, folder / f"{file_name(label)}.tsv")
        write_word2vec(embedding, folder / f"{file_name(label)}.word2vec.txt")


def _subject(results: Results, dataset: str, label: str) -> Embedding | Chooser | str:
    """What was scored under this label, on the whole graph."""
    method = results.methods[label]
    if method.control:
        return method.name
    if chooses := find_method(method.name).chooses:
        [path] = (
            row.candidates
            for row in results.manifest.embeddings
            if (row.dataset, row.method) == (dataset, label)
        )
        chooser: Chooser = chooses.chooser(Embedding.load(Path(path, EMBEDDING)))
        return chooser
    return Embedding.load(results.trained(dataset)[label])


def _new_links(results: Results, dataset: str, data: Dataset, label: str) -> pd.DataFrame:
    """Links are ranked with the scorer that the task chose on its first split."""
    subject, seed = _subject(results, dataset, label), results.study.seed
    [row, *_] = (
        row
        for row in results.manifest.scores
        if (row.dataset, row.method, row.task) == (dataset, label, "recommendation")
    )
    protocol = recommendation.Protocol.model_validate(row.protocol)
    if isinstance(subject, str):
        return new_links(data, subject, k=protocol.k, seed=seed)
    split = load_split(row.splits[0], results.datasets[dataset].parts)
    on_split = Embedding.load(Path(row.embeddings[0], EMBEDDING))
    method = find_method(results.methods[label].name)
    if isinstance(subject, Chooser):
        assert method.chooses
        weights = method.chooses.chooser(on_split).ranking_weights(split.train, split.tuning, seed)
        return new_links(data, subject.ranker(data, weights), k=protocol.k)
    score_pairs = method.score_pairs
    scorer = recommendation.choose_scorer(split, on_split, protocol, seed, score_pairs)
    return new_links(data, subject, scorer, protocol.k, seed=seed, score_pairs=score_pairs)


def _map(data: Dataset, embedding: Embedding, seed: int, path: Path) -> dict[str, Any]:
    points = whole_map(data, embedding, seed).round(2)
    write_table(points, path)
    return points.to_dict("list")


def _preview(name: str, method: str, table: pd.DataFrame) -> dict[str, Any]:
    shown = table[~table["untrained"].astype(bool)].drop(columns="untrained").head(PREVIEW_ROWS)
    cells = [
        [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in shown.to_numpy(object)
    ]
    about = {"name": name, "method": method, "count": len(table), "note": table.attrs.get("note", "")}
    return {**about, "header": list(shown.columns), "rows": cells}
