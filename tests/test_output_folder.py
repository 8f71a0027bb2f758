import pytest

from nrlflow.report.output_folder import WRITTEN, refilled


def fill(folder, files):
    with refilled(folder) as scratch:
        put(scratch, files)


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != WRITTEN)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_only_our_outdated_and_unchanged_files_go(tmp_path):
    put(tmp_path, {"before.txt": "mine"})
    fill(tmp_path, {"a/old": "1", "b/old": "1", "edited": "1", "again": "1"})
    put(tmp_path, {"b/notes": "mine", "edited": "mine"})
    fill(tmp_path, {"again": "2"})
    assert contents(tmp_path) == {"before.txt": "mine", "b/notes": "mine", "edited": "mine", "again": "2"}
    assert not (tmp_path / "a").exists()


def test_a_failed_writer_changes_nothing(tmp_path):
    fill(tmp_path / "out", {"old": "1"})
    with pytest.raises(ZeroDivisionError), refilled(tmp_path / "out") as scratch:
        put(scratch, {"old": "2", "new": "2"})
        raise ZeroDivisionError
    assert contents(tmp_path) == {"out/old": "1"}
    fill(tmp_path / "out", {})
    assert contents(tmp_path) == {}


def test_a_damaged_list_removes_nothing(tmp_path):
    fill(tmp_path, {"old": "1"})
    (tmp_path / WRITTEN).write_text('[["ol')
    fill(tmp_path, {"new": "2"})
    assert contents(tmp_path) == {"old": "1", "new": "2"}
