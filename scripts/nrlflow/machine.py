"""What a measurement was made with."""

import os
import platform
import re
import resource
from importlib.metadata import version
from pathlib import Path

import psutil

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "networkx")


def machine() -> str:
    from llvmlite.binding import get_host_cpu_name

    cpu, memory = f"{platform.machine()} ({get_host_cpu_name()})", psutil.virtual_memory().total / 2**30
    return f"{platform.system()} on {cpu}, {os.cpu_count()} cores, {memory:.0f} GiB"


def versions(*others: str) -> dict[str, str]:
    return {"Python": platform.python_version(), **{name: version(name) for name in (*LIBRARIES, *others)}}


def peak_mb() -> float:
    """This process's largest resident memory so far."""
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would report the peak of the process that started this one
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
