"""The folder that `nrlflow run` writes to, which belongs to one graph.

Snakemake reaches it through a link in the cache. So the folder may have any name, and the links tell
`nrlflow-cache` which results are in use.
"""

import json
import os
from itertools import count
from pathlib import Path

from nrlflow.errors import InputError
from nrlflow.files import checksum_of
from nrlflow.fingerprint import digest
from nrlflow.home import shipped_studies
from nrlflow.pipeline.defaults import CUSTOM
from nrlflow.pipeline.outputs import OUTPUTS
from nrlflow.pipeline.store import Store

OWNER = ".graph.json"  # names the edge file whose results the folder holds
STORE_FOLDERS = ("cache", "logs", "benchmarks", "reference")


def choose(edges: Path, wanted: Path | None) -> Path:
    """`wanted`, or else results/<stem>, or the first of <stem>-2, <stem>-3… that is this graph's or free."""
    root = Store().root
    if wanted is not None:
        if any(wanted.resolve().is_relative_to((root / name).resolve()) for name in STORE_FOLDERS):
            raise InputError(f"--out: nrlflow keeps its own files in {wanted}. Choose another folder.")
        if obstacle := _obstacle(wanted, edges):
            raise InputError(f"--out: {wanted} {obstacle}. Choose another folder, or delete that one.")
        return wanted
    stem = Path(edges.stem if edges.suffix in (".gz", ".bz2", ".xz", ".zip") else edges.name).stem
    stem = stem.strip(". ") or "graph"
    reserved = {*STORE_FOLDERS, CUSTOM, *shipped_studies()}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    folders = (root / name for name in names if name.lower() not in reserved)
    return next(folder for folder in folders if not _obstacle(folder, edges))


def store_for(folder: Path) -> Store:
    """The store whose study `custom` is this folder, once `claim` has made the link."""
    return Store(link=digest(_from_here(folder))[:8])


def claim(folder: Path, edges: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    owner = {"file": edges.name, "place": _place(edges, folder), "checksum": checksum_of(edges)}
    try:
        with (folder / OWNER).open("x") as file:
            json.dump(owner, file)
    except FileExistsError:  # from an earlier run, or from one that started beside this one
        if obstacle := _obstacle(folder, edges):
            raise InputError(f"{folder} {obstacle}. Run again.") from None
        (folder / OWNER).write_text(json.dumps(owner))
    link = store_for(folder).study(CUSTOM)
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.resolve() != folder.resolve():
        if link.is_dir() and not link.is_symlink():  # a copy of the cache has turned the link into a folder
            link.rename(link.with_name(f"copied-{os.getpid()}"))
        link.unlink(missing_ok=True)
        inside = folder.resolve().is_relative_to(Path.cwd())  # then the two can be moved together
        link.symlink_to(
            os.path.relpath(folder.resolve(), link.parent.resolve()) if inside else folder.resolve()
        )


def require_unclaimed(store: Store, study: str) -> None:
    """Keep a study from replacing what `nrlflow run` wrote to a folder of its name."""
    if not store.link and (store.study(study) / OWNER).exists():
        raise InputError(
            f"{store.study(study)} holds the results of nrlflow run. Move that folder, or rename the study."
        )


def _obstacle(folder: Path, edges: Path) -> str:
    """Why this graph's results cannot go to the folder, or "". An edited or moved file is the same graph."""
    if os.path.lexists(folder) and not folder.is_dir():
        return "is not a folder"
    try:
        owner = json.loads((folder / OWNER).read_text())
    except (FileNotFoundError, ValueError):
        taken = [path for paths in OUTPUTS.values() for path in paths if (folder / path).exists()]
        return f"holds other results, such as {taken[-1]}" if taken else ""
    if owner["place"] == _place(edges, folder) or owner["checksum"] == checksum_of(edges):
        return ""
    return f"holds the results of another graph, {owner['file']}"


def _place(edges: Path, folder: Path) -> str:
    """A hash, since results get passed on and a path may be private."""
    return digest(os.path.relpath(edges.parent.resolve() / edges.name, folder.resolve()))


def _from_here(folder: Path) -> str:
    return os.path.relpath(folder.resolve())
