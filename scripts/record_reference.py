"""Copy a study's numbers and figures to results/reference."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("reference", globals()["snakemake"])
