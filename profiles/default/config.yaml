# Snakemake reads this for every run. The default scheduler is slow on thousands of short jobs.
scheduler: greedy
keep-going: true
rerun-incomplete: true
quiet: [reason, host]
