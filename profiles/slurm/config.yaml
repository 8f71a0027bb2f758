# Needs the extra: pip install ".[slurm]". docs/clusters.md shows how to name an account and a partition.
executor: slurm
jobs: 100 # queued or running at a time
cores: 16 # the most that one cluster job takes
local-cores: 2
retries: 2 # each asks for more memory, time and threads
latency-wait: 60 # for a shared file system to show a result
