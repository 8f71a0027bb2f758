"""Write the study's report as one HTML page."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("page", globals()["snakemake"])
