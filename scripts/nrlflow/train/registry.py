"""Finding methods by name."""

import pkgutil
from functools import cache
from importlib import import_module

from nrlflow.errors import InputError, nearest
from nrlflow.recipe import Method, Need
from nrlflow.train import methods

NEU = "+neu"
OWN = "own"  # whatever the user brings
UNLISTED = (OWN, "candidates")


def method_names() -> list[str]:
    return sorted(
        module.name for module in pkgutil.iter_modules(methods.__path__) if module.name not in UNLISTED
    )


@cache
def find_method(name: str) -> Method:
    # Imported by name, so that the code hash of a job covers its own method and no other.
    if name.endswith(NEU):
        enhanced: Method = import_module("nrlflow.enhancement.neu").after(find_method(name.removesuffix(NEU)))
        return enhanced
    if name not in [*method_names(), *UNLISTED]:
        raise InputError(f"unknown method {name!r}; {nearest(name, method_names())}")
    method: Method = import_module(f"{methods.__name__}.{name}").METHOD
    return method


def name_of(need: Need) -> str:
    """The name under which `find_method` finds the method of a need."""
    package, _, name = need.recipe.module.rpartition(".")
    if package == methods.__name__:
        return name
    return name_of(need.recipe.needs(need.params)["base"]) + NEU
