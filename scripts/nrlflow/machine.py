"""What a measurement was made with."""

import os
import platform
import re
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "networkx")


@cache
def machine() -> str:
    """BLAS picks its kernel by the CPU or the environment, and both speed and rounding depend on it."""
    import numpy  # noqa: F401  (only a BLAS that is loaded is listed)
    from llvmlite.binding import get_host_cpu_name
    from threadpoolctl import threadpool_info

    kernels = {
        each.get("architecture") or each["internal_api"]
        for each in threadpool_info()
        if each["user_api"] == "blas"
    }
    blas = "/".join(sorted(kernels)) or "unknown"
    cpu, memory = f"{platform.machine()} ({get_host_cpu_name()})", psutil.virtual_memory().total / 2**30
    return f"{platform.system()} on {cpu}, {os.cpu_count()} cores, {memory:.0f} GiB, BLAS kernel {blas}"


@cache
def versions(*others: str) -> dict[str, str]:
    return {"Python": platform.python_version(), **{name: version(name) for name in (*LIBRARIES, *others)}}


def environment() -> dict[str, Any]:
    """What each job stamps on its result."""
    return {"machine": machine(), "versions": versions()}


def peak_mb() -> float:
    """This process's largest resident memory so far."""
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would report the peak of the process that started this one
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
