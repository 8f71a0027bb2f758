"""The manual's examples, run as written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import nrlflow
from nrlflow.graph.generated import synthetic_citations
from nrlflow.pipeline.workflow import Config, Workflow
from nrlflow.train.registry import find_method, method_names
from workflow_runner import ROOT, copy_of_workflow, snakemake


def code_blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def follow(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    blocks = code_blocks(ROOT / "docs" / page)
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        elif language == "yaml":
            (folder / code.split()[1]).write_text(code)
        else:
            program, *arguments = shlex.split(code, comments=True)
            assert program == "nrlflow"
            monkeypatch.setenv("PYTHONPATH", str(ROOT / "scripts"))
            start = "from nrlflow.cli import main; main()"
            subprocess.run([sys.executable, "-c", start, *arguments], check=True)


def test_python_page(tmp_path, monkeypatch):
    follow("python.md", tmp_path, monkeypatch)


def test_the_notebook_runs_in_order_and_finds_the_planted_teams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in code_blocks(ROOT / "docs/tutorial.md"):
        if language == "python":
            exec(code, names)
    right = names["guesses"].groupby(names["confident"])["right"].mean()
    assert right[True] >= right[False] > 0.5
    assert names["grown"].predict(["Ada"])["label"].item() == "legal"


def test_tutorial(tmp_path, monkeypatch):
    follow("own-graph.md", tmp_path, monkeypatch)
    scores = pd.read_csv("results/custom/scores.csv")
    assert set(scores.query("method == 'hubs'")["task"]) == {
        "classification",
        "link_prediction",
        "recommendation",
    }
    assert sorted(path.stem for path in tmp_path.glob("results/custom/embeddings/custom/*")) == [
        "hubs",
        "node2vec",
    ]


@pytest.mark.parametrize("page", ["auto", "matrices", "sns", "text"])
def test_examples_of_the_methods(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = synthetic_citations()
    ids = data.graph.ids
    Path("abstracts.tsv").write_text(
        "".join(f"{node}\t{text}\n" for node, text in zip(ids, data.text, strict=True))
    )
    labels = dict(zip(ids, data.labels.members.indices.astype(str), strict=True))
    given = {
        "nrlflow": nrlflow,
        "graph": data.graph,
        "ids": ids,
        "vectors": np.eye(len(ids), 8),
        "labels": labels,
    }
    for language, code in code_blocks(ROOT / f"docs/methods/{page}.md"):
        if language == "python":
            exec(code, given)
        else:
            Workflow({"studies": {"s": {"datasets": ["karate"], **yaml.safe_load(code)}}}).plan("s")


def test_adding_a_method(tmp_path):
    root = copy_of_workflow(tmp_path)
    (_, code), (_, line) = code_blocks(ROOT / "docs/adding-a-method.md")
    (root / code.split()[1]).write_text(code)
    (root / "studies/one.yaml").write_text(f"datasets: [karate]\ntasks: [classification]\nmethods:\n{line}")
    snakemake(root, "one", root=root)
    scores = pd.read_csv(root / "results/one/scores.csv").query("metric == 'accuracy' and train_ratio == 0.5")
    assert scores.set_index("method")["mean"]["fastrp"] > 0.8


def test_the_configuration_page_has_the_keys_of_the_schema():
    table = (ROOT / "docs/configuration.md").read_text().partition("| target |")[0]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(Config.model_fields)


@pytest.mark.parametrize("name", method_names())
def test_each_parameter_of_a_method_is_documented(name):
    pages = " ".join(page.read_text() for page in ROOT.glob("docs/methods/*.md"))
    assert [key for key in find_method(name).params.model_fields if f"`{key}`" not in pages] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
