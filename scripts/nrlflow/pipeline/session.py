"""One Snakemake process: what it does as a run starts and ends, and what it books for a job."""

import atexit
import os
import signal
import sys
from functools import cached_property
from typing import Any

from nrlflow.pipeline import cluster, fork_server, locks
from nrlflow.pipeline import snakemake_internals as internals
from nrlflow.pipeline.job import Job
from nrlflow.pipeline.out_folder import require_unclaimed
from nrlflow.pipeline.resources import MAX_THREADS, Resources
from nrlflow.pipeline.workflow import Workflow
from nrlflow.threads import available_cores

JOBS_IN_A_GROUP = 40
# A cluster job has one of this resource, and each job of a group takes it. So Snakemake books a group as
# one job after another: the core and memory of one, and the time of all.
GROUP_SLOT = "group_slot"
STUDIES_VARIABLE = "NRLFLOW_STUDIES"  # tells a cluster node which studies to look for its job in
CLUSTER_CORES = 100 * MAX_THREADS  # so many that only the longest chain of jobs counts


class Session:
    """`workflow` is the Snakefile's. Snakemake knows its executor only once it builds the DAG."""

    def __init__(self, flow: Workflow, workflow: Any) -> None:
        self.flow, self.workflow = flow, workflow
        self.is_main = internals.is_main_process(workflow)
        self.interrupted = self._serving = False
        if self.is_main:
            locks.clear_stale_locks(flow.store)

    def start(self) -> None:
        """Refuse a run that cannot end well, before it changes anything."""
        flow, submits = self.flow, internals.submits_jobs(self.workflow)
        pages = internals.due_outputs(self.workflow, "page")
        due = [page.parent.name for page in pages]
        if submits:
            forecast = flow.forecast(due, CLUSTER_CORES, float("inf"))
            self._node.require_room(forecast.pending)
        else:
            forecast = flow.forecast(due, self.workflow.cores)
        flow.require_affordable(forecast)
        for study in flow.asked_studies:
            require_unclaimed(flow.store, study)
        # If this run fails, the page of an earlier one must not pass for its result.
        for page in pages:
            page.unlink(missing_ok=True)
        os.environ[STUDIES_VARIABLE] = " ".join(flow.asked_studies)
        self._note_interrupts()
        self._serve_forks()

    def succeed(self) -> None:
        for study in self.flow.asked_studies:  # at exit, so that it follows Snakemake's last lines
            if not self.flow.store.link and (page := self.flow.store.study(study) / "report.html").exists():
                atexit.register(print, f"The report is {page}", file=sys.stderr)

    def fail(self) -> None:
        """After a failure the page shows what did finish. A stopped run has no page: it is not over."""
        if self.interrupted or internals.was_told_to_stop(self.workflow):
            print("nrlflow: stopped. Run the same command again to resume.", file=sys.stderr)
        else:
            self.flow.write_incomplete()

    def job(self, dataset: str, key: str) -> Job:
        job = self.flow.job(dataset, key, os.environ.get(STUDIES_VARIABLE, "").split())
        if self.is_grouped(job):  # on the node too, which would otherwise start each member on its own
            internals.set_group_size(self.workflow, str(job.group), JOBS_IN_A_GROUP)
            internals.limit_resource(self.workflow, GROUP_SLOT, 1)
            if not self.is_main:  # a node runs no `start`
                self._serve_forks()
        return job

    def threads(self, resources: Resources, attempt: int, job: Job | None = None) -> int:
        return 1 if job and self.is_grouped(job) else int(min(resources.threads(attempt), self._node.cores))

    def mem_mb(self, resources: Resources, attempt: int) -> int:
        return int(min(resources.mem_mb(attempt), self._node.mem_mb))

    def minutes(self, resources: Resources, threads: int, attempt: int, job: Job | None = None) -> int:
        if job and self.is_grouped(job):
            # Members may bring the jobs that they wait for, so a full group has a few times its size.
            most = max(self._node.minutes / (3 * JOBS_IN_A_GROUP), 1)
            return int(min(resources.minutes(threads, attempt, grouped=True), most))
        return int(min(resources.minutes(threads, attempt), self._node.minutes))

    def is_grouped(self, job: Job) -> bool:
        return bool(job.group) and (not self.is_main or internals.heeds_groups(self.workflow))

    @cached_property
    def _node(self) -> cluster.Node:
        if not self.is_main:
            return cluster.Node(cores=available_cores())  # those that were booked
        partition = internals.slurm_partition(self.workflow)
        return cluster.Node() if partition is None else cluster.largest_node(partition)

    def _note_interrupts(self) -> None:
        earlier = signal.getsignal(signal.SIGINT)

        def note(*arguments: Any) -> None:
            self.interrupted = True
            earlier(*arguments)  # type: ignore[operator, misc]

        if callable(earlier):
            signal.signal(signal.SIGINT, note)

    def _serve_forks(self) -> None:
        able = sys.platform == "linux" and internals.runs_jobs_here(self.workflow)
        if self.flow.config.fork_server and able and not self._serving:
            self._serving = True
            fork_server.start()
