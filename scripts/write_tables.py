"""Write scores.csv, and the tables as CSV, Markdown and LaTeX."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("tables", globals()["snakemake"])
