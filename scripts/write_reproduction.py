"""Judge each published number against ours."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("reproduction", globals()["snakemake"])
