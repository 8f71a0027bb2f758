"""All that relies on parts of Snakemake that its manual does not promise.

Each function takes the Snakefile's `workflow`. tests/test_snakemake_internals.py checks that each still has
its effect, and pyproject.toml allows no version that has not passed those tests.
"""

import shutil
from pathlib import Path
from typing import Any


def runs_jobs_here(workflow: Any) -> bool:
    """Whether jobs run on this machine, in Snakemake's own software environment."""
    return bool(workflow.local_exec and not workflow.deployment_settings.deployment_method)


def is_main_process(workflow: Any) -> bool:
    """False within a cluster job, where Snakemake reads the Snakefile again."""
    return bool(workflow.is_main_process)


def submits_jobs(workflow: Any) -> bool:
    return is_main_process(workflow) and not workflow.local_exec


def heeds_groups(workflow: Any) -> bool:
    """A dry run does too, whichever executor it stands for."""
    return bool(workflow.dryrun or not workflow.local_exec)


def slurm_partition(workflow: Any) -> str | None:
    """The partitions that jobs go to, "" for the default one, or None if no job goes to SLURM."""
    if not (submits_jobs(workflow) and workflow.executor_plugin.name == "slurm"):
        return None
    named = workflow.get_rule("train").resources.get("slurm_partition")  # with defaults and --set-resources
    return str(getattr(named, "raw", named) or "").strip("'\"")


def was_told_to_stop(workflow: Any) -> bool:
    """Whether a SIGTERM ended the run."""
    return bool(workflow.scheduler._user_kill)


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


def set_group_size(workflow: Any, group: str, size: int) -> None:
    """Let this many unconnected jobs share a cluster job, unless the user has said otherwise."""
    if groups := workflow.group_settings:
        groups.group_components = {group: size, **groups.group_components}


def limit_resource(workflow: Any, name: str, amount: int) -> None:
    """As `--resources NAME=AMOUNT` does, unless the user has given that."""
    if name not in workflow.global_resources:
        workflow.register_resource(name, amount)


def lift_rate_limit(workflow: Any) -> None:
    """Call this from an input function: Snakemake makes this setting after it has read the Snakefile."""
    scheduling = workflow.scheduling_settings
    # Under its default limit of 100 jobs a second, Snakemake leaves a ticking timer behind for each job.
    rate = scheduling and scheduling.max_jobs_per_timespan
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        scheduling.max_jobs_per_timespan = None
