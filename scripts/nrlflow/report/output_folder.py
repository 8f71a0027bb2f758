"""Refilling an output folder in which the user may keep files too."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nrlflow.files import atomic, checksum_of

WRITTEN = ".written.json"  # the name and checksum of each file that nrlflow put in the folder


@contextmanager
def refilled(folder: Path) -> Iterator[Path]:
    """Yield an empty scratch folder, whose files move to `folder` if the block succeeds.

    Of the other files in `folder`, only those go that an earlier call wrote and nobody has changed since.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as name:
        scratch = Path(name)
        yield scratch
        files = (path for path in scratch.rglob("*") if path.is_file())
        new = {path.relative_to(scratch).as_posix(): checksum_of(path) for path in files}
        old = _written(folder)
        _note(folder, [*old, *new.items()])  # both, in case the run is killed half way
        for file, checksum in old:
            if file not in new and (folder / file).is_file() and checksum_of(folder / file) == checksum:
                _remove(folder, file)
        for file in new:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(scratch / file, folder / file)
        _note(folder, list(new.items()))


def written_files(folder: Path) -> list[Path]:
    """The files that nrlflow put in the folder and that are still there, but for hidden ones."""
    paths = sorted({folder / file for file, _ in _written(folder)})
    return [path for path in paths if path.is_file() and not path.name.startswith(".")]


def _written(folder: Path) -> list[tuple[str, str]]:
    try:
        return [(file, checksum) for file, checksum in json.loads((folder / WRITTEN).read_text())]
    except (FileNotFoundError, ValueError):  # without the list, no file is known to be ours
        return []


def _note(folder: Path, files: list[tuple[str, str]]) -> None:
    with atomic(folder / WRITTEN) as scratch:
        scratch.write_text(json.dumps(sorted(set(files))))


def _remove(folder: Path, file: str) -> None:
    (folder / file).unlink()
    with suppress(OSError):  # a subfolder stays while anything is in it
        for parent in Path(file).parents[:-1]:
            (folder / parent).rmdir()
