"""Telling a live run from a killed one, so that the next needs no `--unlock`.

Snakemake's locks are files that outlive a kill. So each run also holds a lock of the operating system,
which ends with its process.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from nrlflow.pipeline.store import Store

LOCK = Path(".snakemake/nrlflow.lock")
SNAKEMAKE_LOCKS = Path(".snakemake/locks")


@cache
def _lock_file(path: Path) -> IO[str]:
    """Open for as long as the process lives."""
    path.parent.mkdir(exist_ok=True)
    return path.open("a+")


@contextmanager
def exclusive() -> Iterator[bool]:
    """Yield whether no other run is live in this folder; if so, none starts during the block.

    Afterwards this process counts as a live run. On a file system without locks, Snakemake's own decide.
    """
    file = _lock_file(LOCK.absolute())
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        alone = True
    except BlockingIOError:
        alone = False
    except OSError:
        alone = not any(SNAKEMAKE_LOCKS.glob("*"))
    try:
        yield alone
    finally:
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_SH)


def clear_stale_locks(store: Store) -> None:
    """Remove Snakemake's locks on the store if their run is dead. Those of another workflow stay."""
    with exclusive() as alone:
        for lock in SNAKEMAKE_LOCKS.glob("*.lock") if alone else ():
            if str(store.cache) in lock.read_text("utf-8"):
                lock.unlink()
