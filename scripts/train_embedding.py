"""Train one method on a graph or a split of it."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("train", globals()["snakemake"])
