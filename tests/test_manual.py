"""The manual's examples, run as written."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from workflow_runner import ROOT


def follow(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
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


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
