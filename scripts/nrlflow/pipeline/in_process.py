"""Running a study in this process, without Snakemake: `nrlflow.compare`."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PositiveInt

from nrlflow.graph.read import read_dataset
from nrlflow.limits import allowing_large, memory_limit
from nrlflow.pipeline.defaults import CUSTOM, with_defaults
from nrlflow.pipeline.forecast import Forecast, pending_jobs
from nrlflow.pipeline.job import Job, with_upstream
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.manifest import build_manifest
from nrlflow.pipeline.plan import Plan
from nrlflow.pipeline.requests import StepRequest
from nrlflow.pipeline.runner import run_step
from nrlflow.pipeline.sources import summarised_source
from nrlflow.pipeline.store import Store
from nrlflow.pipeline.summary import Summary
from nrlflow.progress import Progress
from nrlflow.report.results import Results
from nrlflow.result_files import save_parts
from nrlflow.settings import Settings
from nrlflow.study import Study
from nrlflow.threads import available_cores

if TYPE_CHECKING:
    import pandas as pd

MIN_WORK = 0.1  # what any job weighs in the progress, in core-seconds


class _Threads(Settings):
    threads: PositiveInt | None


def compare(
    graph: Any,
    *,
    labels: Any = None,
    features: Any = None,
    text: Any = None,
    methods: Any = None,
    tasks: Any = None,
    seed: int = 0,
    seeds: int = 1,
    split: str | None = None,
    threads: int | None = None,
    allow_large: bool = False,
    **options: Any,
) -> "pd.DataFrame":
    """Score methods and controls on a graph, exactly as the workflow does.

    Nothing is kept: embeddings go to a temporary folder. Use the workflow to reuse them between runs.

    Parameters
    ----------
    graph
        Anything that `read_graph` takes.
    labels, features, text
        What is known of the nodes, each as a path or a mapping by id.
    methods
        A list of names, or a mapping from names to settings as in a study. By default, those that suit
        the inputs and the graph's size. The controls always join them.
    tasks
        A list of names, such as "classification", "link_prediction" and "recommendation", or of entries as
        in a study. By default, all that the inputs allow.
    seed
        Seeds the splits and the training.
    seeds
        How many times each method is trained, on the same splits.
    split
        "time" or "random", for the link tasks. By default by time, where the edges have times.
    threads
        By default all cores. The scores are the same on any number.
    allow_large
        Run even what would take days or fill the disk.
    **options
        How the inputs are read, such as `directed=True`, as for `read_graph`. Also your own split:
        `test_labels`, `validation_labels`, `test_edges` and `validation_edges`.

    Returns
    -------
    pandas.DataFrame
        The rows of the workflow's scores.csv, with the columns dataset, method, task, protocol, metric,
        train_ratio, mean, sd and n. The last three describe the scores over the splits.

    Raises
    ------
    InputError
        If an input or setting cannot be used, or a method cannot run on this graph.

    Examples
    --------
    >>> import networkx as nx, nrlflow
    >>> club = nx.karate_club_graph()
    >>> labels = dict(club.nodes(data="club"))
    >>> scores = nrlflow.compare(club, labels=labels, methods={"prone": {"dim": 8}}, tasks=["classification"])
    >>> accuracy = scores.query("metric == 'accuracy'").groupby("method")["mean"].mean()
    >>> bool(accuracy["prone"] > accuracy["random"])
    True
    """
    _Threads.parse({"threads": threads}, "compare")
    study = Study.parse(
        {
            "datasets": [CUSTOM],
            "methods": methods,
            "tasks": tasks,
            "seed": seed,
            "seeds": seeds,
            "split": split,
        },
        "compare",
    )
    data = read_dataset(graph, labels, features, text, **options)
    sources = {CUSTOM: summarised_source(CUSTOM, Summary.of(data), {}, reading=None)}
    plan = Plan("compare", with_defaults(study, sources), sources, opted_in=[])
    with tempfile.TemporaryDirectory(prefix="nrlflow-", ignore_cleanup_errors=True) as folder:
        store = Store(Path(folder))
        for part, job in sources[CUSTOM].data.parts.items():
            save_parts(data, store.result(job), [part])
        targets = [row.job for row in plan.scores if row.job]
        forecast = Forecast(pending_jobs(targets, store, memory_limit()), threads or available_cores())
        with allowing_large(allow_large):
            forecast.require_affordable(store.root)
        run_jobs(targets, store, threads)
        return Results(build_manifest(plan, store, {})).score_table()


def run_jobs(targets: list[Job], store: Store, threads: int | None) -> None:
    """Make the targets one job at a time. Any other result is deleted after its last use."""
    jobs = list(with_upstream(targets, lambda job: not store.result(job).exists()))
    uses = Counter(each.path for job in jobs for each in job.inputs) + Counter(job.path for job in targets)
    progress = Progress("compare", sum(MIN_WORK + job.resources.work for job in jobs))
    for job in jobs:
        inputs = JobInputs.from_named(job.inputs.named(store.result))
        checkpoint = store.checkpoint(job)
        run_step(StepRequest(job.step, job.title, job.spec, inputs, store.result(job), checkpoint, threads))
        for earlier in job.inputs:
            uses[earlier.path] -= 1
            if not uses[earlier.path]:
                shutil.rmtree(store.result(earlier))
        progress.advance(MIN_WORK + job.resources.work)
