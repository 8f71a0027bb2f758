"""The fork server: a process with the library imported, of which each local job is a fork.

Importing NumPy, SciPy and numba takes a job over a second, and a study has up to thousands of jobs that
need less than that. A cluster job has a server of its own. Jobs in conda environments start on their own,
as all do with `fork_server: false`.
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

from nrlflow.pipeline.requests import OutputRequest, StepRequest

ADDRESS = "NRLFLOW_FORK_SERVER"
PRELOADED = (
    "nrlflow.pipeline.runner",
    "nrlflow.pipeline.steps.train",
    "nrlflow.pipeline.steps.choose",
    "nrlflow.evaluate.classification",
    "nrlflow.evaluate.link_prediction",
    "nrlflow.train.methods.node2vec",
    "joblib",
    "pandas",
    "scipy.sparse.csgraph",
)


def start() -> None:
    """Start the process, for as long as this one lives. Only this user can reach its socket."""
    folder = tempfile.mkdtemp(prefix="nrlflow-", dir="/tmp")  # a socket's path must be short
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ[ADDRESS] = f"{folder}/socket"
    with socket.create_server(os.environ[ADDRESS], family=socket.AF_UNIX) as listener:
        code = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve()"
        command = [sys.executable, "-P", "-c", code, str(Path(__file__).parents[2]), str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    atexit.register(server.communicate)


def run(request: StepRequest | OutputRequest, log_file: str) -> int:
    """Run a job, forked if that is possible, and return its exit status."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(
            signal.SIGINT, signal.SIG_DFL
        )  # at once, even inside compiled code, and with no traceback
    if ADDRESS not in os.environ:
        return _run_here(request, log_file)
    with Client(os.environ[ADDRESS]) as connection:
        connection.send((request, log_file, dict(os.environ)))
        try:
            return int(connection.recv())
        except EOFError:
            print(f"{request.title}: killed, perhaps for want of memory.", file=sys.stderr)
            return 1


def serve() -> None:
    # The server ends with Snakemake. Ctrl-C ends a fork and its commands, unless Snakemake ignores it.
    ignored = signal.signal(signal.SIGINT, signal.SIG_IGN) is signal.SIG_IGN
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    _exit_when_closed(0)
    _preload()
    listener = socket.socket(fileno=int(sys.argv[2]))
    while True:
        with Connection(listener.accept()[0].detach()) as connection:
            if os.fork() == 0:
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    signal.signal(signal.SIGINT, signal.SIG_IGN if ignored else signal.SIG_DFL)
                    request, log_file, variables = connection.recv()
                    _adopt_environment(variables)
                    _exit_when_closed(connection.fileno())
                    status = _run_here(request, log_file)
                    sys.stdout.flush()
                    connection.send(status)
                finally:
                    os._exit(0)


def _adopt_environment(variables: dict[str, str]) -> None:
    """Snakemake sets TMPDIR, OMP_NUM_THREADS and the like for the job's script, and not for the server."""
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None  # so that tempfile looks at TMPDIR again


def _preload() -> None:
    import gc

    from nrlflow.jit import warm_up
    from nrlflow.machine import versions

    warm_up()
    for module in PRELOADED:
        import_module(module)
    versions()
    gc.freeze()


def _exit_when_closed(descriptor: int) -> None:
    def wait() -> None:
        try:
            os.read(descriptor, 1)
        finally:
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _run_here(request: StepRequest | OutputRequest, log_file: str) -> int:
    from nrlflow.pipeline.runner import run_logged

    return run_logged(request, log_file)
