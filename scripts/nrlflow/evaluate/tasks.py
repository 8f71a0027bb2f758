"""Finding scored tasks by name.

Each is a module with `Protocol` and `score(model, data, protocol, seed)`. For a link task `data` is a split
of the edges, on whose training graph the model was built. `validate` gives a search one number to go by.
"""

from dataclasses import replace
from importlib import import_module
from types import ModuleType

from nrlflow.graph.dataset import Dataset

LINK_TASKS = ("link_prediction", "recommendation")
LABEL_TASKS = ("classification", "regression", "prioritisation")


def find_task(name: str) -> ModuleType:
    return import_module(f"nrlflow.evaluate.{name}")


def without_labels(data: Dataset) -> Dataset:
    """What a model is built on when it is scored. It is shown labels split by split."""
    return replace(data, labels=None, label_splits=None)
