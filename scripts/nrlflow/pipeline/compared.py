"""The methods and controls that a study compares, with their settings checked."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from nrlflow.errors import InputError, nearest
from nrlflow.evaluate.tasks import control_names
from nrlflow.recipe import Method, Stage
from nrlflow.settings import Settings
from nrlflow.study import MethodEntry
from nrlflow.train.registry import NEU, OWN, UNLISTED, find_method, method_names


@dataclass(frozen=True)
class ComparedMethod:
    """One row of the tables. `family` is its entry in the study, which a sweep turns into several."""

    label: str
    family: str
    name: str
    method: Method | None
    entry: MethodEntry
    swept: dict[str, Any]
    where: str

    def candidates(self, dataset: str) -> list[Settings]:
        """The parameters to choose among: just one set, unless the entry has a search."""
        assert self.method
        special = self.entry.per_dataset.get(dataset, {})
        fixed = self.entry.settings | special | self.swept
        search = {key: values for key, values in self.entry.search.items() if key not in special}
        return [self.method.params.parse(fixed | point, self.where) for point in _grid(search)]

    @property
    def requires(self) -> set[str]:
        """A data set must have one of these for the method to run on it."""
        return set(self.method.requires) if self.method else {"text"} if self.name == "tfidf" else set()

    @property
    def is_ready_made(self) -> bool:
        """Whether the user brought the vectors, which have then seen every edge."""
        return "vectors" in self.entry.settings

    def modules(self) -> list[str]:
        """Where the method is defined. `X+neu` takes its way of scoring from X, so that is two modules."""
        return sorted({find_method(name).module for name in (self.name, self.name.removesuffix(NEU))})


def parts_read_by(recipe: Method | Stage, name: str) -> list[str]:
    """The parts of a data set that a method or stage is given. Its result is keyed by no other."""
    if isinstance(recipe, Stage):
        return ["graph", "attributes"] if recipe.rule == "text" else ["graph"]
    if recipe.chooses:
        return ["graph", "attributes", "edge_details", "labels"]
    # Plug-ins, and the candidates of a method that chooses, do not say what they use.
    undeclared = name.removesuffix(NEU) in UNLISTED
    reads_attributes = undeclared or {"features", "text"} & {*recipe.uses, *recipe.requires}
    return ["graph", "attributes"] if reads_attributes else ["graph"]


def compared_methods(entries: dict[str, MethodEntry], where: str) -> list[ComparedMethod]:
    found = []
    for family, entry in entries.items():
        plugged_in = entry.settings.keys() & {"command", "function", "vectors"}
        name, place = entry.method or (OWN if plugged_in else family), f"{where}.{family}"
        method = _method_or_control(name, place)
        if method is None and (entry.settings or entry.search or entry.sweep):
            raise InputError(f"{place}: the control {name} takes no settings.")
        if method and method.chooses and entry.search:
            raise InputError(f"{place}: {name} does its own search; give each setting one value.")
        for swept in _grid(entry.sweep):
            values = ", ".join(f"{key}={value}" for key, value in swept.items())
            label = f"{family} ({values})" if swept else family
            found.append(ComparedMethod(label, family, name, method, entry, swept, place))
    return found


def _method_or_control(name: str, where: str) -> Method | None:
    base = name.removesuffix(NEU)
    if base in [*method_names(), OWN]:
        return find_method(name)
    if name in control_names():
        return None
    valid = [*method_names(), *(method + NEU for method in method_names()), *control_names()]
    raise InputError(f"{where}: unknown method {name!r}; {nearest(name, valid)}")


def _grid(axes: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
