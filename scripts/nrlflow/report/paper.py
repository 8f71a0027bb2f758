"""What a paper's page shows: each published cell beside ours, and why some differ."""

from typing import Any

import pandas as pd

from nrlflow.report.reproduction import MISMATCHES, POSSIBLE, VERDICTS, reproduction
from nrlflow.report.results import Results
from nrlflow.report.wording import SECOND_HAND, source_name
from nrlflow.study import Experiment

NO_REASON = "The study has no task for it."


def paper(results: Results) -> dict[str, Any]:
    cells = reproduction(results)
    cells["gap"] = cells["ours"] - cells["published"]
    cells["source"] = list(map(source_name, cells["paper"], cells["table"]))
    cells["second_hand"] = [table.endswith(SECOND_HAND) for table in cells["table"]]
    cells.loc[(cells["verdict"] == "not_run") & (cells["reason"] == ""), "reason"] = NO_REASON
    cells["reached"] = [reason.startswith(POSSIBLE) for reason in cells["reason"]]
    differ = cells[cells["verdict"].isin(MISMATCHES)]
    causes = [
        {
            "verdict": verdict,
            "text": text,
            "cells": len(rows),
            "datasets": list(rows["dataset"].unique()),
            "methods": list(rows["method"].unique()),
            "gaps": (rows["gap"].min(), rows["gap"].max()),
        }
        for verdict in ("below", "above", "not_run")
        for text, rows in cells[cells["verdict"] == verdict].groupby("reason", sort=False)
    ]
    numbers = {(cause["verdict"], cause["text"]): number for number, cause in enumerate(causes, 1)}
    cells["cause"] = [numbers.get(key, 0) for key in zip(cells["verdict"], cells["reason"], strict=True)]
    ran = cells["verdict"] != "not_run"
    return {
        "total": _counts(cells),
        "second_hand": int(cells["second_hand"].sum()),
        "reached": int(differ["reached"].sum()),
        "unexplained": int((~differ["reached"]).sum()),
        "experiments": [
            _experiment(each, differ[differ["experiment"] == each.name])
            for each in results.study.experiments
            if each.name in set(differ["experiment"])
        ],
        "by_table": [
            (place, _counts(rows)) for place, rows in cells.groupby(["source", "dataset"], sort=False)
        ],
        "causes": causes,
        "cells": pd.concat([cells[ran], cells[~ran]]).to_dict("records"),
    }


def _experiment(experiment: Experiment, cells: pd.DataFrame) -> dict[str, Any]:
    """How many of its cells it reaches, and their mean distance from the paper without and with it."""
    return {
        "name": experiment.name,
        "text": experiment.text,
        "cells": len(cells),
        "reached": int(cells["reached"].sum()),
        "before": cells["gap"].abs().mean(),
        "after": (cells["experiment_score"] - cells["published"]).abs().mean(),
    }


def _counts(cells: pd.DataFrame) -> dict[str, int]:
    return dict(cells["verdict"].value_counts().reindex(VERDICTS, fill_value=0))
