"""A job's key changes with all that its result depends on, and with nothing else."""

import sys
from pathlib import Path

import networkx as nx
import pytest

from nrlflow.errors import InputError
from nrlflow.fingerprint import imported_modules
from nrlflow.pipeline import in_process, runner
from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.steps import read
from nrlflow.pipeline.workflow import Workflow
from workflow_runner import ROOT

CLUB = nx.karate_club_graph()
FILES = {"edges": "edges.csv", "labels": "labels.csv", "features": "features.csv"}
METHODS = ["node2vec+neu", "tadw", "auto"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {
        "edges.csv": [("source", "target"), *CLUB.edges],
        "labels.csv": [("id", "label"), *CLUB.nodes(data="club")],
        "features.csv": [
            ("id", "degree", "odd"),
            *((node, degree, node % 2) for node, degree in CLUB.degree),
        ],
    }
    for name, rows in tables.items():
        Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new, 1))


def jobs(**config):
    plan = Workflow({**FILES, "methods": METHODS, **config}).plan("custom")
    return {job.path: job for job in with_upstream(plan.targets())}


def new_jobs(before, **config):
    return {(job.rule, job.name) for path, job in jobs(**config).items() if path not in before}


def test_planning_writes_nothing(tmp_path):
    jobs()
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES.values())


def test_one_label_changes_only_what_reads_labels():
    before = jobs()
    edit("labels.csv", "0,Mr. Hi", "0,Officer")
    changed = new_jobs(before)
    scored = {name for rule, name in changed if rule == "evaluate"}
    assert "classification-node2vec+neu" in scored
    assert all(name.startswith("classification-") for name in scored)
    assert {job for job in changed if job[0] not in ("evaluate", "read", "part")} == {("train", "auto")}


def test_one_feature_changes_only_what_reads_attributes():
    before = jobs()
    edit("features.csv", "0,16,0", "0,15,0")
    changed = new_jobs(before)
    assert ("train", "tadw") in changed and ("train", "node2vec") not in changed
    assert not {rule for rule, _ in changed} & {"walks", "split", "graphlets"}


def test_one_edge_changes_all_training():
    before = jobs()
    edit("edges.csv", "\n0,2\n", "\n2,1\n")
    assert not [path for path, job in jobs().items() if path in before and job.rule != "part"]


def test_moved_files_change_only_their_description(tmp_path):
    before = jobs()
    moved = {kind: str(Path(name).rename(tmp_path / f"new {name}")) for kind, name in FILES.items()}
    assert new_jobs(before, **moved) == {("read", "files"), ("part", "description")}


def test_a_file_that_is_saved_while_it_is_read_is_refused(monkeypatch):
    def read_after_a_save(*arguments, **options):
        edit("labels.csv", "0,Mr. Hi", "0,Officer")
        return read_dataset(*arguments, **options)

    edit(
        "labels.csv", "id,label", "node,label"
    )  # a file that this process has planned with is not read again
    read_dataset = read.read_dataset
    monkeypatch.setattr(read, "read_dataset", read_after_a_save)
    with pytest.raises(InputError, match=r"labels\.csv changed after the run had started"):
        jobs()


def test_a_plug_in_that_is_saved_after_planning_stores_nothing():
    Path("mine.py").write_text("def embed(graph):\n    return graph.adjacency.toarray()[:, :2]\n")
    flow = Workflow({**FILES, "methods": {"mine": {"function": "mine.py:embed"}}, "tasks": []})
    [job] = flow.plan("custom").embeddings.values()
    edit("mine.py", ":2", ":3")
    with pytest.raises(InputError, match=r"mine\.py changed"):
        in_process.run_jobs([job], flow.store, threads=1)
    assert not flow.store.result(job).exists()


def test_every_module_that_a_job_executes_is_in_its_key(monkeypatch):
    """Modules that are imported by name escape the code hash unless the planner lists them."""
    methods = {"auto+neu": {"dim": 4}, "prone": {"search": {"dim": [2, 4]}}}
    tasks = [
        {"task": "classification", "repeats": 1, "train_ratios": [0.5], "reserve": 0.2},
        *({"task": task, "repeats": 1} for task in ("link_prediction", "recommendation")),
    ]
    figure = {"name": "f", "caption": "", "analysis": "orbit_counts", "dataset": "mine"}
    study = {"datasets": ["mine"], "methods": methods, "tasks": tasks, "figures": [figure]}
    flow = Workflow({"datasets": {"mine": FILES}, "studies": {"s": study}})
    targets, executed = flow.plan("s").targets(), {}

    def traced(spec, inputs, output, checkpoint, mirror):
        """The runner builds a `Step` just before it calls the step."""
        called = executed[output.name] = set()

        def trace(frame, event, argument):
            if frame.f_code.co_name == "__exit__" and frame.f_back.f_code is runner.run_step.__code__:
                sys.settrace(None)
            elif not importing(frame):
                called.add(frame.f_globals.get("__name__", ""))

        sys.settrace(trace)
        return step_class(spec, inputs, output, checkpoint, mirror)

    def importing(frame):
        """Only the library's own frames are worth the search."""
        while frame and frame.f_code.co_filename.startswith(str(ROOT / "scripts")):
            if frame.f_code is runner.run_step.__code__:
                return False
            frame = frame.f_back
        return frame is not None and frame.f_code.co_filename.startswith("<frozen importlib")

    step_class = runner.Step
    monkeypatch.setattr(runner, "Step", traced)
    try:
        in_process.run_jobs(targets, flow.store, threads=1)
    finally:
        sys.settrace(None)
    for job in with_upstream(targets):
        # An input's key is part of this one, unless it is the checksum of the input's content.
        hashed = [
            module for each in with_upstream([job], lambda each: not each.content) for module in each.code
        ]
        covered = {name for module in hashed for name in imported_modules(module)}
        ours = {name for name in executed[Path(job.path).name] if name.startswith("nrlflow.")}
        assert f"nrlflow.pipeline.steps.{job.step}" in ours
        assert job.content or ours - covered == set(), job.title
