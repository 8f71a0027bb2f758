"""Measure every ratio that the docs state: `make benchmark`, or `python benchmarks/run.py [NAME ...]`.

A name is a file of this folder, or one case of it, as in `engine.tree`. Each case has its own process.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from harness import THREADS
from nrlflow.machine import machine, peak_mb, versions
from nrlflow.threads import use_threads

FILES = (
    "workflow",
    "estimate",
    "cluster",
    "interface",
    "engine",
    "node2vec",
    "wide",
    "scoring",
    "matrices",
    "graphlets",
    "sns",
    "cane",
    "reading",
    "networks",
)


def run(file: str, case: str) -> None:
    with use_threads(THREADS):
        import_module(file).CASES[case]()
    print(f"  [{file}.{case}: peak {peak_mb():,.0f} MB, with the peers that ran in its process]", flush=True)


if __name__ == "__main__":
    cases = [(file, case) for file in FILES for case in import_module(file).CASES]
    names = {*FILES, *map(".".join, cases)}
    if not names.issuperset(asked := sys.argv[1:] or FILES):
        sys.exit(f"Choose from: {' '.join(sorted(names))}")
    libraries = ", ".join(" ".join(pair) for pair in versions("gensim", "orbitsi", "torch").items())
    print(f"{machine()}; {THREADS} threads; {libraries}", flush=True)
    for file, case in cases:
        if file in asked or f"{file}.{case}" in asked:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                process.submit(run, file, case).result()
