"""Fetch one file of a registered data set."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("download", globals()["snakemake"])
