"""Copy each method's vectors for the whole graph out of the cache."""

from nrlflow.pipeline.rule_scripts import write_output

write_output("embeddings", globals()["snakemake"])
