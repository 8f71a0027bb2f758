"""The `nrlflow` command. This module is quick to import, so that help comes at once."""

import sys
from pathlib import Path

from nrlflow.cli import interrupt
from nrlflow.errors import InputError
from nrlflow.home import WORKFLOW as WORKFLOW

HELP = """\
nrlflow compares network embedding methods on your graph, and predicts labels and links with the best.

usage:
  nrlflow run EDGES [options]     your graph, from a file of edges; see nrlflow run --help
  nrlflow list methods            what --methods takes; also: list tasks, datasets, studies
  nrlflow STUDY                   a study, such as demo or a paper, through Snakemake
  nrlflow --version

examples:
  nrlflow run edges.csv                             suggest links, and map the graph
  nrlflow run edges.csv --labels labels.csv         also predict the missing labels
  nrlflow run edges.csv --methods node2vec prone    compare only these, beside the simple rules
  nrlflow run ratings.csv --bipartite --names movies.csv
  nrlflow demo                                      every method on small graphs; needs no download
  nrlflow deepwalk                                  reproduce that paper

A run ends with advice, and leaves report.html and the answers in results/<the file's stem>.

All other arguments go to Snakemake with nrlflow's workflow, on all cores unless --cores is given:
  nrlflow --configfile mine.yaml
  nrlflow --config edges=edges.csv --dry-run
snakemake --help lists those. nrlflow-cache shows and prunes the cached results."""


def main() -> None:
    arguments = sys.argv[1:]
    command = arguments[0] if arguments else "--help"
    interrupt.install()
    try:
        sys.exit(_dispatch(command, arguments))
    except BrokenPipeError:  # as under `| head`
        sys.stdout = None
        sys.exit(1)
    except (InputError, OSError) as error:
        sys.exit(f"nrlflow: {error}")
    finally:
        interrupt.exit_if_interrupted()


def _dispatch(command: str, arguments: list[str]) -> int:
    if command == "run":
        from nrlflow.cli.run import run

        return run(arguments[1:])
    if command == "list":
        from nrlflow.cli.listing import print_list

        print_list(arguments[1:])
    elif command in ("--version", "-v"):
        from importlib.metadata import version

        print("nrlflow", version("nrlflow"))
    elif command == "help" or {"--help", "-h"} & {command, *arguments}:
        print(HELP)
    elif Path(command).is_file() and "results" not in Path(command).parts:
        raise InputError(f"to run on this file, put run before it: nrlflow run {command}")
    else:
        from nrlflow.cli.launch import snakemake

        return snakemake(arguments)
    return 0
