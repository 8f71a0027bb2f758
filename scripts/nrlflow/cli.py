"""The `nrlflow` command: Snakemake with this workflow, in any folder."""

import sys

from nrlflow.home import WORKFLOW


def main() -> None:
    from snakemake.cli import main as snakemake

    snakemake([*sys.argv[1:], "--snakefile", str(WORKFLOW / "Snakefile")])
