import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from nrlflow import threads
from nrlflow.threads import parallel_map, use_threads


def limits(api="blas"):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == api}


def test_blas_stays_limited_until_the_last_python_thread_leaves():
    first_inside, second_inside, first_left = Event(), Event(), Event()

    def first():
        with use_threads(1):
            first_inside.set()
            second_inside.wait(10)
        first_left.set()

    def second():
        first_inside.wait(10)
        with use_threads(1):
            second_inside.set()
            first_left.wait(10)
            return limits()

    before = limits()
    if before == {1}:
        pytest.skip("BLAS has one thread anyway")
    with ThreadPoolExecutor(2) as pool:
        pool.submit(first)
        assert pool.submit(second).result() == {1}
        assert limits() == before


def test_a_limit_of_the_caller_is_overridden_and_then_restored():
    with threadpool_limits(2, user_api="blas"):
        with use_threads(1):
            assert limits() == {1}
        assert limits() == {2}


def test_per_thread_limits_reach_the_pool(monkeypatch):
    import sklearn.cluster  # noqa: F401  (it loads OpenMP)

    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    before = limits("openmp")
    with use_threads(2):
        assert parallel_map(lambda _: limits() | limits("openmp"), range(2)) == [{1}, {1}]
    assert limits("openmp") == before


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_all_threads_means_those_of_the_affinity_mask():
    program = """
import os
from nrlflow.threads import thread_count, use_threads
with use_threads(None):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
with use_threads(None):
    print(thread_count())
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "1\n"
