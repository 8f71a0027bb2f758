"""What all steps share: the log, the threads, a whole-or-nothing output and a record of the cost."""

import json
import logging
import resource
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from nrlflow.errors import InputError
from nrlflow.files import atomic
from nrlflow.progress import log
from nrlflow.steps.order import RECORD, Order
from nrlflow.threads import use_threads


def run_step(order: Mapping[str, Any], output: str, threads: int, mirror: str | None = None) -> None:
    step = import_module(f"nrlflow.steps.{order['step']}")
    inputs = {name: Path(path) for name, path in order["inputs"].items()}
    with use_threads(threads), atomic(output) as folder:
        folder.mkdir()
        started, cpu_started = time.perf_counter(), time.process_time()
        step.run(Order(order["spec"], inputs, folder, mirror))
        record = {
            **order,
            "threads": threads,
            "seconds": time.perf_counter() - started,
            "cpu_seconds": time.process_time() - cpu_started,
            "peak_mb": _peak_mb(),
        }
        (folder / RECORD).write_text(json.dumps(record, indent=1))


def _peak_mb() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would report the peak of the process that started this one
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


@contextmanager
def logged(title: str, log_file: str) -> Iterator[None]:
    """Send progress and errors to the console and the log. A user's mistake gets no traceback."""
    for handler in (logging.StreamHandler(), logging.FileHandler(log_file, "w", encoding="utf-8")):
        handler.setFormatter(logging.Formatter("{title}: {message}", style="{", defaults={"title": title}))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    except InputError as error:
        log.error("%s", error)
        sys.exit(1)
    except Exception:
        log.exception("failed")
        sys.exit(1)
