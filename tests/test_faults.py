"""Whatever stops a run, the next one ends with the bytes of an undisturbed run."""

import os
import random
import shutil
import signal
import time
from base64 import urlsafe_b64encode
from contextlib import suppress

import networkx as nx
import pytest

from workflow_runner import needs, snakemake, start

CONFIG = {
    "edges": "edges.txt",
    "methods": {"node2vec": {"dim": 16}, "prone+neu": {"dim": 8}},
    "tasks": [{"task": "link_prediction", "methods": ["node2vec", "prone+neu"], "repeats": 2}],
}


def prepared(folder):
    folder.mkdir(exist_ok=True)
    nx.write_edgelist(nx.powerlaw_cluster_graph(300, 3, 0.5, seed=0), folder / "edges.txt", data=False)
    return folder


def results(folder):
    """All but what records time."""
    study = folder / "results/custom"
    assert (study / "report.html").read_text().rstrip().endswith("</html>")
    files = [study / "scores.csv", *study.glob("embeddings/*/*"), *study.glob("answers/*/*")]
    return {file.relative_to(study): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = prepared(tmp_path_factory.mktemp("undisturbed"))
    snakemake(folder, config=CONFIG)
    return results(folder)


@pytest.mark.parametrize(("seed", "kill"), [(0, os.killpg), (1, os.kill)], ids=["all", "snakemake alone"])
def test_kills_at_random_moments(tmp_path, undisturbed, seed, kill):
    rng, folder, kills = random.Random(seed), prepared(tmp_path), 0
    for _ in range(5):
        run, jobs = start(folder, config=CONFIG), rng.randint(1, 5)
        while jobs and (line := run.stdout.readline()):
            jobs -= line.startswith("Job ") and "stats" not in line
        time.sleep(rng.uniform(0, 0.5))
        with suppress(ProcessLookupError):
            kill(run.pid, signal.SIGKILL)
        kills += run.wait() == -signal.SIGKILL
        run.stdout.close()
    snakemake(folder, config=CONFIG)
    assert kills >= 3
    assert results(folder) == undisturbed


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_writes_no_page(tmp_path, stop):
    slow = {"command": "sh -c 'touch started; sleep 3' {output}"}
    run = start(prepared(tmp_path), config={"edges": "edges.txt", "methods": {"slow": slow}, "tasks": []})
    while run.poll() is None and not (tmp_path / "started").exists():
        time.sleep(0.05)
    (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
    assert "Run the same command again to resume" in run.communicate()[0]
    assert not (tmp_path / "results/custom/report.html").exists()


def test_two_runs_at_once(tmp_path, undisturbed):
    folder = prepared(tmp_path)
    runs = [start(folder, config=CONFIG), start(folder, "--configfile", "mine.yaml")]
    outputs = [run.communicate()[0] for run in runs]
    assert any(run.returncode == 0 for run in runs), outputs
    snakemake(folder, config=CONFIG)
    assert results(folder) == undisturbed


@needs(shutil.which("unshare") and os.geteuid() == 0, "root, to mount a small disk")
@pytest.mark.parametrize("kilobytes", [300, 1400])
def test_a_full_disk(tmp_path, undisturbed, kilobytes):
    small, roomy = tmp_path / "small", prepared(tmp_path / "roomy")
    small.mkdir()
    on_small_disk = (
        f'mount -t tmpfs -o size={kilobytes}k none ../small && cp ./* ../small && cd ../small && "$@"; '
        "status=$?; cp -a . ../roomy; exit $status"
    )
    launcher = ["unshare", "--mount", "sh", "-c", on_small_disk, "sh"]
    config = CONFIG | {"allow_large": True}  # or the run would be refused before it starts
    assert "No space left" in snakemake(roomy, config=config, launcher=launcher, succeeds=False)
    snakemake(roomy, config=CONFIG)
    assert results(roomy) == undisturbed


def test_a_kill_just_after_a_job_has_made_its_result(tmp_path, undisturbed):
    """Snakemake still has the job down as incomplete. Running it again must not be all that it does."""
    folder = prepared(tmp_path)
    snakemake(folder, "--until", "walks", config=CONFIG)
    made = [path.relative_to(folder) for path in folder.glob("results/cache/walks/*/*")]
    assert made
    for path in made:
        marker = folder / ".snakemake/incomplete" / urlsafe_b64encode(bytes(path)).decode()
        marker.write_text('{"external_jobid": null}')
    snakemake(folder, config=CONFIG)
    assert results(folder) == undisturbed
