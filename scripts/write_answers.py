"""Predict labels, links and neighbours, each with the method that won its task."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("answers", globals()["snakemake"])
