"""From the `snakemake` object of a rule's script to a running job. This module is quick to import."""

import os
import sys
from pathlib import Path
from typing import Any

from nrlflow.pipeline import fork_server
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.pipeline.requests import OutputRequest, StepRequest

# An environment variable and not a param, since a changed param makes Snakemake run the job again.
PLANNED_AT = "NRLFLOW_PLANNED_AT"


def run_step(step: str, snakemake: Any) -> None:
    """Run `nrlflow.pipeline.steps.<step>` on the rule's named inputs, and exit with its status."""
    job = snakemake.params.job
    # A planned input that the rule does not declare is an error here, and not a silently missing part.
    given = {role: snakemake.input[role] for role in job["roles"]}
    folders = {
        role: list(map(Path, [paths] if isinstance(paths, str) else paths)) for role, paths in given.items()
    }
    request = StepRequest(
        step,
        job["title"],
        job["spec"],
        JobInputs.from_named(folders),
        Path(snakemake.output[0]),
        Path(job["checkpoint"]),
        snakemake.threads,
        snakemake.config["mirror"],
        job["code"],
        float(os.environ.get(PLANNED_AT, 0)),
    )
    sys.exit(fork_server.run(request, snakemake.log[0]))


def write_output(writer: str, snakemake: Any, copies: str | None = None) -> None:
    """Run `nrlflow.report.<writer>` for the rule's study, and exit with its status."""
    job = snakemake.params.job
    request = OutputRequest(
        writer,
        job["title"],
        job["manifest"],
        Path(job["folder"]),
        snakemake.threads,
        Path(copies) if copies else None,
    )
    sys.exit(fork_server.run(request, snakemake.log[0]))
