"""All that relies on parts of Snakemake that its manual does not promise.

Each function takes the Snakefile's `workflow`. tests/test_snakemake_internals.py checks that each still has
its effect, and pyproject.toml allows no version that has not passed those tests.
"""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def runs_jobs_here(workflow: Any) -> bool:
    """Whether jobs run on this machine, in Snakemake's own software environment."""
    return bool(workflow.local_exec and not workflow.deployment_settings.deployment_method)


def due_outputs(workflow: Any, rule: str) -> list[Path]:
    """The files that this run is going to make with a rule."""
    return [Path(path) for job in workflow.dag.needrun_jobs() if job.rule.name == rule for path in job.output]


def make_again(workflow: Any, folder: Path) -> None:
    """From an input function, have a damaged result made again. Only a run that executes jobs deletes it.

    Forcing alone is not enough, because Snakemake does not look at a job behind another that it reruns.
    """
    workflow.dag.forcefiles.add(str(folder))
    if workflow.execution_settings and not workflow.dryrun:
        shutil.rmtree(folder, ignore_errors=True)


def adjust_scheduling(workflow: Any, group_sizes: Mapping[str, int]) -> None:
    """Call this from an input function: Snakemake makes these settings after it has read the Snakefile."""
    groups, scheduling = workflow.group_settings, workflow.scheduling_settings
    if groups:
        groups.group_components = {**group_sizes, **groups.group_components}
    # Under its default limit of 100 jobs a second, Snakemake leaves a ticking timer behind for each job.
    rate = scheduling and scheduling.max_jobs_per_timespan
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        scheduling.max_jobs_per_timespan = None
