"""`nrlflow run`: the user's graph through the workflow, with a forecast, one bar, and advice at the end."""

import json
import os
import re
import shutil
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from nrlflow.cli import arguments, interrupt, screen
from nrlflow.cli.launch import output_to, provide_cache_folder, snakemake
from nrlflow.cli.progress_bar import showing_progress
from nrlflow.errors import InputError, TooLargeError
from nrlflow.home import WORKFLOW
from nrlflow.limits import memory_limit
from nrlflow.pipeline import locks, out_folder
from nrlflow.pipeline.defaults import CUSTOM
from nrlflow.pipeline.forecast import Forecast
from nrlflow.pipeline.outputs import find_failures, logged_error
from nrlflow.pipeline.store import LINK_VARIABLE, Store
from nrlflow.pipeline.workflow import Workflow
from nrlflow.threads import available_cores

SHOWN_LOG_LINES = 8


def run(words: list[str]) -> int:
    """Return the exit status."""
    began = time.monotonic()
    args, config = arguments.parse(words)
    provide_cache_folder()
    edges, cores = Path(config["edges"]).expanduser(), min(args.cores or available_cores(), available_cores())
    if not edges.is_file():
        raise InputError(f"there is no file {edges.absolute()}.")
    folder = out_folder.choose(edges, args.out and args.out.expanduser())
    flow = Workflow(config, out_folder.store_for(folder))
    try:
        with screen.waiting("Reading the files..."):
            plan = flow.plan(CUSTOM)
    except InputError as error:
        raise InputError(_in_terms_of_flags(str(error))) from None
    screen.print_plan(plan)
    forecast = flow.forecast([CUSTOM], cores)
    try:
        flow.require_affordable(forecast)
    except TooLargeError as error:
        raise InputError(screen.in_plain_words(str(error))) from None
    screen.print_forecast(forecast, folder)
    if args.dry_run:
        return 0

    out_folder.claim(folder, edges)
    log = None if args.verbose else flow.store.logs / f"run{flow.store.suffix}.log"
    status = _execute(config, flow.store, forecast, log)
    interrupt.exit_if_interrupted()
    if status and log and (reason := _snakemake_error(log)):
        screen.print_failures({"the run": reason}, log)
        return status
    if status:
        screen.print_failures(_failures(flow), log)
    if (folder / "report.html").exists():
        screen.print_results(plan, flow.store, folder, time.monotonic() - began)
    return status


def _execute(config: dict[str, Any], store: Store, forecast: Forecast, log: Path | None) -> int:
    config_file = store.outputs / "config.json"
    config_file.write_text(json.dumps(config, default=str))
    os.environ[LINK_VARIABLE] = store.link
    os.environ.pop("SNAKEMAKE_PROFILE", None)  # the forecast and the bar are for this machine
    options = {
        "--configfile": config_file,
        "--workflow-profile": WORKFLOW / "profiles/default",
        "--cores": forecast.cores,
        "--resources": f"mem_mb={memory_limit() // 10**6}",
    }
    _remove_scratch(store)
    with ExitStack() as stack:
        stack.callback(_remove_scratch, store)
        if log:
            stack.enter_context(showing_progress(forecast))
            stack.enter_context(output_to(log))
        return snakemake([CUSTOM, *(str(word) for pair in options.items() for word in pair)])


def _remove_scratch(store: Store) -> None:
    """What stopped jobs had half written, which can be gigabytes of walks."""
    with locks.exclusive() as alone:
        found = [*store.cache.glob(f"*/{CUSTOM}/.partial-*"), *store.study(CUSTOM).glob(".partial-*")]
        for scratch in found if alone else ():
            shutil.rmtree(scratch, ignore_errors=True)


def _snakemake_error(log: Path) -> str:
    """What ended the run, if Snakemake itself did; or "" if a job failed."""
    said = log.read_text("utf-8", "replace")
    if "cannot be locked" in said:
        return "Another run in this folder is making some of the same results. Wait for it."
    return "" if "Error in rule" in said else "\n".join(said.splitlines()[-SHOWN_LOG_LINES:])


def _failures(flow: Workflow) -> dict[str, str]:
    """The message of each job that failed, by its title."""
    failures = {job.title: message for job, message in find_failures(flow.plan(CUSTOM), flow.store).items()}
    if not failures:
        logs = {writer: flow.store.output_log(writer, CUSTOM) for writer in flow.outputs(CUSTOM).writers}
        failures = {writer: message for writer, path in logs.items() if (message := logged_error(path))}
    return {title: _in_terms_of_flags(message) for title, message in failures.items()}


def _in_terms_of_flags(message: str) -> str:
    """Messages serve Python and config files too, and so name a remedy as key=value."""
    message = re.sub(rf"^({CUSTOM}: )?(tasks\.\d+: |methods\.\S+: (?=unknown method))?", "", message)
    message = re.sub(rf"^{CUSTOM} ", "the graph ", message.replace(f"datasets.{CUSTOM}.", ""))
    message = re.sub(r"\b(\w+)=FILE", lambda match: f"{arguments.flag(match[1])} FILE", message)
    if found := re.search(
        rf"\b({'|'.join(arguments.FLAGGED)})=(\[.*?\]|\{{.*?\}}|[^\s,;]*[^\s,.;])", message
    ):
        setting = f'"{found[0]}"' if re.search(r"[^\w=.-]", found[0]) else found[0]
        message += f"\nTo set that here, add it to the command, as in: --set {setting}"
    return message
