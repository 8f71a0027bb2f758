"""What `nrlflow run` prints before and after the work."""

import re
import shutil
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from nrlflow.limits import amount, duration
from nrlflow.pipeline.defaults import CUSTOM
from nrlflow.pipeline.forecast import Forecast
from nrlflow.pipeline.manifest import build_manifest
from nrlflow.pipeline.outputs import find_failures
from nrlflow.pipeline.plan import Plan
from nrlflow.pipeline.store import Store

MAX_WIDTH, MARGIN = 120, 10
# The audit's other counts are for the report.
SHOWN_COUNTS = ("isolated nodes", "labelled nodes", "labels", "features", "nodes with text")


def say(heading: str, *paragraphs: str) -> None:
    """Paragraphs beside a heading in the margin. They are wrapped only for a terminal."""
    on_terminal = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, MAX_WIDTH) if on_terminal else sys.maxsize
    for paragraph in (line for each in paragraphs for line in each.splitlines()):
        # A heading or an id from the user's files must not be able to steer the terminal.
        text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", paragraph)
        text = text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
        wrapped = textwrap.wrap(
            text, max(width - MARGIN - 1, 30), break_long_words=False, break_on_hyphens=False
        )
        for line in wrapped:
            margin = f"{heading:{MARGIN}}"
            print(f"\x1b[1m{margin}\x1b[0m" if on_terminal and heading else margin, line, sep="", flush=True)
            heading = ""


@contextmanager
def waiting(text: str) -> Iterator[None]:
    """Show a line on a terminal for as long as the block runs."""
    if on_terminal := sys.stdout.isatty():
        print(text, end="", flush=True)
    try:
        yield
    finally:
        if on_terminal:
            print("\r\x1b[K", end="", flush=True)


def in_plain_words(text: str) -> str:
    """Titles of jobs call the user's graph by its name in the workflow."""
    return re.sub(rf"\b(on|of) {CUSTOM}\b", r"\1 the graph", text)


def print_plan(plan: Plan) -> None:
    source = plan.sources[CUSTOM]
    counts, kind = source.audit, source.label_kind
    shown = [name for name in SHOWN_COUNTS if counts.get(name) and (name != "labels" or kind == "classes")]
    say("Read", *source.notes)
    say("Graph", ", ".join(f"{counts[name]:,} {name}" for name in ["nodes", "edges", *shown]))
    running = {row.method for row in plan.scores} | {label for _, label in plan.embeddings}
    methods = [each for each in plan.compared if each.label in running]
    say("Tasks", ", ".join(task.name or task.task for task in plan.study.tasks or ()) or "none: vectors only")
    say("Methods", ", ".join(each.label for each in methods if not each.kind.is_control))
    say("Baselines", ", ".join(each.label for each in methods if each.kind.is_control))


def print_forecast(forecast: Forecast, folder: Path) -> None:
    if forecast.pending:
        cores = f"{forecast.cores} core{'s' * (forecast.cores > 1)}"
        say(
            "Estimate",
            f"about {duration(_rounded(forecast.seconds))} on {cores}, with {amount(forecast.memory_bytes)} "
            f"of memory and {amount(_rounded(forecast.disk_bytes))} of disk",
        )
    else:
        say("Estimate", "a few seconds, since earlier runs have made all results")
    say("Folder", str(folder))
    print(flush=True)


def _rounded(estimate: float) -> float:
    return float(f"{estimate:.2g}")


def print_failures(failures: Mapping[str, str], log: Path | None) -> None:
    titles = defaultdict[str, dict[str, None]](dict)
    for title, message in failures.items():
        titles[message][in_plain_words(title)] = None
    for message, failed in titles.items():
        say("Failed", f"{'; '.join(failed)}: {message}")
    if log:
        say("Log", str(log))


def print_results(plan: Plan, store: Store, folder: Path, seconds: float) -> None:
    from nrlflow.report.leaders import advice, rankings
    from nrlflow.report.results import Results

    results = Results(build_manifest(plan, store, find_failures(plan, store)))
    for ranking in rankings(results, CUSTOM):
        say("Advice", f"{ranking.name.replace('_', ' ').capitalize()}: {advice(ranking)}")
    print()
    say("Report", str(folder / "report.html"))
    answers, vectors = folder / "answers" / CUSTOM, folder / "embeddings" / CUSTOM
    if tables := sorted(path.name for path in answers.glob("*.csv")):
        say("Answers", f"{answers}/", ", ".join(tables))
    if vectors.exists():
        say("Vectors", f"{vectors}/")
    say("Time", duration(seconds))
