"""Finding scored tasks by name. Each is a module with `Protocol`, `CONTROLS`, `score` and `validate`."""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

LINK_TASKS = ("link_prediction", "recommendation")


def find_task(name: str) -> ModuleType:
    return import_module(f"nrlflow.evaluate.{name}")


def control_names() -> Iterator[str]:
    for task in ("classification", *LINK_TASKS):
        yield from find_task(task).CONTROLS
