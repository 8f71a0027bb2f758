"""Build a proximity matrix for a method to factorise."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("train", globals()["snakemake"])
