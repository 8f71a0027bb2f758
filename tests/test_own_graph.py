"""A user's files, awkward on purpose, from the command line to the page in a browser."""

import csv
import shlex
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from workflow_runner import finished_jobs, snakemake

ODD = [
    "</script><script>window.ran=1</script>",
    "=1+1",
    "a_b&c",
    "../x",
    "007",
    "7",
    "NA",
    "New York",
    "蛋白",
]
IDS = [*ODD, *(f"n{node}" for node in range(len(ODD), 34))]
LABELS = {"Mr. Hi": "<img src=x onerror=window.ran=1>", "Officer": r"=$\x$"}
EDGES = "my 'own' \"edges\" $x.csv"
SCRIPT = """import sys, numpy as np
ends = np.loadtxt(sys.argv[1], int)[:, :2]
np.savetxt(sys.argv[2], np.c_[range(34), np.bincount(ends.ravel(), minlength=34), np.ones(34)], "%d")
"""
METHODS = {
    "prone": {"dim": 4},
    r"<b>$\x$/..": {"command": f"{shlex.quote(sys.executable)} 'my degree.py' {{edges}} {{output}}"},
}
CONFIG = {
    "edges": EDGES,
    "labels": "labels.csv",
    "methods": METHODS,
    "tasks": ["classification", "visualization"],
}


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, club = tmp_path_factory.mktemp("a user's folder"), nx.karate_club_graph()
    write_rows(folder / EDGES, [("source", "target"), *((IDS[u], IDS[v]) for u, v in club.edges)])
    labelled = [(IDS[node], LABELS[faction]) for node, faction in club.nodes(data="club") if node != 1]
    write_rows(folder / "labels.csv", [("id", "label"), *labelled])
    (folder / "my degree.py").write_text(SCRIPT)
    snakemake(folder, config=CONFIG)
    return folder


def test_ids_come_back_unchanged_and_formulas_escaped(folder):
    stored = np.load(folder / "results/custom/embeddings/custom/prone.npz")
    assert sorted(stored["ids"]) == sorted(IDS)
    labels = pd.read_csv(folder / "results/custom/answers/custom/labels.csv")
    assert labels[["node", "label"]].to_numpy().tolist() == [["'=1+1", LABELS["Mr. Hi"]]]


def test_a_command_gets_the_graph_and_its_vectors_return_by_id(folder):
    [file] = folder.glob("results/custom/embeddings/custom/%3C*.npz")
    stored = np.load(file)
    degrees = {IDS[node]: degree for node, degree in nx.karate_club_graph().degree}
    assert dict(zip(stored["ids"], stored["vectors"][:, 0], strict=True)) == degrees


def test_new_contents_under_the_old_name_replace_all_results(folder):
    before = finished_jobs(folder).keys()
    write_rows(folder / EDGES, [("source", "target"), ("p", "q"), ("q", "r")])
    snakemake(folder, config={"edges": EDGES, "methods": {"prone": {"dim": 4}}})
    [stored] = map(np.load, folder.glob("results/custom/embeddings/*/*"))
    assert stored["ids"].tolist() == ["p", "q", "r"]
    assert not [path for path in folder.glob("results/custom/**/*.*") if b"New York" in path.read_bytes()]
    assert before < finished_jobs(folder).keys()


def test_a_bad_weight_stops_the_run_with_file_and_line(tmp_path):
    (tmp_path / "e.csv").write_text("source,target,weight\na,b,1\nb,c,-2\n")
    output = snakemake(tmp_path, "--config", "edges=e.csv", succeeds=False)
    assert "e.csv" in output.splitlines()[-1] and "line 3" in output and "Traceback" not in output
