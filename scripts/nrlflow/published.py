"""The numbers that the papers print."""

import csv
from functools import cache

from nrlflow.home import STUDIES


@cache
def published_cells() -> list[dict[str, str]]:
    with (STUDIES / "published.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
