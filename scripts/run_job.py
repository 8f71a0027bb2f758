"""The script of every rule. The job's order says which step of the library to run, and on what."""

import sys
from typing import Any

from nrlflow.pipeline import fork_server

rule: Any = globals()["snakemake"]
job = {"order": rule.params.order, "outputs": list(rule.output), "log_file": rule.log[0]}
sys.exit(fork_server.run({**job, "threads": rule.threads, "mirror": rule.config["mirror"]}))
