import re

from nrlflow.errors import InputError
from nrlflow.steps import warm
from nrlflow.study.workflow import PAPERS, Workflow


def checked(function, *arguments):
    """Stop at a user's mistake with its message alone."""
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"nrlflow: {error}")


flow = checked(Workflow, config)

# Planning these now tells a mistake before anything runs.
for target in (workflow.dag_settings and workflow.dag_settings.targets) or flow.default_studies:
    for name in {"papers": PAPERS, "all": flow.default_studies}.get(target, [target]):
        if name in flow.studies:
            checked(flow.plan, name)


onstart:
    if (
        sys.platform == "linux"
        and workflow.local_exec
        and not workflow.deployment_settings.deployment_method
    ):
        warm.start()


onerror:
    checked(flow.salvage)


wildcard_constraints:
    key="[0-9a-f]{16}",
    study="|".join(map(re.escape, flow.studies)),


def study_results(*studies):
    return [f"results/{study}/report.html" for study in studies]


def job_inputs(wildcards):
    """A path names its content, so a newer input is no reason to run again."""
    return [ancient(job.path) for job in flow.job(wildcards.key).inputs.values()]


def job_order(wildcards):
    return flow.job(wildcards.key).order()


def job_threads(wildcards):
    return flow.job(wildcards.key).threads


def job_memory(wildcards, attempt):
    return flow.job(wildcards.key).mem_mb * attempt


def study_inputs(wildcards):
    return sorted({job.path for job in flow.plan(wildcards.study).targets()})


def study_order(step):
    return lambda wildcards: flow.publication(wildcards.study).order(step)


def study_memory(wildcards, attempt):
    return max(1000, *(job.mem_mb for job in flow.plan(wildcards.study).graphs())) * attempt


def page_inputs(wildcards):
    publication = flow.publication(wildcards.study)
    return [*study_inputs(wildcards), *publication.paths(*publication.steps[:-1])]
