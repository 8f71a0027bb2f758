"""What this machine allows a process, and the refusal of work that would take days or fill the disk."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePosixPath

import psutil

from nrlflow.errors import TooLargeError

MAX_SECONDS = 24 * 3600
MAX_SHARE_OF_FREE_DISK = 0.8
# A file that is past both of these comes from a mistyped setting: DeepWalk's walks take 13 kB a node.
MAX_FILE_BYTES, MAX_FILE_BYTES_PER_NODE = 1e9, 1e6
HOW_TO_ALLOW = (
    "If you mean it, ask again with --allow-large (nrlflow run), allow_large: true (a config file) "
    "or allow_large=True (Python)."
)
CGROUPS, MEMBERSHIPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

_large_allowed = ContextVar("allow_large", default=False)


def memory_limit() -> int:
    """The bytes that this process may use, given its machine, its container and its SLURM job."""
    return min([psutil.virtual_memory().total, *_cgroup_limits(), *_slurm_limits()])


def _cgroup_limits() -> Iterator[int]:
    """Those of this process's control group and of all above it, under version 1 or 2."""
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers in ("", "memory"):
            group = PurePosixPath(path.lstrip("/"))
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # not mounted here, or "max"
                    yield int((CGROUPS / controllers / folder / name).read_text())


def _slurm_limits() -> Iterator[int]:
    """Not every cluster enforces a booking through control groups. A booking of 0 is the whole node."""
    per_node, per_core, cores = (
        int(os.environ.get(f"SLURM_{name}") or 0) for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if mebibytes := per_node or per_core * cores:
        yield mebibytes * 2**20


@contextmanager
def allowing_large(allowed: bool = True) -> Iterator[None]:
    """Lift the limits on time and disk for a block. The limit on memory stays."""
    token = _large_allowed.set(allowed or _large_allowed.get())
    try:
        yield
    finally:
        _large_allowed.reset(token)


def require_time(what: str, seconds: float, cause: str = "") -> None:
    if seconds > MAX_SECONDS:
        _refuse(f"{what} would take about {duration(seconds)}.", cause)


def require_disk(what: str, wanted: float, folder: Path, cause: str = "") -> None:
    folder = next(each for each in (folder.absolute(), *folder.absolute().parents) if each.exists())
    free = shutil.disk_usage(folder).free
    if wanted > MAX_SHARE_OF_FREE_DISK * free:
        _refuse(f"{what} would write about {amount(wanted)}, and {folder} has {amount(free)} free.", cause)


def require_proportion(what: str, file_bytes: float, nodes: int) -> None:
    if file_bytes > max(MAX_FILE_BYTES, MAX_FILE_BYTES_PER_NODE * nodes):
        _refuse(f"{what} would write {amount(file_bytes)} for only {nodes:,} nodes. Check its settings.")


def _refuse(*sentences: str) -> None:
    if not _large_allowed.get():
        raise TooLargeError(" ".join([*filter(None, sentences), HOW_TO_ALLOW]))


def duration(seconds: float) -> str:
    """In the largest unit of which there are two, as in "90 s" or "3 days"."""
    units = {"years": 365 * 86400, "days": 86400, "hours": 3600, "min": 60}
    unit, length = next(((unit, each) for unit, each in units.items() if seconds >= 2 * each), ("s", 1))
    return f"{seconds / length:,.0f} {unit}"


def amount(count: float) -> str:
    """A number of bytes, as in "40 MB" or "1.2 GB"."""
    if count < 1e9:
        return f"{max(count / 1e6, 1):.0f} MB"
    return f"{count / 1e9:,.{int(count < 1e10)}f} GB"
