"""The few rows of each answer that the page shows."""

from typing import Any

import numpy as np
import pandas as pd

from nrlflow.graph.dataset import Dataset
from nrlflow.graph.lookup import rows_of
from nrlflow.models.tables import NAME_COLUMNS
from nrlflow.report.colourings import COLOURS, number, shown_names

PREVIEW_ROWS = 5


def preview(name: str, table: pd.DataFrame) -> dict[str, Any]:
    """A cell that names a node has its id under `node`. Of a node's list, the first entry is shown."""
    shown = table[~table["untrained"].astype(bool)].drop(columns=["untrained", "at_chance"], errors="ignore")
    if name in ("new_links", "neighbours"):
        shown = shown[shown["rank"] == 1].drop(columns="rank")
    if "name" in shown:
        shown = shown.iloc[np.argsort(shown["name"] == "", kind="stable")]
    header = [heading for heading in shown if heading not in NAME_COLUMNS.values()]
    rows = [
        [_cell(row, heading) for heading in header] for row in shown.head(PREVIEW_ROWS).to_dict("records")
    ]
    about = {key: table.attrs.get(key, "") for key in ("method", "task", "note")}
    flags = {flag: flag in table and bool(table[flag].any()) for flag in ("untrained", "at_chance")}
    return {"name": name, "count": len(table), **about, **flags, "header": header, "rows": rows}


def _cell(row: dict[str, Any], heading: str) -> dict[str, str]:
    value = row[heading]
    if heading in NAME_COLUMNS:
        return {"text": row.get(NAME_COLUMNS[heading]) or value, "node": value}
    if isinstance(value, float):
        return {"text": f"{value:.3f}" if heading != "value" and 0.01 <= abs(value) < 1000 else number(value)}
    return {"text": str(value)}


def community_preview(data: Dataset, table: pd.DataFrame) -> dict[str, Any]:
    """The largest communities, which are those that have a colour on the map."""
    largest = []
    for colour, (_, members) in zip(COLOURS, table.groupby("community"), strict=False):
        typical = members.loc[members["typical"], "node"].tolist()
        cells = [
            {"text": name, "node": node}
            for name, node in zip(shown_names(data, typical), typical, strict=True)
        ]
        label = _commonest_label(data, members["node"])
        largest.append({"colour": colour, "size": len(members), "typical": cells, "label": label})
    return {"count": table["community"].nunique(), **table.attrs, "largest": largest}


def _commonest_label(data: Dataset, ids: pd.Series) -> str:
    if data.labels is None or data.labels.kind != "classes":
        return ""
    members = data.labels.members[rows_of(data.graph, ids.tolist())]
    counts, labelled = np.bincount(members.indices, minlength=1), np.count_nonzero(np.diff(members.indptr))
    return f"{data.labels.names[counts.argmax()]} ({counts.max():,} of {labelled:,})" if labelled else ""
