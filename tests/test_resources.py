from graphlib import TopologicalSorter

import numpy as np
import pytest

from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.workflow import Workflow


def planned_jobs(nodes, methods, tasks):
    file = {"path": "made/up.txt", "checksum": "sha256:" + "0" * 64, "urls": []}
    config = {
        "datasets": {"g": {"title": "g", "nodes": nodes, "arcs": 6 * nodes, "files": {"edges": file}}},
        "studies": {"s": {"datasets": ["g"], "methods": methods, "tasks": tasks}},
    }
    return list(with_upstream(Workflow(config).plan("s").targets()))


def jobs(nodes, **methods):
    return {job.rule: job for job in planned_jobs(nodes, methods, [])}


def request(job, attempt=1):
    threads = job.resources.threads(attempt)
    return job.resources.mem_mb(attempt), job.resources.minutes(2, attempt), threads


def test_requests_follow_size_parameters_and_attempt():
    base = jobs(15_000, deepwalk={"walks": 4})["train"]
    larger = jobs(600_000, deepwalk={"walks": 10})["train"]
    wider = jobs(15_000, deepwalk={"walks": 4, "dim": 8192})["train"]
    for more in (request(larger), request(wider), request(base, attempt=2)):
        assert all(new > old for new, old in zip(more, request(base), strict=True))


def test_only_large_vectors_of_splits_are_temporary():
    def rules(nodes):
        planned = planned_jobs(nodes, {"prone": {}}, ["link_prediction"])
        return sorted(job.rule for job in planned if job.name == "prone")

    assert rules(10_000) == ["train"] * 4
    assert rules(100_000) == ["train"] + ["train_large_split"] * 3


@pytest.mark.parametrize(
    ("nodes", "edges", "labels", "expected"),
    [(500, 2000, 5, (10, 3)), (9000, 40_000, 5, (3, 2)), (2500, 70_000, 500, (1, 1))],
)
def test_a_large_test_set_gets_fewer_splits(tmp_path, nodes, edges, labels, expected):
    np.savetxt(tmp_path / "e.txt", np.random.default_rng(0).integers(nodes, size=(edges, 2)), "%d")
    (tmp_path / "l.txt").write_text("".join(f"{node} c{node % labels}\n" for node in range(nodes)))
    config = {"edges": str(tmp_path / "e.txt"), "labels": str(tmp_path / "l.txt"), "methods": ["prone"]}

    def repeats(config):
        return {
            row.task.entry.task: row.task.protocol.repeats for row in Workflow(config).plan("custom").scores
        }

    found = repeats(config)
    assert (found["classification"], found["link_prediction"]) == expected
    assert repeats(config | {"tasks": [{"task": "recommendation", "repeats": 4}]}) == {"recommendation": 4}


@pytest.mark.parametrize("study", ["demo", "neu", "leaderboard"])
def test_groups_hold_one_family_and_never_wait_for_themselves(study):
    planned = list(with_upstream(Workflow({}).plan(study).targets()))
    waits, families = {}, {}
    for job in planned:
        unit = job.group or job.key
        waits.setdefault(unit, set()).update({each.group or each.key for each in job.inputs} - {unit})
        assert families.setdefault(unit, job.family) == job.family
    assert len(list(TopologicalSorter(waits).static_order())) < 0.8 * len(planned)


def test_the_forecast_gains_from_cores_only_as_far_as_jobs_can_use_them():
    file = {"path": "made/up.txt", "checksum": "sha256:" + "0" * 64, "urls": []}
    config = {
        "datasets": {"g": {"title": "g", "nodes": 50_000, "arcs": 300_000, "files": {"edges": file}}},
        "studies": {
            "s": {"datasets": ["g"], "methods": {"deepwalk": {"walks": 10, "length": 40}}, "tasks": []}
        },
    }
    flow = Workflow(config)
    one, many = flow.forecast(["s"], 1), flow.forecast(["s"], 1000)
    assert one.seconds == pytest.approx(one.core_seconds)
    assert one.seconds / 16 < many.seconds < one.seconds
    assert one.disk_bytes > 4 * 50_000 * (10 * 40 + 128)
