# Snakemake reads this for every run. The default scheduler is slow on thousands of short jobs.
scheduler: greedy
scheduler-subsample: 100
keep-going: true
rerun-incomplete: true
quiet: [reason, host]
