"""Say for each task which method to use, and what to expect of it."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("advice", globals()["snakemake"])
