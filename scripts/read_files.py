"""Read the user's own files."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("read", globals()["snakemake"])
