"""Pick the best settings of a search, on validation data."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("choose", globals()["snakemake"])
