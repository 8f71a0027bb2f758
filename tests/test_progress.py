import io
import logging
import sys

import pytest

from nrlflow import progress
from nrlflow.progress import Progress
from nrlflow.threads import use_threads


def shown(monkeypatch, terminal=True, delay=0):
    """What a task that stops early, and then two nested tasks, write to the screen."""
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_BAR", delay)
    with use_threads(1):
        Progress("early", 5).advance()
        outer = Progress("outer", 2)
        for _ in range(2):
            inner = Progress("inner", 3)
            inner.advance()
            outer.advance()
    return screen.getvalue()


@pytest.fixture(autouse=True)
def quiet_logger(caplog):
    caplog.set_level(logging.WARNING, "nrlflow")


def test_a_terminal_shows_the_outermost_task_and_is_left_clean(monkeypatch):
    screen = shown(monkeypatch)
    assert "early:  20%" in screen and "outer:" in screen and "inner" not in screen
    assert not screen.split("\r")[-2].strip()


def test_a_pipe_or_a_short_task_gets_no_bar(monkeypatch):
    assert shown(monkeypatch, terminal=False) == shown(monkeypatch, delay=60) == ""


def test_a_job_that_logs_gets_lines_and_no_bar(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "nrlflow")
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    assert shown(monkeypatch) == ""
    assert "outer: 50%" in caplog.text
