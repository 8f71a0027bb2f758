"""Getting one file from the first source that has it intact."""

import os
import shutil
import time
from pathlib import Path, PurePosixPath

from pydantic import Field, field_validator

from nrlflow.errors import InputError
from nrlflow.files import atomic, checksum_of
from nrlflow.progress import log
from nrlflow.settings import Settings

DOWNLOADS = Path("results/downloads")
TIMEOUT_SECONDS = 30
PAUSES = (1, 3, 6)  # seconds before each further round of tries
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}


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
    """Try a copy put in place by hand, then the mirror (a folder or base URL), then the public URLs.

    If none has the file, those whose failure may pass are tried again after a pause.
    """
    mirror = mirror or os.environ.get("NRLFLOW_MIRROR")
    own_copy = DOWNLOADS / file.path
    sources = [str(own_copy)] if own_copy.exists() else []
    sources += [f"{mirror.rstrip('/')}/{file.path}"] if mirror else []
    sources += file.urls
    failures: dict[str, OSError] = {}
    for pause in (0, *PAUSES):
        if pause and sources:
            log.info("trying %s again in %g s", file.path, pause)
            time.sleep(pause)
        for source in sources:
            try:
                return _get(source, target, file.checksum)
            except OSError as error:
                failures[source] = error
                log.info("skipping %s: %s", source, error.strerror or error)
        sources = [source for source in sources if _may_pass(failures[source])]
    tried = [f"  {source}: {error.strerror or error}" for source, error in failures.items()]
    remedy = f"Put the file ({file.checksum}) at {own_copy} by hand, or set NRLFLOW_MIRROR."
    raise InputError("\n".join([f"Could not get {file.path}. Tried:", *tried, remedy]))


def _get(source: str, target: Path, checksum: str) -> None:
    with atomic(target) as scratch:
        if source.startswith(("http://", "https://")):
            import pooch

            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(source, str(scratch), None)
        else:
            shutil.copyfile(Path(source).expanduser(), scratch)
        found = checksum_of(scratch, checksum.split(":")[0])
        if found != checksum:
            raise OSError(f"corrupt: its checksum is {found}")


def _may_pass(error: OSError) -> bool:
    """A busy server or a broken connection may recover. A missing or a wrong file will not."""
    # Only the HTTP library's errors have a response, which is None if no answer came.
    if not hasattr(error, "response"):
        return False
    return error.response is None or error.response.status_code in PASSING_STATUSES
