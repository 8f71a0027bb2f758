"""What all steps share: the log, the threads, a whole-or-nothing output and a record of the cost."""

import json
import logging
import time
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from nrlflow.errors import InputError
from nrlflow.files import atomic
from nrlflow.jit import compile_timer
from nrlflow.machine import peak_mb
from nrlflow.pipeline.steps.step import Step
from nrlflow.progress import log
from nrlflow.result_files import RECORD
from nrlflow.threads import use_threads


def run_job(
    order: Mapping[str, Any], outputs: list[str], log_file: str, threads: int, mirror: str | None
) -> int:
    """Progress and errors go to the console and the log. A user's mistake gets no traceback."""
    for handler in (logging.StreamHandler(), logging.FileHandler(log_file, "w", encoding="utf-8")):
        handler.setFormatter(
            logging.Formatter("{title}: {message}", style="{", defaults={"title": order["title"]})
        )
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        if "manifest" in order:
            publish(order, outputs, threads)
        else:
            run_step(order, outputs[0], threads, mirror)
    except (InputError, OSError) as error:
        log.error("error: %s", error)
        return 1
    except Exception as error:
        log.exception("unexpected failure")
        log.error("error: %r", error)
        return 1
    with open(log_file, "a", encoding="utf-8") as file:
        print(f"done; peak memory {peak_mb():.0f} MB", file=file)
    return 0


def publish(order: Mapping[str, Any], outputs: list[str], threads: int) -> None:
    """Make one of a study's own outputs from the cached results."""
    from nrlflow.report.results import Results

    with use_threads(threads):
        import_module(order["module"]).write(Results(order["manifest"]), *map(Path, outputs))


def run_step(order: Mapping[str, Any], output: str, threads: int, mirror: str | None = None) -> None:
    step = import_module(f"nrlflow.pipeline.steps.{order['step']}")
    inputs = {name: Path(path) for name, path in order["inputs"].items()}
    with use_threads(threads), atomic(output, shared=True) as folder:
        folder.mkdir()
        started, cpu_started = time.perf_counter(), time.process_time()
        # Compiling falls on whichever job comes first, and is no cost of its method.
        with compile_timer() as compiling:
            step.run(Step(order["spec"], inputs, folder, mirror))
        record = {
            **order,
            "threads": threads,
            "seconds": time.perf_counter() - started - compiling(),
            "cpu_seconds": time.process_time() - cpu_started,
            "peak_mb": peak_mb(),
            "upstream": _upstream_costs(order["inputs"].values()),
        }
        (folder / RECORD).write_text(json.dumps(record, indent=1))


def _upstream_costs(inputs: Iterable[str]) -> dict[str, dict[str, float]]:
    """Of all the jobs behind these, by path. Reports need them after walks and the like have been deleted."""
    costs: dict[str, dict[str, float]] = {}
    for path in inputs:
        record = json.loads(Path(path, RECORD).read_text())
        costs |= record.get("upstream", {})  # a download outlives releases
        costs[path] = {name: record[name] for name in ("seconds", "threads", "peak_mb")}
    return costs
