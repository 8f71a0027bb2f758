"""Take the measurements behind one figure."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("analyse", globals()["snakemake"])
