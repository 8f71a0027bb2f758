"""Predictions for a user's graph, each by the method that won its task, and vectors as text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nrlflow.analyses.embedding_map import shown_labels
from nrlflow.answers.communities import communities
from nrlflow.answers.export import MAX_TEXT_NUMBERS, write_table, write_tsv, write_word2vec
from nrlflow.answers.untrained import marked
from nrlflow.embedding import Embedding
from nrlflow.fingerprint import digest
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.lookup import rows_of
from nrlflow.models import tables
from nrlflow.report.explorer import MAX_BYTES, explored_rows, explorer
from nrlflow.report.leaders import Ranking, rankings
from nrlflow.report.node_map import NodeMap, place
from nrlflow.report.output_folder import refilled
from nrlflow.report.previews import community_preview, preview
from nrlflow.report.results import Results
from nrlflow.report.winners import scored_row, whole_model
from nrlflow.report.wording import counted, file_name

SUMMARY = ".summary.json"  # what the figures and the page show of the answers
MAX_COMMUNITY_ARCS = 20_000_000
MAP_LABELS = 8  # in map.csv; rarer labels count as one


def write(results: Results, folder: Path) -> None:
    with refilled(folder / "answers") as scratch:
        for dataset in results.answered():
            (scratch / dataset).mkdir()
            _answer(results, dataset, scratch / dataset)


def stored_summary(results: Results, dataset: str, folder: Path) -> dict[str, Any]:
    """The summary in a study's folder; empty if the answers are missing or are another run's."""
    path = folder / "answers" / dataset / SUMMARY
    summary = json.loads(path.read_text()) if dataset in results.answered() and path.exists() else {}
    return summary if summary.get("run") == _run(results, dataset) else {}


def _run(results: Results, dataset: str) -> str:
    rows: list[Any] = [*results.manifest.scores, *results.manifest.embeddings]
    jobs = [row.job.path for row in rows if row.job and row.dataset == dataset]
    return digest([Path(path).name for path in (*jobs, *results.datasets[dataset].parts.values())])


def _answer(results: Results, dataset: str, folder: Path) -> None:
    data, ranked, trained = results.data(dataset), rankings(results, dataset), results.trained(dataset)
    best = next(filter(None, (ranking.best_of(trained) for ranking in ranked)), next(iter(trained), None))
    found: dict[str, pd.DataFrame] = {}
    for ranking in reversed({ranking.task: ranking for ranking in reversed(ranked)}.values()):
        for name, table in _predictions(results, dataset, data, ranking):
            table["at_chance"] = ranking.advice.verdict == "at_chance"
            table.attrs |= {"method": ranking.winner, "task": ranking.name}
            found[name] = table
    summary: dict[str, Any] = {
        "run": _run(results, dataset),
        "vectors": best,
        "explorer": None,
        "communities": None,
    }
    if results.tasks:
        embedding = Embedding.load(trained[best]) if best else None
        if embedding:
            found["neighbours"] = marked(data.graph, tables.neighbours(data, embedding, None, 10))
            found["neighbours"].attrs["method"] = best
        if data.size.arcs <= MAX_COMMUNITY_ARCS:
            found["communities"] = communities(data)
            summary["communities"] = community_preview(data, found["communities"])
        mapped = embedding if results.is_mapped(dataset) else None
        summary["explorer"] = _explore(results, data, found, mapped, folder)
    for name, table in found.items():
        write_table(table.round(5) if name not in ("values", "priorities") else table, folder / f"{name}.csv")
    summary["tables"] = [
        preview(name, found[name]) for name in found if name not in ("probabilities", "communities")
    ]
    (folder / SUMMARY).write_text(json.dumps(summary))
    nodes = {"degree": data.graph.undirected().degrees(), "untrained": isolated(data.graph)}
    write_table(tables.named(data, node=range(data.graph.n_nodes), **nodes), folder / "nodes.csv")
    for label in (label for label in trained if label == best or not ranked):
        embedding, wanted = Embedding.load(trained[label]), results.study.text_vectors
        if embedding.vectors.size <= MAX_TEXT_NUMBERS if wanted is None else wanted:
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


def _explore(
    results: Results, data: Dataset, found: dict[str, pd.DataFrame], mapped: Embedding | None, folder: Path
) -> dict[str, Any]:
    rows, points, caption = explored_rows(data, results.study.seed), None, ""
    if mapped:
        linked = rows[~isolated(data.graph)[rows]]
        points = place(mapped.vectors, np.sort(linked if len(linked) else rows), results.study.seed)
        _write_map(data, points, folder / "map.csv")
        method = found["neighbours"].attrs["method"]
        caption = (
            f"{counted(len(points.rows), 'node')}, placed from the vectors of {method} {points.how}. "
            "Near points have similar vectors; long distances and the axes mean little."
        )
        if left_out := len(rows) - len(points.rows):
            caption += f" Left off for having no edge: {counted(left_out, 'node')}."
    return explorer(data, found, rows, points, MAX_BYTES / len(results.answered())) | {"caption": caption}


def _write_map(data: Dataset, points: NodeMap, path: Path) -> None:
    rows, (x, y) = points.rows, points.xy.T
    labels, degrees = shown_labels(data, MAP_LABELS), data.graph.undirected().degrees()
    write_table(tables.named(data, node=rows, x=x, y=y, label=labels[rows], degree=degrees[rows]), path)
