"""Make one of a study's own outputs from the cached results."""

from importlib import import_module
from pathlib import Path
from typing import Any

from nrlflow.report.results import Results
from nrlflow.steps.run import logged
from nrlflow.threads import use_threads

job: Any = globals()["snakemake"]
order = job.params.order
with logged(order["title"], job.log[0]), use_threads(job.threads):
    import_module(order["module"]).write(Results(order["manifest"]), *map(Path, job.output))
