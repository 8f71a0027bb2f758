"""Score one method or control on all splits of a task."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("evaluate", globals()["snakemake"])
