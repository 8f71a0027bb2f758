"""Running Snakemake on nrlflow's workflow, in this process."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from nrlflow.cli import interrupt
from nrlflow.home import WORKFLOW
from nrlflow.threads import available_cores

SPARE_CACHE = Path(".snakemake/user-cache")


def snakemake(arguments: list[str]) -> int:
    """Return the exit status. Unless the arguments or a profile say otherwise, jobs get all cores."""
    # Snakemake's `main` is these calls, with no way to see what a profile has set.
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    provide_cache_folder()
    try:
        parser, args = parse_args(["--snakefile", str(WORKFLOW / "Snakefile"), *arguments])
        if args.executor not in (None, "local", "dryrun", "touch"):
            interrupt.uninstall()
        elif args.cores is None and args.jobs is None:
            args.cores = available_cores()
        return 0 if args_to_api(args, parser) else 1
    except Exception as error:
        print_exception(error)
        return 1


def provide_cache_folder() -> None:
    """Snakemake, matplotlib and our compiled code need a cache folder, which is under the home folder."""
    try:
        folder = user_cache_path()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        os.environ["XDG_CACHE_HOME"] = str(SPARE_CACHE.absolute())
        os.environ.setdefault("MPLCONFIGDIR", str(SPARE_CACHE.absolute() / "matplotlib"))


@contextmanager
def output_to(log: Path) -> Iterator[None]:
    """Send all that this process and its children print to a file."""
    log.parent.mkdir(parents=True, exist_ok=True)
    screen = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    sys.stdout.flush()
    with log.open("w") as file:
        for descriptor in screen:
            os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        for descriptor, saved in screen.items():
            if not interrupt.interrupted.is_set():
                os.dup2(saved, descriptor)
            os.close(saved)
