"""What all jobs share: the log, the threads, a whole-or-nothing result, and a record of how it was made."""

import json
import logging
import shutil
import time
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from nrlflow.errors import InputError
from nrlflow.files import atomic
from nrlflow.fingerprint import PACKAGE, code_hash
from nrlflow.jit import compile_timer
from nrlflow.limits import allowing_large
from nrlflow.machine import environment, peak_mb
from nrlflow.pipeline.requests import OutputRequest, StepRequest
from nrlflow.pipeline.steps.step import Step
from nrlflow.progress import log
from nrlflow.result_files import RECORD
from nrlflow.threads import use_threads

ONLY_COPY = ("download", "part")  # steps whose results owe nothing to the machine or the libraries

ENDINGS = DONE, ERROR = "done; peak memory ", "error: "  # one of these is in the log of a job that is over


def run_logged(request: StepRequest | OutputRequest, log_file: str) -> int:
    """Return an exit status. Messages go to the console and the log; a user's mistake gets no traceback."""
    for handler in (logging.StreamHandler(), logging.FileHandler(log_file, "w", encoding="utf-8")):
        handler.setFormatter(
            logging.Formatter("{title}: {message}", style="{", defaults={"title": request.title})
        )
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        if isinstance(request, StepRequest):
            run_step(request)
        else:
            write_output(request)
    except (InputError, OSError) as error:
        log.error("%s%s", ERROR, error)
        return 1
    except Exception as error:
        log.exception("unexpected failure")
        log.error("%s%r", ERROR, error)
        return 1
    with open(log_file, "a", encoding="utf-8") as file:
        print(f"{DONE}{peak_mb():.0f} MB, CPU time {time.process_time():.2f} s", file=file)
    return 0


def write_output(request: OutputRequest) -> None:
    """Make one of a study's own outputs from the cached results."""
    from nrlflow.report.manifest import Manifest
    from nrlflow.report.results import Results

    results = Results(Manifest.from_json(request.manifest))
    with allowing_large(), use_threads(request.threads):
        written = import_module(f"nrlflow.report.{request.writer}").write(results, request.folder)
    if request.copies:
        request.copies.mkdir(parents=True, exist_ok=True)
        for file in written:
            shutil.copy(file, request.copies)


def run_step(request: StepRequest) -> None:
    module = import_module(f"nrlflow.pipeline.steps.{request.step}")
    # Time and disk were checked for the whole run, when it was planned.
    with allowing_large(), use_threads(request.threads), atomic(request.output, shared=True) as folder:
        folder.mkdir()
        started, cpu_started = time.perf_counter(), time.process_time()
        # Compiling falls on whichever job comes first, and is no cost of its method.
        with compile_timer() as compile_seconds:
            module.run(Step(request.spec, request.inputs, folder, request.checkpoint, request.mirror))
        seconds = time.perf_counter() - started - compile_seconds()
        cpu_seconds = time.process_time() - cpu_started
        _require_planned_code(request)
        costs, environments = _upstream(request.inputs)
        if request.step not in ONLY_COPY and environment() not in environments:
            environments.append(environment())
        record = {
            "title": request.title,
            "spec": request.spec,
            "inputs": request.inputs.named(str),
            "file_sizes": {file.name: file.stat().st_size for file in folder.iterdir()},
            "threads": request.threads,
            "seconds": seconds,
            "cpu_seconds": cpu_seconds,
            "peak_mb": peak_mb(),
            "upstream": costs,
            "environments": environments,
        }
        (folder / RECORD).write_text(json.dumps(record, indent=1))


def _require_planned_code(request: StepRequest) -> None:
    """Keep a result of edited code from being stored under the old code's key."""
    # Hashing takes longer than many jobs, so the dates are asked first.
    if request.code and any(file.stat().st_ctime >= request.planned_at for file in PACKAGE.rglob("*.py")):
        for module, planned in request.code.items():
            if code_hash(module) != planned:
                raise InputError("The library's code changed after the run had started. Run again.")


def _upstream(inputs: Iterable[Path]) -> tuple[dict[str, Any], list[Any]]:
    """The costs, by path, and the distinct environments of all jobs behind these.

    Each record repeats them, because reports need them after walks and the like have been deleted.
    """
    costs: dict[str, Any] = {}
    environments: list[Any] = []
    for folder in dict.fromkeys(inputs):
        if not (folder / RECORD).exists():  # data that was given in memory
            continue
        record = json.loads((folder / RECORD).read_text())
        costs |= record.get("upstream", {})  # a download outlives releases
        costs[str(folder)] = {name: record[name] for name in ("seconds", "threads", "peak_mb")}
        environments += [each for each in record.get("environments", []) if each not in environments]
    return costs, environments
