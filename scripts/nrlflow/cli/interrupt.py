"""Ctrl-C: stop every job at once, and say in one line how to go on. Results are whole or absent anyway."""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MESSAGE = "Stopped. Run the same command again to resume: finished jobs are kept."
STATUS = 128 + signal.SIGINT
SECONDS_TO_TIDY = 1

interrupted = threading.Event()
before_message: list[Callable[[], None]] = []  # what clears the screen's last line


def install() -> None:
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # a shell has put the command in the background
        return
    screen = os.dup(2)  # a run sends descriptor 2 to its log

    def stop(*_: Any) -> None:
        signal.signal(signal.SIGINT, lambda *_: None)
        interrupted.set()
        for descriptor in (1, 2):  # Snakemake would report each stopped job as an error
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        _kill_jobs()
        for clear in before_message:
            clear()
        with suppress(OSError):
            os.write(screen, (("\r\x1b[K" if os.isatty(screen) else "") + MESSAGE + "\n").encode())
        timer = threading.Timer(SECONDS_TO_TIDY, _exit_now)
        timer.daemon = True
        timer.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)


def uninstall() -> None:
    """Leave Ctrl-C to Snakemake, which has to cancel the jobs on a cluster."""
    if callable(signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, signal.default_int_handler)


def exit_if_interrupted() -> None:
    if interrupted.is_set():
        atexit._run_exitfuncs()  # an ordinary exit would also wait for threads, and unload every library
        _exit_now()


def _kill_jobs() -> None:
    if psutil := sys.modules.get("psutil"):  # no job starts before it is imported
        with suppress(AttributeError):  # it is being imported
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()


def _exit_now() -> None:
    _kill_jobs()
    os._exit(STATUS)
