"""The study's report: one HTML page that needs no other file and no network."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2

from nrlflow.analyses.embedding_map import OTHER
from nrlflow.files import atomic
from nrlflow.graph.audit import headed_audit
from nrlflow.graph.direction import direction_note
from nrlflow.report.answers import SUMMARY
from nrlflow.report.claims import judge
from nrlflow.report.figures import pictures
from nrlflow.report.leaders import advice, rankings
from nrlflow.report.plots import COLOURS
from nrlflow.report.reproduction import VERDICTS, reproduction
from nrlflow.report.results import Results, chosen_parts
from nrlflow.report.tables import NOTE, score_tables
from nrlflow.report.wording import metric_name, percent, plain


def write(results: Results, folder: Path) -> None:
    templates = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(loader=templates, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"metric": metric_name, "percent": percent, "plain": plain, "advice": advice}
    images = [
        {**picture._asdict(), "png": _encoded(folder / "figures" / f"{picture.name}.png")}
        for picture in pictures(results)
    ]
    page = environment.get_template("report.html").render(
        results=results,
        study=results.study,
        verdicts=_verdicts(results) if results.study.is_paper else None,
        claims=[judge(results, claim) for claim in results.study.claims],
        overviews=[_overview(results, dataset, folder / "answers") for dataset in results.compared()],
        map_constants={"COLOURS": COLOURS, "OTHER": OTHER},
        images=images,
        tables=list(score_tables(results)),
        table_note=NOTE,
        protocols={row.entry: row.protocol for row in results.manifest.scores},
    )
    with atomic(folder / "report.html") as scratch:
        scratch.write_text(page, encoding="utf-8")


def _encoded(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


def _overview(results: Results, dataset: str, answers: Path) -> dict[str, Any]:
    data = results.data(dataset)
    graph, summary = data.graph, answers / dataset / SUMMARY
    kind = ["directed" if graph.directed else "undirected", "weighted" if graph.weighted else "unweighted"]
    return {
        "name": dataset,
        "audit": headed_audit(data),
        "kind": ", ".join([*kind, *["bipartite"] * (graph.sides is not None)]),
        "notes": data.notes
        | ({"Methods and direction": note} if (note := direction_note(data.graph)) else {}),
        "methods": list(results.trained(dataset)),
        "offers": {
            "weights": graph.weighted,
            "direction": graph.directed,
            "features": data.features is not None,
            "text": data.text is not None,
        },
        "chosen": {
            label: text for label, file in results.trained(dataset).items() if (text := chosen_parts(file))
        },
        "rankings": rankings(results, dataset),
        "answers": json.loads(summary.read_text()) if dataset in results.answered() else None,
    }


def _verdicts(results: Results) -> dict[str, Any]:
    cells = reproduction(results)
    cells["gap"] = cells["ours"] - cells["published"]
    explained = cells[
        (cells["verdict"] == "below") | (cells["reason"] != "") | (cells["verdict"] == "not_run")
    ]
    return {
        "total": cells["verdict"].value_counts().reindex(VERDICTS, fill_value=0).to_dict(),
        "by_table": [
            (place, rows["verdict"].value_counts().reindex(VERDICTS, fill_value=0).tolist())
            for place, rows in cells.groupby(["paper", "table", "dataset"], sort=False)
        ],
        "reasons": [
            {
                "verdict": verdict,
                "reason": reason,
                "cells": len(rows),
                "datasets": rows["dataset"].unique(),
                "methods": rows["method"].unique(),
                "gaps": (rows["gap"].min(), rows["gap"].max()),
            }
            for verdict in ("below", "above", "not_run")
            for reason, rows in explained[explained["verdict"] == verdict].groupby("reason", sort=False)
        ],
    }
