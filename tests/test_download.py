import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from nrlflow.errors import InputError
from nrlflow.pipeline.download.fetch import RemoteFile, checksum_of, fetch
from workflow_runner import snakemake

CONTENT = b"1 2\n2 3\n3 1\n"
CHECKSUM = "sha256:" + hashlib.sha256(CONTENT).hexdigest()


requested = []


class Moody(SimpleHTTPRequestHandler):
    """Under /503-2 it answers 503 twice and then serves /good. With `cut`, it hangs up in mid-file."""

    def do_GET(self):
        place = self.path.split("/")[1]
        requested.append(place)
        fault, _, times = place.partition("-")
        if not times or requested.count(place) > int(times):
            self.path = self.path.replace(place, "good") if times else self.path
            super().do_GET()
        elif fault == "cut":
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT[:5])
        else:
            self.send_error(int(fault))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves tiny/edges.txt intact under /good and cut short under /corrupt."""
    requested.clear()
    monkeypatch.setattr("nrlflow.pipeline.download.fetch.PAUSES", (0.01, 0.01, 0.01))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NRLFLOW_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, content in (("good", CONTENT), ("corrupt", CONTENT[:5])):
        (tmp_path / name / "tiny").mkdir(parents=True)
        (tmp_path / name / "tiny/edges.txt").write_bytes(content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Moody, directory=tmp_path)) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def remote(server, *places):
    urls = [f"{server}/{place}/tiny/edges.txt" for place in places]
    return RemoteFile(path="tiny/edges.txt", checksum=CHECKSUM, urls=urls)


def test_corrupt_and_missing_copies_give_way_to_the_next(server):
    fetch(remote(server, "missing", "good"), Path("got/file"), mirror=f"{server}/corrupt")
    assert Path("got/file").read_bytes() == CONTENT


@pytest.mark.parametrize("place", ["503-2", "429-2", "cut-2"])
def test_a_passing_failure_is_tried_again_and_a_lasting_one_is_not(server, place):
    fetch(remote(server, "missing", place, "corrupt"), Path("got/file"))
    assert Path("got/file").read_bytes() == CONTENT
    assert requested == ["missing", place, "corrupt", place, place]


def test_a_server_that_stays_busy_is_given_up(server):
    with pytest.raises(InputError, match="503"):
        fetch(remote(server, "503-9"), Path("got/file"))
    assert len(requested) == 4


@pytest.mark.parametrize("mirror", ["good", "{server}/good/"])
def test_a_mirror_is_a_folder_or_an_address(server, monkeypatch, mirror):
    monkeypatch.setenv("NRLFLOW_MIRROR", mirror.format(server=server))
    fetch(remote(server), Path("got/file"))
    assert Path("got/file").read_bytes() == CONTENT


def test_failure_leaves_nothing_and_names_each_address(server):
    file = remote(server, "corrupt", "missing")
    with pytest.raises(InputError) as error:
        fetch(file, Path("got/file"))
    assert all(url in str(error.value) for url in file.urls)
    assert list(Path("got").iterdir()) == []


def test_the_workflow_says_where_to_put_the_file_and_then_takes_it(server, tmp_path):
    files = {"edges": remote(server, "corrupt").model_dump()}
    config = {
        "datasets": {"tiny": {"title": "Tiny", "nodes": 3, "arcs": 6, "files": files}},
        "studies": {"small": {"datasets": ["tiny"], "methods": [], "tasks": []}},
    }
    output = snakemake(tmp_path, config=config, succeeds=False)
    assert "results/downloads/tiny/edges.txt" in output and "Traceback" not in output
    Path("results/downloads/tiny").mkdir(parents=True)
    Path("results/downloads/tiny/edges.txt").write_bytes(CONTENT)
    snakemake(tmp_path, config=config)
    assert "<b>3</b>edges" in Path("results/small/report.html").read_text()
    shutil.rmtree("results")
    for _ in range(2):  # nor may Snakemake's record of the good run make the marked report pass
        snakemake(tmp_path, config=config, succeeds=False)


def test_git_blob_checksum_is_gits(tmp_path):
    (tmp_path / "file").write_bytes(b"hello\n")
    assert checksum_of(tmp_path / "file", "git-blob") == "git-blob:ce013625030ba8dba906f756967f9e9ca394464a"
