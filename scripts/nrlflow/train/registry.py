"""Finding the methods that make vectors, by name."""

import pkgutil
from functools import cache
from importlib import import_module

from nrlflow.errors import InputError, nearest
from nrlflow.recipe import Method
from nrlflow.train import methods

NEU = "+neu"
OWN = "own"  # whatever the user brings


def method_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(methods.__path__) if module.name != OWN)


@cache
def find_method(name: str) -> Method:
    if name.endswith(NEU):
        return with_neu(find_method(name.removesuffix(NEU)))
    if name not in [*method_names(), OWN]:
        raise InputError(f"unknown method {name!r}; {nearest(name, method_names())}")
    # Imported by name, so that the code hash of a job covers its own method and no other.
    method: Method = import_module(f"{methods.__name__}.{name}").METHOD
    return method


def with_neu(method: Method) -> Method:
    enhanced: Method = import_module("nrlflow.enhancement.neu").after(method)
    return enhanced
