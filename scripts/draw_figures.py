"""Draw the figures."""

from nrlflow.pipeline.rule_scripts import write_output

snakemake = globals()["snakemake"]
write_output("figures", snakemake, copies=snakemake.output.copies)
