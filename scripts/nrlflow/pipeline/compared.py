"""The methods and controls that a study compares, with their settings checked."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from nrlflow.errors import InputError, nearest
from nrlflow.evaluate.tasks import control_names
from nrlflow.recipe import Method
from nrlflow.settings import Settings
from nrlflow.study import MethodEntry
from nrlflow.train.registry import NEU, OWN, find_method, method_names

CHOOSERS_PARTS = 10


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

    def columns(self) -> int:
        """The most that the vectors of this row can have."""
        assert self.method
        settings = (
            params for dataset in ["", *self.entry.per_dataset] for params in self.candidates(dataset)
        )
        return max(getattr(params, "dim", 128) for params in settings) * (
            CHOOSERS_PARTS if self.method.chooses else 1
        )


def compared_methods(entries: dict[str, MethodEntry], where: str) -> list[ComparedMethod]:
    found = []
    for family, entry in entries.items():
        brought = entry.settings.keys() & {"command", "function", "vectors"}
        name, place = entry.method or (OWN if brought else family), f"{where}.{family}"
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
