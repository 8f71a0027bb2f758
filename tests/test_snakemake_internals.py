"""Each use of Snakemake's internals still has its effect. Raise the version's upper bound when these pass."""

import json

import pytest

from nrlflow.pipeline.workflow import Workflow
from workflow_runner import ROOT, snakemake

CONFIG = {
    "studies": {
        "s": {"datasets": ["karate"], "methods": {"prone": {"sweep": {"dim": [2, 3, 4]}}}, "tasks": []}
    }
}
SNAKEFILE = """
import json, sys
sys.path.insert(0, {scripts!r})
from nrlflow.pipeline import snakemake_internals as internals

def inputs(wildcards):
    internals.lift_rate_limit(workflow)
    internals.make_again(workflow, Path("damaged"))
    return ["damaged", "kept", "missing"]

onstart:
    seen = {{
        "here": internals.runs_jobs_here(workflow),
        "due": sorted(map(str, internals.due_outputs(workflow, "make"))),
        "limited": workflow.scheduler.job_rate_limiter is not None,
    }}
    json.dump(seen, open("seen.json", "w"))

rule everything:
    input: inputs

rule make:
    output: directory("{{name}}")
    shell: "mkdir {{output}}"
"""


def prepare(folder):
    (folder / "Snakefile").write_text(SNAKEFILE.format(scripts=str(ROOT / "scripts")))
    for name in ("damaged", "kept"):
        (folder / name / "old").mkdir(parents=True)


def probe(folder, *arguments):
    prepare(folder)
    snakemake(folder, *arguments, root=folder)
    return json.loads((folder / "seen.json").read_text())


def test_due_outputs_making_again_and_the_lifted_rate_limit(tmp_path):
    assert probe(tmp_path) == {"here": True, "due": ["damaged", "missing"], "limited": False}
    assert list(tmp_path.glob("*/old")) == [tmp_path / "kept/old"]


def test_a_dry_run_lists_a_damaged_result_and_leaves_it(tmp_path):
    prepare(tmp_path)
    output = snakemake(tmp_path, "--dry-run", root=tmp_path)
    assert "output: damaged" in output and "output: kept" not in output
    snakemake(tmp_path, "--dag", root=tmp_path)
    assert (tmp_path / "damaged/old").exists()


def test_the_users_rate_limit_stays_and_other_software_is_noticed(tmp_path):
    seen = probe(tmp_path, "--max-jobs-per-timespan", "50/1s", "--sdm", "env-modules")
    assert seen["limited"] and not seen["here"]


@pytest.mark.parametrize("own_size", [None, 1])
def test_short_jobs_share_a_cluster_job(tmp_path, own_size):
    [group] = {job.group for job in Workflow(CONFIG).plan("s").embeddings.values()}
    options = ["--group-components", f"{group}={own_size}"] if own_size else []
    output = snakemake(tmp_path, "--dry-run", "--executor", "slurm", "--jobs", "9", *options, config=CONFIG)
    assert output.count(f"Group job {group}") == (3 if own_size else 1), output
