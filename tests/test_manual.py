"""The manual's examples, run as written."""

import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import nrlflow
from nrlflow.graph.generated import synthetic_citations
from nrlflow.pipeline.workflow import Config, Workflow
from nrlflow.train.registry import find_method, method_names
from workflow_runner import ENVIRONMENT, ROOT, copy_of_workflow, needs, snakemake


def code_blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    assert program in ("nrlflow", "nrlflow-cache", "snakemake")
    if program == "snakemake":  # as from a checkout
        snakemake(Path.cwd(), *arguments)
    else:
        start = f"from nrlflow.{'cli' if program == 'nrlflow' else 'cache'} import main; main()"
        environment = ENVIRONMENT | {"PYTHONPATH": str(ROOT / "scripts")}
        subprocess.run([sys.executable, "-c", start, *arguments], check=True, env=environment)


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
            run_command(code)


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """The files that the examples name, and the graph behind them."""
    monkeypatch.chdir(tmp_path)
    data = synthetic_citations()
    ids, classes = data.graph.ids, data.labels.members.indices
    edges = pd.DataFrame(ids[data.graph.edges()[0]], columns=["source", "target"])
    for name in ("edges", "routes"):
        edges.to_csv(f"{name}.csv", index=False)
    edges.replace(
        {"source": {edges["source"][0]: "ada"}, "target": {edges["target"].iloc[-1]: "Alien"}}
    ).to_csv("ratings.csv", index=False)
    labels = pd.DataFrame({"id": ids, "label": [f"topic {each}" for each in classes]})[::2]
    labels.to_csv("labels.csv", index=False)
    labels.rename(columns={"label": "state"}).assign(city="Paris").to_csv("airports.csv", index=False)
    pd.DataFrame({"id": ids, "length": list(map(len, data.text))}).to_csv("features.csv", index=False)
    pd.Series(data.text, ids).to_csv("abstracts.tsv", sep="\t", header=False)
    return data


def test_the_readme_in_python(example_files):
    (code,) = [code for language, code in code_blocks(ROOT / "README.md") if language == "python"]
    names = {}
    exec(code, names)
    assert len(names["model"].predict()) == len(names["embedding"].ids) // 2


@pytest.mark.parametrize("page", ["README.md", "docs/inputs.md"])
def test_commands_on_a_graph_are_understood(page, example_files):
    """Whole runs are slow, and tested elsewhere."""
    lines = [
        line for language, code in code_blocks(ROOT / page) if language == "sh" for line in code.splitlines()
    ]
    (line,) = [line for line in lines if ".csv" in line]
    run_command(line.partition("#")[0] + " --dry-run")


def test_the_study_page_builds_one_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (_, first), (_, command), *later = code_blocks(ROOT / "docs/studies.md")
    config = yaml.safe_load(first)
    study = config["studies"]["mine"]
    for keys in (yaml.safe_load(code) for _, code in later if "figures:" in code or "claims:" in code):
        study |= keys | {"methods": study["methods"] | keys.get("methods", {})}
    Path("mine.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    run_command(command)
    assert len(pd.read_csv("results/mine/tables/claims.csv")) == len(study["claims"])
    for figure in study["figures"]:
        assert list(Path("results/mine/figures").glob(f"{figure['name']}*.png"))
    for line in dict(code_blocks(ROOT / "docs/workflow.md"))["sh"].splitlines():
        run_command(line)


@pytest.mark.parametrize(
    "page",
    [
        "studies",
        "scoring",
        "standard-splits",
        "methods/matrices",
        "methods/sns",
        pytest.param("methods/networks", marks=needs(find_spec("torch_geometric"), "the extra gnn")),
    ],
)
def test_parts_of_studies_can_be_planned(page):
    parts = [yaml.safe_load(code) for kind, code in code_blocks(ROOT / f"docs/{page}.md") if kind == "yaml"]
    assert parts
    for keys in parts:
        if not (page == "studies" and keys.keys() & {"studies", "figures", "claims"}):
            assert Workflow({"studies": {"s": {"datasets": ["karate"], **keys}}}).plan("s").targets()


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


@pytest.mark.parametrize(
    "page",
    [
        "inputs",
        *(f"methods/{name}" for name in ("auto", "auto-labels", "auto-links", "matrices", "sns", "text")),
    ],
)
def test_examples_in_python(page, example_files):
    graph = example_files.graph
    given = {
        "nrlflow": nrlflow,
        "graph": graph,
        "ids": graph.ids,
        "vectors": np.eye(graph.n_nodes, 8),
        "labels": "labels.csv",
    }
    examples = [code for language, code in code_blocks(ROOT / f"docs/{page}.md") if language == "python"]
    assert examples
    for code in examples:
        exec(code, given)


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
