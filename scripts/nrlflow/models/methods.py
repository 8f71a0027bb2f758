"""Every method that makes vectors: those of `train`, and `auto`, which chooses among several of them.

This stands apart from the registry of models, so that changing a model reruns no training.
"""

from functools import cache
from importlib import import_module

from nrlflow.errors import InputError, nearest
from nrlflow.recipe import Method
from nrlflow.train.registry import NEU, OWN, find_method, method_names, with_neu

AUTO, CANDIDATES = "auto", "candidates"
_MODULES = {AUTO: "nrlflow.models.auto.vectors", CANDIDATES: "nrlflow.models.auto.candidates"}


@cache
def vector_method(name: str) -> Method:
    if name.endswith(NEU):
        return with_neu(vector_method(name.removesuffix(NEU)))
    if name in _MODULES:
        method: Method = import_module(_MODULES[name]).METHOD
        return method
    if name not in [*method_names(), OWN]:
        raise InputError(f"unknown method {name!r}; {nearest(name, [AUTO, *method_names()])}")
    return find_method(name)


def method_modules(name: str) -> list[str]:
    """The modules that finding a method imports by name: two for `X+neu`."""
    return sorted({vector_method(each).module for each in (name, name.removesuffix(NEU))})
