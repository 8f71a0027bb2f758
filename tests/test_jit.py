"""What `nrlflow.jit` takes from numba's private parts must keep its effect."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numba import TypingError

from nrlflow import jit
from nrlflow.fingerprint import PACKAGE
from nrlflow.graphlets.bits import lowest_one, ones

PROBE = """
from nrlflow.constant import VALUE
from nrlflow.jit import kernel

@kernel()
def read():
    return VALUE
"""
REPORT = "from nrlflow.probe import read; print(read(), sum(read.stats.cache_hits.values()))"


@pytest.fixture
def run(tmp_path):
    """Runs a program on a small copy of the package, in which a kernel reads another file's constant."""
    package = tmp_path / "nrlflow"
    package.mkdir()
    for name in ("jit", "fingerprint", "files"):
        shutil.copy(PACKAGE / f"{name}.py", package)
    for name, source in {"__init__": "", "constant": "VALUE = 1", "probe": PROBE}.items():
        (package / f"{name}.py").write_text(source)

    def program(code, **variables):
        environment = os.environ | {"PYTHONPATH": "", "NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
        command = [sys.executable, "-B", "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return (done.stdout + done.stderr).strip()

    return program


def test_an_edit_between_import_and_call_leaves_no_stale_machine_code(run):
    edit = "import pathlib; pathlib.Path('nrlflow/constant.py').write_text('VALUE = 2'); "
    assert run("import nrlflow.probe; " + edit + REPORT) == "1 0"
    assert run(REPORT) == "2 0"
    assert run(REPORT) == "2 1"


def test_an_unwritable_home_only_costs_the_cache(run, tmp_path):
    (tmp_path / "home").touch()
    assert run(REPORT, HOME=str(tmp_path / "home"), NUMBA_CACHE_DIR="", XDG_CACHE_HOME="") == "1 0"


def test_warming_up_loads_what_the_first_call_would(run):
    loaded = "print('numba.np.linalg' in sys.modules, end=' ')"
    assert run(f"import sys; from nrlflow import jit; {loaded}; jit.warm_up(); {loaded}") == "False True"


def test_the_timer_counts_compiling_and_not_running():
    double = jit.kernel()(lambda x: 2 * x)
    with jit.compile_timer() as first:
        double(1)
    with jit.compile_timer() as second:
        double(1)
    assert first() > 0 == second()


def test_a_kernel_without_reference_counts_cannot_allocate():
    with pytest.raises((TypingError, RuntimeError), match="NRT"):
        jit.kernel(allocates=False)(lambda: np.zeros(3).sum())()


def test_a_helper_has_no_wrapper_and_is_inlined():
    lowest = jit.inlined(lambda word: ones(word) + np.int64(lowest_one(word)))
    assert jit.kernel()(lambda word: lowest(word))(0b101000) == 2 + 3
    code = lowest.inspect_llvm(lowest.signatures[0])
    assert "alwaysinline" in code
    assert not re.search(r"define.*(cpython|cfunc)", code)


def test_no_other_file_uses_numbas_private_parts():
    private = re.compile(r"numba\.core|\b_nrt\b|no_c(python|func)_wrapper")
    assert [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text())] == ["jit.py"]


def test_fresh_and_cached_kernels_give_the_same_bytes(tmp_path):
    code = """
import hashlib, nrlflow
from nrlflow.graph.generated import synthetic_citations
for method, params in [("cane", {"epochs": 2}), ("node2vec", {}), ("prone", {})]:
    model = nrlflow.fit(synthetic_citations(), method, dim=32, **params)
    chances = model.probabilities(range(400)).to_numpy()
    print(hashlib.sha256(model.embedding.vectors.tobytes() + chances.tobytes()).hexdigest())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(PACKAGE.parent)}
    fresh, cached = (subprocess.check_output([sys.executable, "-c", code], env=environment) for _ in range(2))
    assert fresh == cached and len(fresh.split()) == 3
