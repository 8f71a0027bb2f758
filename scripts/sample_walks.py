"""Sample random walks."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("train", globals()["snakemake"])
