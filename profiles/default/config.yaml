# Snakemake reads this for every run. The default scheduler is slow on thousands of short jobs.
scheduler: greedy
scheduler-subsample: 100
keep-going: true
rerun-incomplete: true
# Keys and params hash the code and the inputs. Snakemake's own triggers for those would rerun everything
# after a reinstall, and the jobs that file a graph after a change to its labels.
rerun-triggers: [mtime, params, software-env]
quiet: [reason, host]
