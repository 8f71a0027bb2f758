"""The methods and controls that a study compares, with their settings checked."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from nrlflow.errors import InputError
from nrlflow.models.registry import PLUGIN, ModelType, find_model
from nrlflow.recipe import Method, Stage
from nrlflow.settings import Settings
from nrlflow.study import MethodEntry
from nrlflow.train.registry import OWN


@dataclass(frozen=True)
class ComparedMethod:
    """One row of the tables. `family` is its entry in the study, which a sweep turns into several."""

    label: str
    family: str
    kind: ModelType
    entry: MethodEntry
    swept: dict[str, Any]
    where: str

    @property
    def name(self) -> str:
        return self.kind.name

    def candidates(self, dataset: str) -> list[Settings]:
        """The parameters to choose among: just one set, unless the entry has a search."""
        special = self.entry.per_dataset.get(dataset, {})
        fixed = self.entry.settings | special | self.swept
        search = {key: values for key, values in self.entry.search.items() if key not in special}
        return [self.kind.params.parse(fixed | point, self.where) for point in _grid(search)]

    def can_do(self, task: str) -> bool:
        return task in self.kind.tasks(self.candidates("")[0])

    @property
    def is_ready_made(self) -> bool:
        """Whether the user brought the vectors, which have then seen every edge."""
        return not self.kind.can_train(self.candidates("")[0])


def parts_read_by(recipe: Method | Stage) -> list[str]:
    """The parts of a data set that a method or stage is given. Its result is keyed by no other."""
    if isinstance(recipe, Stage):
        return ["graph", "attributes"] if recipe.rule == "text" else ["graph"]
    if recipe.reads_labels:
        return ["graph", "attributes", "edge_details", "labels"]
    # A plug-in does not say what it uses.
    reads_attributes = recipe.name.startswith(OWN) or {"features", "text"} & {*recipe.uses, *recipe.requires}
    return ["graph", "attributes"] if reads_attributes else ["graph"]


def compared_methods(entries: dict[str, MethodEntry], where: str) -> list[ComparedMethod]:
    found = []
    for family, entry in entries.items():
        place, settings = f"{where}.{family}", entry.settings.keys()
        own = (
            PLUGIN if "model" in settings else OWN if settings & {"command", "function", "vectors"} else None
        )
        try:
            kind = find_model(entry.method or own or family)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if not kind.params.model_fields and (entry.settings or entry.search or entry.sweep):
            raise InputError(f"{place}: the control {kind.name} takes no settings.")
        if kind.chooses and entry.search:
            raise InputError(f"{place}: {kind.name} does its own search; give each setting one value.")
        for swept in _grid(entry.sweep):
            values = ", ".join(f"{key}={value}" for key, value in swept.items())
            label = f"{family} ({values})" if swept else family
            found.append(ComparedMethod(label, family, kind, entry, swept, place))
    return found


def _grid(axes: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
