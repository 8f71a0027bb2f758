"""Count graphlet orbits, or find structurally similar nodes by those counts."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("train", globals()["snakemake"])
