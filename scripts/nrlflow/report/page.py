"""The study's report: one HTML page that needs no other file and no network."""

import base64
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import jinja2

from nrlflow.files import atomic
from nrlflow.graph.audit import headed_audit
from nrlflow.report import cards, explorer, glossary, record, wording
from nrlflow.report.answers import MAX_COMMUNITY_ARCS, stored_summary
from nrlflow.report.cells import ScoreTable
from nrlflow.report.claims import judge
from nrlflow.report.figures import pictures
from nrlflow.report.leaders import rankings
from nrlflow.report.output_folder import written_files
from nrlflow.report.paper import paper
from nrlflow.report.paper_table import paper_tables
from nrlflow.report.results import JOB_LIST, Results, chosen_parts
from nrlflow.report.score_sheets import score_sheets
from nrlflow.report.tables import score_tables

FOLDERS = ("answers", "embeddings", "tables", "figures")
FILTERS: dict[str, Any] = {
    "counted": wording.counted,
    "file_name": wording.file_name,
    "in_words": record.in_words,
    "listed": wording.listed,
    "meaning": glossary.measure_meaning,
    "metric": wording.metric_name,
    "packed": explorer.packed,
    "percent": wording.percent,
    "plain": wording.plain,
    "png": lambda path: base64.b64encode(path.read_bytes()).decode(),
    "signed": "{:+.3f}".format,
    "unquote": unquote,
    "thousands": "{:,}".format,
    "url": quote,
}


def write(results: Results, folder: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS | {"about": results.methods.get}
    graphs = [_graph(results, dataset, folder) for dataset in results.compared()]
    files = _files(results, folder, answered=[graph["name"] for graph in graphs if graph["answers"]])
    images = [
        {**picture._asdict(), "path": folder / name}
        for picture in pictures(results, folder)
        if (name := f"figures/{picture.name}.png") in files
    ]
    environment.globals |= {"files": files, "images": images, "glossary": glossary}
    page = environment.get_template("report.html").render(
        results=results,
        study=results.study,
        graphs=graphs,
        paper=paper(results) if results.study.is_paper else None,
        verdict_names=wording.VERDICT_NAMES,
        claims=[judge(results, claim) for claim in results.study.claims],
        sheets=score_sheets(results, score_tables(results)),
        overview=score_sheets(results, _overview(results), by_mean_rank=True),
        scored=[results.methods[label] for label in results.splits["label"].unique()],
        file_groups=_grouped(files),
        protocols={row.entry: row.protocol for row in results.manifest.scores},
        settings=record.method_settings(results),
        limits={
            "hubs": explorer.HUBS,
            "list": explorer.LIST_LENGTHS[0],
            "community_arcs": MAX_COMMUNITY_ARCS,
        },
    )
    with atomic(folder / "report.html") as scratch:
        scratch.write_text(page, encoding="utf-8")


def _overview(results: Results) -> list[ScoreTable]:
    """A table of methods by data sets is shown if it has several of those, or published scores."""
    if results.study.best_published:
        return list(paper_tables(results))
    return (
        [] if results.study.is_paper else [table for table in paper_tables(results) if len(table.header) > 2]
    )


def _graph(results: Results, dataset: str, folder: Path) -> dict[str, Any]:
    data, ranked, origin = results.data(dataset), rankings(results, dataset), results.datasets[dataset].origin
    failed = {row.name: row.task for row in results.failed_scores if row.dataset == dataset}
    scored = [ranking.name for ranking in ranked]
    return {
        "name": dataset,
        "title": dataset if origin.own else origin.title,
        "audit": headed_audit(data),
        "notes": record.reading_notes(results, dataset, data) + record.input_notes(results, dataset, data),
        "chosen": {
            label: text for label, file in results.trained(dataset).items() if (text := chosen_parts(file))
        },
        "rankings": [(ranking, cards.card(results, ranking)) for ranking in ranked],
        "unscored": [cards.question(task, name) for name, task in failed.items() if name not in scored],
        "answers": stored_summary(results, dataset, folder),
    }


def _files(results: Results, folder: Path, answered: list[str]) -> list[str]:
    """The study's files, relative to the page. Only these are ever linked."""
    tops = [folder / "scores.csv", folder / ("reproduction.csv" if results.study.is_paper else "advice.csv")]
    paths = [
        *filter(Path.is_file, tops),
        *(path for name in FOLDERS for path in written_files(folder / name)),
    ]
    paths = [
        path for path in paths if path.parent.parent != folder / "answers" or path.parent.name in answered
    ]
    return [path.relative_to(folder).as_posix() for path in paths if path.name != JOB_LIST]


def _grouped(files: list[str]) -> dict[str, dict[str, list[str]]]:
    """By folder, and then by name without the ending, so that the formats of one table stand together."""
    groups: dict[str, dict[str, list[str]]] = {}
    for file in files:
        parent, _, name = file.rpartition("/")
        stem = name.removesuffix(".txt").rpartition(".")[0]
        groups.setdefault(parent, {}).setdefault(stem, []).append(file)
    return groups
