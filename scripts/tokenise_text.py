"""Split the nodes' text into words."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("train", globals()["snakemake"])
