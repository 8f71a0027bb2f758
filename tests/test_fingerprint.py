import pytest

from nrlflow import fingerprint
from nrlflow.files import atomic

SOURCES = {
    "__init__": "def load():\n    from nrlflow import other\n",
    "top": "def f():\n    from nrlflow import used\n",
    "used": '"""Text."""\nX = 1\n',
    "other": "Y = 1\n",
}


def hash_with(tmp_path, monkeypatch, **edits):
    (tmp_path / "nrlflow").mkdir(exist_ok=True)
    for name, source in (SOURCES | edits).items():
        (tmp_path / f"nrlflow/{name}.py").write_text(source)
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path / "nrlflow")
    monkeypatch.setattr(fingerprint, "_parse", fingerprint._parse.__wrapped__)
    try:
        return fingerprint.code_hash.__wrapped__("nrlflow.top")
    finally:
        monkeypatch.undo()


@pytest.mark.parametrize(
    ("edits", "changes"),
    [
        ({"used": '"""Text."""\nX = 2\n'}, True),
        ({"used": '"""Other text."""\n\n# A comment.\nX = (1)\n'}, False),
        ({"other": "Y = 2\n"}, False),
        ({"__init__": "Z = 3\n"}, True),
    ],
)
def test_only_imported_code_changes_the_hash(tmp_path, monkeypatch, edits, changes):
    assert (hash_with(tmp_path, monkeypatch) != hash_with(tmp_path, monkeypatch, **edits)) == changes


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="disk"), atomic(tmp_path / "file") as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
