"""The `nrlflow` command, as it is typed."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import networkx as nx
import pandas as pd
import psutil
import pytest

from nrlflow.cli import arguments, listing
from nrlflow.errors import InputError, nearest
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.pipeline import out_folder
from nrlflow.pipeline.workflow import Config
from workflow_runner import ENVIRONMENT, ROOT, finished_jobs

VARIABLES = ENVIRONMENT | {"PYTHONPATH": str(ROOT / "scripts")}
NRLFLOW = [sys.executable, "-c", "from nrlflow.cli import main; main()"]
PRUNE = [sys.executable, "-c", "from nrlflow.cache import main; main()", "--prune"]
VECTORS_ONLY = ["--set", "methods.spectral.dim=2", "--tasks"]


def nrlflow(folder, *words, status=0, **variables):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run([*NRLFLOW, *words], cwd=folder, env=VARIABLES | variables, **streams)
    assert done.returncode == status and "Traceback" not in done.stdout, done.stdout
    return done.stdout


def write_graph(path, graph=None):
    path.parent.mkdir(exist_ok=True)
    nx.write_edgelist(graph or nx.karate_club_graph(), path, data=False, delimiter=",")
    return path


def test_help_and_version_are_our_own(tmp_path):
    text = nrlflow(tmp_path, "--help")
    assert len(text.splitlines()) < 30 and "nrlflow run EDGES" in text
    assert re.fullmatch(r"nrlflow \d[\w.]+\n", nrlflow(tmp_path, "--version"))
    write_graph(tmp_path / "e.csv")
    assert "nrlflow run e.csv" in nrlflow(tmp_path, "e.csv", status=1)
    assert os.listdir(tmp_path) == ["e.csv"]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("methods", {"auto", "deepwalk", "adamic_adar"}),
        ("tasks", {"recommendation"}),
        ("datasets", {"karate", "cora"}),
        ("studies", {"demo", "cane"}),
    ],
)
def test_lists_have_a_described_line_for_each(kind, names, capsys):
    listing.print_list([kind])
    lines = [line.split(None, 1) for line in capsys.readouterr().out.splitlines()]
    assert all(len(line) == 2 for line in lines) and names <= dict(lines).keys()


def test_every_reading_option_is_a_flag(capsys):
    with pytest.raises(SystemExit):
        arguments.parse(["--help"])
    shown = capsys.readouterr().out
    assert all(arguments.flag(key) in shown for key in ReadOptions.model_fields)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--bipartite", {"bipartite": True}),
        ("--bipartite=true --no-header", {"bipartite": True, "header": False}),
        ("--directed false --seed 3", {"directed": False, "seed": 3}),
        ("--set bipartite=true labels=1e3", {"bipartite": True, "labels": "1e3"}),
        ("--labels -l.csv --names [a]=b.csv", {"labels": "-l.csv", "names": "[a]=b.csv"}),
        ("--methods prone,line netmf --tasks", {"methods": ["prone", "line", "netmf"], "tasks": []}),
        ("--methods prone line --set methods.line.order=1", {"methods": {"prone": {}, "line": {"order": 1}}}),
        ("--columns source=no weight=false", {"columns": {"source": "no", "weight": False}}),
        ("--set columns=[on,off]", {"columns": {"source": "on", "target": "off", "weight": False}}),
    ],
)
def test_arguments_become_the_configuration(words, expected):
    config = Config.parse(arguments.parse(["e.csv", *words.split()])[1], "config")
    assert config.model_dump(exclude_defaults=True) == {"edges": "e.csv", **expected}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "needs a file of edges"),
        ("e.csv --lables l.csv", "did you mean '--labels'"),
        ("e.csv l.csv", "Labels follow --labels"),
        ("e.csv bipartite=true", "write --set bipartite=true"),
        ("e.csv --cores 0", "a number from 1"),
    ],
)
def test_mistakes_in_the_arguments(words, message):
    with pytest.raises(InputError, match=message):
        arguments.parse(words.split())


def test_a_name_is_suggested_only_when_it_is_close():
    names = ["cene", "cane", "line", "youtube", "node2vec", "dim"]
    for word, name in {"Node2Vek": "node2vec", "dimension": "dim", "youtub": "youtube"}.items():
        assert nearest(word, names) == f"did you mean {name!r}?"
    for word in ("gcn", "pubmed", "sage"):
        assert nearest(word, names) == f"choose from {', '.join(names)}."
        assert nearest(word, names, "list them.") == "list them."
    assert nearest("x", map(str, range(5000))) == "there are 5,000, such as '0', '1', '2'."


def test_each_graph_gets_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def folder_of(name, nodes, wanted=None):
        edges = write_graph(Path(name), nx.path_graph(nodes))
        folder = out_folder.choose(edges, wanted)
        out_folder.claim(folder, edges)
        return folder.as_posix()

    assert folder_of("a/e.csv", 3) == "results/e"
    assert folder_of("b/e.csv", 4) == "results/e-2"
    assert folder_of("a/e.tsv", 5) == "results/e-3"
    assert folder_of("b/e.csv", 6) == "results/e-2"  # edited
    assert folder_of("c/e.csv", 3) == "results/e"  # moved
    for stem in ("demo", "cache", "Reference", "custom", "logs"):
        assert folder_of(f"{stem}.csv", 3) == f"results/{stem}-2"
    Path("mine").mkdir()
    Path("mine/scores.csv").touch()
    for wanted, message in {
        "results/e": "another graph, e.csv",
        "mine": "other results",
        "results/cache/x": "its own files",
        "demo.csv": "not a folder",
    }.items():
        with pytest.raises(InputError, match=message):
            folder_of("other.csv", 9, Path(wanted))


def test_a_run_from_start_to_end(tmp_path):
    write_graph(tmp_path / "-my club=1.csv")
    labels = nx.karate_club_graph().nodes(data="club")
    (tmp_path / "l.csv").write_text("".join(f"{node},{club}\n" for node, club in list(labels)[4:]))
    words = ["run", "-my club=1.csv", "--labels", "l.csv", "--methods", "prone", "--tasks", "classification"]
    assert "Estimate  about" in nrlflow(tmp_path, *words, "--dry-run")
    assert not (tmp_path / "results").exists()
    output, folder = nrlflow(tmp_path, *words), tmp_path / "results/-my club=1"
    assert len(output.splitlines()) < 25 and "34 nodes, 78 edges, 30 labelled nodes" in output
    [advice] = pd.read_csv(folder / "advice.csv").itertuples()
    assert re.search(rf"Advice +Classification: .*{advice.method}.*{advice.score:.3f}", output)
    assert "Report    results/-my club=1/report.html" in output and (folder / "report.html").exists()
    assert list(pd.read_csv(folder / "answers/custom/labels.csv")["node"]) == [0, 1, 2, 3]
    jobs = finished_jobs(tmp_path)
    assert "a few seconds" in nrlflow(tmp_path, *words) and finished_jobs(tmp_path) == jobs


def test_pruning_keeps_what_a_run_elsewhere_uses_and_no_home_is_needed(tmp_path):
    here, out = tmp_path / "here", tmp_path / "a {b} c"
    write_graph(here / "e.csv")
    nowhere = {"HOME": str(here / "e.csv"), "XDG_CACHE_HOME": ""}
    nrlflow(here, "run", "e.csv", "--out", out, *VECTORS_ONLY, **nowhere)
    jobs = finished_jobs(here)
    subprocess.run(PRUNE, cwd=here, env=VARIABLES, check=True)
    assert finished_jobs(here) == jobs and (out / "embeddings/custom/spectral.npz").exists()
    out.rename(tmp_path / "gone")
    subprocess.run(PRUNE, cwd=here, env=VARIABLES, check=True)
    assert jobs and not finished_jobs(here)


def test_a_failed_job_is_told_with_its_message(tmp_path):
    write_graph(tmp_path / "e.csv")
    methods = "methods=" + json.dumps({"broken": {"command": "false {output}"}})
    output = nrlflow(tmp_path, "run", "e.csv", "--set", methods, "--tasks", status=1)
    assert re.search(r"Failed +own on the graph: Your command failed", output), output


def test_days_of_work_are_refused_at_once(tmp_path):
    write_graph(tmp_path / "e.csv")
    words = ["run", "e.csv", "--set", f"methods.line.samples={10**15}", "--dry-run"]
    assert re.search(r"years.*line on .*--allow-large", nrlflow(tmp_path, *words, status=1))
    assert "years on" in nrlflow(tmp_path, *words, "--allow-large")
    old_way = ["--config", "edges=e.csv", "methods={node2vec: {walks: 1000000}}", "tasks=[]"]
    assert "allow_large: true" in nrlflow(tmp_path, *old_way, status=1)
    assert not finished_jobs(tmp_path)


@pytest.mark.parametrize(
    "words",
    [["run", "e.csv", "--configfile", "slow.yaml"], ["--configfile", "slow.yaml"]],
    ids=["run", "old"],
)
def test_ctrl_c_in_a_terminal(tmp_path, words):
    write_graph(tmp_path / "e.csv")
    method = {"command": "sh -c 'touch started; sleep 600' {output}"}
    config = {"edges": "e.csv", "methods": {"slow": method}, "tasks": []}
    (tmp_path / "slow.yaml").write_text(json.dumps(config))
    pid, terminal = pty.fork()
    if not pid:
        os.chdir(tmp_path)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execve(sys.executable, [*NRLFLOW, *words], VARIABLES)
    try:
        while not (tmp_path / "started").exists():
            if select.select([terminal], [], [], 0.1)[0]:
                os.read(terminal, 10_000)  # raises if the command has ended
        jobs, shown, pressed = psutil.Process(pid).children(recursive=True), b"", time.monotonic()
        os.write(terminal, b"\x03")
        with suppress(OSError):
            while chunk := os.read(terminal, 10_000):
                shown += chunk
        waited = time.monotonic() - pressed
    finally:
        os.close(terminal)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 130 and waited < 3
    assert shown.endswith(b"to resume: finished jobs are kept.\r\n") and b"Traceback" not in shown
    assert not [job for job in jobs if job.is_running() and job.status() != psutil.STATUS_ZOMBIE]
    assert not list(tmp_path.glob("results/*/report.html"))
