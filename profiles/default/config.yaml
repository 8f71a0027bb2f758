# Snakemake reads this for every run. The default scheduler is slow on thousands of short jobs.
scheduler: greedy
scheduler-subsample: 100
keep-going: true
rerun-incomplete: true
# Keys and orders hash the code. Snakemake's own trigger goes by dates, and would rerun all after a reinstall.
rerun-triggers: [mtime, params, input, software-env]
quiet: [reason, host]
