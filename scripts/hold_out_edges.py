"""Hold out edges for the link tasks."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("split", globals()["snakemake"])
