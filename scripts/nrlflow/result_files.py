"""The names of the files in a job's result folder, which the pipeline writes and the report reads."""

RECORD = "job.json"
DATA = "data.npz"
AUDIT = "audit.json"
PAIRS = "pairs.npz"
EMBEDDING = "embedding.npz"
INTERMEDIATE = "intermediate"
CHOICE = "choice.json"
SCORES = "scores.csv"
MEASURED = "measured.json"

USED = "jobs.txt"  # in a study's tables: the cached results behind them
