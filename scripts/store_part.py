"""File the graph, attributes or labels of the user's data under their own content."""

from nrlflow.pipeline.rule_scripts import run_step

run_step("part", globals()["snakemake"])
