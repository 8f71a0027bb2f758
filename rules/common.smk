# What the rules share. A cached rule's wildcards name a job, and the plan of its study has all the rest.
import functools
import os
import re
import time

from nrlflow.errors import InputError
from nrlflow.fingerprint import code_hash
from nrlflow.home import WORKFLOW
from nrlflow.pipeline import snakemake_internals
from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.outputs import RECEIPT
from nrlflow.pipeline.rule_scripts import PLANNED_AT
from nrlflow.pipeline.session import Session
from nrlflow.pipeline.store import LINK_VARIABLE, Store
from nrlflow.pipeline.workflow import PAPERS, RECORDED, Workflow


def checked(function, *arguments):
    """Stop at a user's mistake with its message alone."""
    try:
        return function(*arguments)
    except (InputError, OSError) as error:
        sys.exit(f"nrlflow: {error}")


os.environ[PLANNED_AT] = str(time.time())
flow = checked(Workflow, config, Store(link=os.environ.get(LINK_VARIABLE, "")))
# Planning these now tells a mistake in the configuration before Snakemake does anything.
for configured in flow.config.studies:
    checked(flow.plan, configured)
session = checked(Session, flow, workflow)

CACHE, LOGS, BENCHMARKS = flow.store.cache, flow.store.logs, flow.store.root / "benchmarks"
STUDY = flow.store.study("{study}")
STUDY_NAME = "{study}%s" % flow.store.suffix


onstart:
    checked(session.start)


onsuccess:
    session.succeed()


onerror:
    checked(session.fail)


resource_scopes:
    group_slot="local",


wildcard_constraints:
    key="[0-9a-f]{16}",
    dataset="[^/]+",
    task=r"\w+",
    study="|".join(map(re.escape, flow.studies)),


def study_file(folder, extension):
    return folder / ".".join([STUDY_NAME, extension])


def reports(*studies):
    return [flow.store.study(study) / "report.html" for study in studies]


def job_of(wildcards):
    return session.job(wildcards.get("dataset", ""), wildcards.key)


# Asked several times for each job, while Snakemake builds the DAG.
is_done = functools.cache(flow.store.has)


@functools.cache
def is_settled(job):
    """Done, or temporary and gone with no job left that waits for it."""
    return is_done(job) or (not flow.is_missed(job) and all(map(is_settled, job.inputs)))


def planned(role):
    """The input function for one role of a job's inputs, such as its graph or its splits."""

    def folders(wildcards):
        job = job_of(wildcards)
        paths = [str(flow.store.result(each)) for each in job.inputs.named(lambda each: each).get(role, [])]
        # A path names its content, so a newer input is no reason to run a finished job again. An unfinished
        # job keeps plain inputs, because Snakemake overlooks a job behind an ancient input that is rerun.
        return ancient(paths) if is_settled(job) else paths

    return folders


def job_params(wildcards):
    job = job_of(wildcards)
    return {
        "title": job.title,
        "spec": job.spec,
        "roles": list(job.inputs.named(id)),
        "checkpoint": str(flow.store.checkpoint(job)),
        # A key that is the result's checksum holds whatever the code.
        "code": {} if job.content else {module: code_hash(module) for module in job.code},
    }


def job_group(wildcards):
    job = job_of(wildcards)
    return job.group if session.is_grouped(job) else None


def job_slot(wildcards):
    return int(session.is_grouped(job_of(wildcards)))


def job_threads(wildcards, attempt):
    job = job_of(wildcards)
    return session.threads(job.resources, attempt, job)


def job_memory(wildcards, attempt):
    return session.mem_mb(job_of(wildcards).resources, attempt)


def job_minutes(wildcards, threads, attempt):
    job = job_of(wildcards)
    return session.minutes(job.resources, threads, attempt, job)


def study_results(wildcards):
    targets = checked(flow.plan, wildcards.study).targets()
    # Snakemake takes any folder for a result, so it has to be told of those that are damaged.
    damaged = [job for job in with_upstream(targets) if not is_done(job) and flow.store.result(job).exists()]
    for job in damaged:
        snakemake_internals.make_again(workflow, flow.store.result(job))
    snakemake_internals.lift_rate_limit(workflow)
    # A failed run backdates its outputs. They are older than the rules' folder even if no result exists.
    return [WORKFLOW / "rules", *sorted({str(flow.store.result(job)) for job in [*targets, *damaged]})]


def written_by(writer):
    return lambda wildcards: flow.outputs(wildcards.study).paths(writer)


def output_params(writer):
    return lambda wildcards: flow.outputs(wildcards.study).params(writer)


def output_resources(wildcards, writer):
    return flow.outputs(wildcards.study).resources(writer)


def output_memory(writer):
    return lambda wildcards, attempt: session.mem_mb(output_resources(wildcards, writer), attempt)


def answer_threads(wildcards, attempt):
    return session.threads(output_resources(wildcards, "answers"), attempt)


def answer_minutes(wildcards, threads, attempt):
    return session.minutes(output_resources(wildcards, "answers"), threads, attempt)
