import json

import pandas as pd

from workflow_runner import snakemake

CLAIM = {"better": "prone", "datasets": "a", "metric": "accuracy"}
STUDY = {
    "datasets": {name: {"source": "karate"} for name in "abc"},
    "methods": {"prone": {"dim": 4}, "spectral": {"dim": 2, "most_nodes": 33}},
    "tasks": [{"task": "classification", "train_ratios": [0.5], "methods": ["prone", "spectral", "random"]}],
    "claims": [
        {"text": "low", "figure_to_beat": 0.6, **CLAIM},
        {"text": "high", "figure_to_beat": 1, **CLAIM},
    ],
}


def test_standings_claims_and_their_record(tmp_path):
    snakemake(tmp_path, "results/logs/record/s.done", config={"studies": {"s": STUDY}})
    record = tmp_path / "results/reference/s"
    ranks = pd.read_csv(record / "tables/ranks.csv")
    assert ranks.groupby("method")["rank"].sum().to_dict() == {"prone": 3, "random": 6}
    assert pd.read_csv(record / "tables/claims.csv")["verdict"].tolist() == ["holds", "does not hold"]
    assert (record / "figures/ranks-classification.png").exists()
    assert json.loads((record / "stamp.json").read_text()).keys() == {"commit", "date", "machine", "versions"}
