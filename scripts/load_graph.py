"""Load a registered data set from its downloads."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("graph", globals()["snakemake"])
