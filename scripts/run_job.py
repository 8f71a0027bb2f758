"""Run one cached job."""

from typing import Any

from nrlflow.steps.run import logged, run_step

job: Any = globals()["snakemake"]
with logged(job.params.order["title"], job.log[0]):
    run_step(job.params.order, job.output[0], job.threads, job.config["mirror"])
