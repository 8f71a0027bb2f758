"""Finding methods by name."""

import pkgutil
from functools import cache
from importlib import import_module

from nrlflow.errors import InputError, nearest
from nrlflow.recipe import Method
from nrlflow.train import methods

NEU = "+neu"


def method_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(methods.__path__))


@cache
def find_method(name: str) -> Method:
    # Imported by name, so that the code hash of a job covers its own method and no other.
    if name.endswith(NEU):
        enhanced: Method = import_module("nrlflow.enhance.neu").after(find_method(name.removesuffix(NEU)))
        return enhanced
    if name not in method_names():
        raise InputError(f"unknown method {name!r}; {nearest(name, method_names())}")
    method: Method = import_module(f"{methods.__name__}.{name}").METHOD
    return method
