"""What a container or cluster job allows, and what is refused as too large."""

import shutil
import subprocess
import sys

import networkx as nx
import psutil
import pytest

import nrlflow
from nrlflow import limits
from nrlflow.errors import TooLargeError
from nrlflow.graph.read import read_dataset
from nrlflow.pipeline.cluster import Node, parse_nodes
from nrlflow.recipe import Need
from nrlflow.threads import available_cores
from nrlflow.train.registry import find_method
from nrlflow.train.run import check, check_step
from workflow_runner import ENVIRONMENT, ROOT

CLUB = nx.karate_club_graph()


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 3000}, 3000),
        ("0::/", {"memory.max": 2000}, 2000),
        ("4:memory:/docker/unmounted\n0::/", {"memory/memory.limit_in_bytes": 1000}, 1000),
        ("4:memory:/a", {"memory/a/memory.limit_in_bytes": 2**63}, psutil.virtual_memory().total),
    ],
)
def test_the_memory_of_a_container(tmp_path, monkeypatch, memberships, files, expected):
    for name, content in (files | {"memberships": memberships}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIPS", tmp_path / "memberships")
    assert limits.memory_limit() == expected


def test_the_booking_of_a_slurm_job(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    assert available_cores() == 1 and limits.memory_limit() == 100 * 2**20
    with pytest.raises(TooLargeError, match="allows 105 MB"):
        nrlflow.embed(nx.path_graph(10_000), "netmf")
    data, enhanced = read_dataset(nx.path_graph(10_000)), find_method("netmf+neu")
    need = Need(enhanced, enhanced.params())
    check_step("netmf+neu", need, data)  # this job has not booked the memory of the one before it
    with pytest.raises(TooLargeError):
        check("netmf+neu", need, data)


@pytest.mark.parametrize(
    ("method", "params", "cause"),
    [("line", {"samples": 10**15}, "years"), ("node2vec", {"walks": 10**6}, "would write")],
)
def test_python_refuses_what_is_too_large_until_it_is_asked_again(method, params, cause):
    for call in (nrlflow.embed, nrlflow.fit):
        with pytest.raises(TooLargeError, match=f"{cause}.*allow_large=True"):
            call(CLUB, method, **params)
    recipe = find_method(method)
    with limits.allowing_large():
        check(method, Need(recipe, recipe.params.parse(params, method)), read_dataset(CLUB))


def test_walks_that_would_fill_the_disk_are_refused(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    with pytest.raises(TooLargeError, match=r"would write about 11 MB, and .* has 1 MB free"):
        nrlflow.embed(CLUB, "node2vec", walks=1000, length=80)


def test_the_largest_node_of_a_partition():
    listed = "short* 8 16000 30:00\nshort* 4 64000 30:00\nlong 64 500000 2-01:00:00\nbare 2 1 infinite\n"
    assert parse_nodes(listed, "") == Node(4, 64000, 30)
    assert parse_nodes(listed, "short,long") == Node(64, 500000, 49 * 60)
    assert parse_nodes(listed, "bare") == Node(cores=2)
    assert parse_nodes("", "") == Node()


WITHOUT_UNIX = """
import builtins, os, sys
plain_import = builtins.__import__

def guarded(name, scope=None, *rest, **more):
    ours = (scope or {}).get("__name__", "").startswith("nrlflow")
    if name == "snakemake" or ours and name in ("resource", "fcntl", "pwd", "grp", "termios", "pty"):
        raise ImportError(name)
    return plain_import(name, scope, *rest, **more)

builtins.__import__ = guarded
import networkx as nx, nrlflow
for name in nrlflow.__all__:
    getattr(nrlflow, name)
for name in ("fork", "sched_getaffinity", "getuid", "killpg"):
    delattr(os, name)
club = nx.karate_club_graph()
labels = dict(club.nodes(data="club"))
nrlflow.fit(club, "spectral", dim=2, labels=labels).predict([0])
print(len(nrlflow.compare(club, labels=labels, methods=[], tasks=["classification"])) > 0)
"""


def test_the_python_interface_needs_nothing_that_windows_lacks():
    variables = ENVIRONMENT | {"PYTHONPATH": str(ROOT / "scripts")}
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_UNIX], env=variables, text=True) == "True\n"
