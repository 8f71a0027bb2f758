"""Getting one file from the first source that has it intact."""

import os
import shutil
from pathlib import Path, PurePosixPath

from pydantic import Field, field_validator

from nrlflow.errors import InputError
from nrlflow.files import atomic, checksum_of
from nrlflow.progress import log
from nrlflow.settings import Settings

DOWNLOADS = Path("results/downloads")
TIMEOUT_SECONDS = 30


class RemoteFile(Settings):
    """`path` is the file's place in a mirror and in the download folder."""

    path: str
    checksum: str = Field(pattern=r"^(sha256|md5|git-blob):[0-9a-f]+$")
    urls: list[str] = Field(default_factory=list)

    @field_validator("path")
    @classmethod
    def _stay_inside(cls, path: str) -> str:
        if path.startswith("/") or ".." in PurePosixPath(path).parts:
            raise ValueError("must be relative and free of '..'")
        return path


def fetch(file: RemoteFile, target: Path, mirror: str | None = None) -> None:
    """Try a copy put in place by hand, then the mirror (a folder or base URL), then the public URLs."""
    mirror = mirror or os.environ.get("NRLFLOW_MIRROR")
    own_copy = DOWNLOADS / file.path
    sources = [str(own_copy)] if own_copy.exists() else []
    sources += [f"{mirror.rstrip('/')}/{file.path}"] if mirror else []
    failures = []
    for source in [*sources, *file.urls]:
        try:
            with atomic(target) as scratch:
                _copy(source, scratch)
                found = checksum_of(scratch, file.checksum.split(":")[0])
                if found != file.checksum:
                    raise OSError(f"corrupt: its checksum is {found}")
            return
        except OSError as error:
            failures.append(f"  {source}: {error.strerror or error}")
            log.info("skipping %s", failures[-1].strip())
    remedy = f"Put the file ({file.checksum}) at {own_copy} by hand, or set NRLFLOW_MIRROR."
    raise InputError("\n".join([f"Could not get {file.path}. Tried:", *failures, remedy]))


def _copy(source: str, target: Path) -> None:
    if source.startswith(("http://", "https://")):
        import pooch

        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(source, str(target), None)
    else:
        shutil.copyfile(Path(source).expanduser(), target)
