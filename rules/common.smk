import re
from pathlib import Path

from nrlflow.errors import InputError
from nrlflow.home import WORKFLOW
from nrlflow.pipeline import fork_server
from nrlflow.pipeline.workflow import PAPERS, RECORDED, Workflow


def checked(function, *arguments):
    """Stop at a user's mistake with its message alone."""
    try:
        return function(*arguments)
    except (InputError, OSError) as error:
        sys.exit(f"nrlflow: {error}")


flow = checked(Workflow, config)

# Planning these now tells a mistake before anything runs.
for target in (workflow.dag_settings and workflow.dag_settings.targets) or flow.default_studies:
    for name in {"papers": PAPERS, "reference": RECORDED, "all": flow.default_studies}.get(target, [target]):
        if name in flow.studies:
            checked(flow.plan, name)


# These stay on a cluster's submit host: compute nodes may have no internet, and the rest is trivial.
localrules:
    download,
    tables,
    reproduction,
    embeddings,
    figures,
    page,
    record,


onstart:
    # If this run fails, the page of an earlier one must not pass for its result.
    for due in workflow.dag.needrun_jobs():
        if due.rule.name == "page":
            Path(due.output[0]).unlink(missing_ok=True)
    if (
        sys.platform == "linux"
        and workflow.local_exec
        and not workflow.deployment_settings.deployment_method
    ):
        fork_server.start()


onerror:
    checked(flow.salvage)


wildcard_constraints:
    key="[0-9a-f]{16}",
    study="|".join(map(re.escape, flow.studies)),


def study_results(*studies):
    return [f"results/{study}/report.html" for study in studies]


def job_inputs(wildcards):
    """A path names its content, so a newer input is no reason to run again.

    A job without a result keeps plain inputs: behind an ancient one that is rerun, Snakemake overlooks it.
    """
    job = flow.job(wildcards.key)
    paths = [each.path for each in job.inputs.values()]
    return ancient(paths) if Path(job.path).exists() else paths


def job_order(wildcards):
    return flow.job(wildcards.key).order()


def job_group(wildcards):
    return flow.job(wildcards.key).group


def job_threads(wildcards, attempt):
    return flow.job(wildcards.key).resources.threads(attempt)


def job_memory(wildcards, attempt):
    return flow.job(wildcards.key).resources.mem_mb(attempt)


def job_minutes(wildcards, threads, attempt):
    return flow.job(wildcards.key).resources.minutes(threads, attempt)


def adjust_scheduling():
    """Snakemake sets these after it has read the Snakefile, so an input function has to change them."""
    groups, scheduling = workflow.group_settings, workflow.scheduling_settings
    if groups:
        groups.group_components = flow.group_sizes() | dict(groups.group_components)
    # Under its default limit of 100 jobs a second, Snakemake leaves a ticking timer behind for each job.
    rate = scheduling and scheduling.max_jobs_per_timespan
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        scheduling.max_jobs_per_timespan = None


def study_inputs(wildcards):
    adjust_scheduling()
    # A failed run backdates its outputs. This folder is newer even when no result exists, and has no checksum.
    return [WORKFLOW / "rules", *sorted({job.path for job in flow.plan(wildcards.study).targets()})]


def study_order(step):
    return lambda wildcards: flow.publication(wildcards.study).order(step)


def study_memory(step):
    return lambda wildcards, attempt: flow.publication(wildcards.study).resources(step).mem_mb(attempt)


def answer_threads(wildcards, attempt):
    return flow.publication(wildcards.study).resources("answers").threads(attempt)


def answer_minutes(wildcards, threads, attempt):
    return flow.publication(wildcards.study).resources("answers").minutes(threads, attempt)


def page_inputs(wildcards):
    publication = flow.publication(wildcards.study)
    return [*study_inputs(wildcards), *publication.paths(*publication.steps[:-1])]
