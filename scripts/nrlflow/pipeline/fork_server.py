"""A warm process that local jobs are forked from.

Importing NumPy, SciPy and numba takes a job over a second, and a study has up to thousands of jobs that
need less than that. Jobs on clusters or in conda environments start on their own.
"""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

ADDRESS = "NRLFLOW_WARM_SOCKET"
PRELOADED = (
    "nrlflow.pipeline.runner",
    "nrlflow.pipeline.steps.train",
    "nrlflow.pipeline.steps.choose",
    "nrlflow.evaluate.classification",
    "nrlflow.evaluate.link_prediction",
    "nrlflow.train.methods.node2vec",
    "pandas",
    "scipy.sparse.csgraph",
)


def start() -> None:
    """Start the process, for as long as this one lives. Only this user can reach its socket."""
    folder = tempfile.mkdtemp(prefix="nrlflow-", dir="/tmp")  # a socket's path must be short
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ[ADDRESS] = f"{folder}/socket"
    with socket.create_server(os.environ[ADDRESS], family=socket.AF_UNIX) as listener:
        code = "import sys; sys.path.insert(0, sys.argv[1]); from nrlflow.pipeline import fork_server; fork_server.serve()"
        command = [sys.executable, "-P", "-c", code, str(Path(__file__).parents[2]), str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    atexit.register(server.communicate)


def run(job: dict[str, Any]) -> int:
    """Run a job, forked if that is possible, and return its exit status."""
    if ADDRESS not in os.environ:
        return _run_here(job)
    with Client(os.environ[ADDRESS]) as connection:
        connection.send(job)
        try:
            return int(connection.recv())
        except EOFError:
            print(f"{job['order']['title']}: killed, perhaps for want of memory.", file=sys.stderr)
            return 1


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # each process here ends when the one that it serves does
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    _exit_when_closed(0)
    _preload()
    listener = socket.socket(fileno=int(sys.argv[2]))
    while True:
        with Connection(listener.accept()[0].detach()) as connection:
            if os.fork() == 0:
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    job = connection.recv()
                    _exit_when_closed(connection.fileno())
                    status = _run_here(job)
                    sys.stdout.flush()
                    connection.send(status)
                finally:
                    os._exit(0)


def _preload() -> None:
    import gc

    from nrlflow.jit import warm_up

    warm_up()
    for module in PRELOADED:
        import_module(module)
    gc.freeze()


def _exit_when_closed(descriptor: int) -> None:
    def wait() -> None:
        try:
            os.read(descriptor, 1)
        finally:
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _run_here(job: dict[str, Any]) -> int:
    from nrlflow.pipeline.runner import run_job

    return run_job(**job)
