"""Finding a method or control by name, and making a model of it."""

from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError, nearest
from nrlflow.graph.dataset import Dataset, Size
from nrlflow.models.methods import AUTO, CANDIDATES, method_modules, vector_method
from nrlflow.models.model import Model
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.settings import Settings
from nrlflow.train import run
from nrlflow.train.registry import NEU, OWN, method_names

PLUGIN = "own_model"  # a user's class that learns for itself
GIVEN_VECTORS = "vectors"  # vectors that cannot be trained again

# Each class is named as module:class within this package, and imported only when it is used. So the code
# hash of a job covers its own model and no other.
CONTROLS = {
    "random": "controls:Random",
    "majority": "controls:Majority",
    "degree": "controls:Degree",
    "wvrn": "controls:NeighbourVote",
    "label_spreading": "controls:LabelSpreading",
    "personalised_pagerank": "controls:PersonalisedPageRank",
    "common_neighbours": "controls:SharedNeighbours",
    "jaccard": "controls:SharedNeighbours",
    "adamic_adar": "controls:SharedNeighbours",
    "salton": "controls:SharedNeighbours",
    "preferential_attachment": "controls:PreferentialAttachment",
    "tfidf": "controls:SharedWords",
    "ease": "ease:Ease",
}
NETWORKS = dict.fromkeys(("gcn", "sage"), "networks.model:GraphNetwork")
UNLISTED = {PLUGIN: "plugin:Plugin", GIVEN_VECTORS: "vectors:VectorModel"}


@dataclass(frozen=True)
class ModelType:
    """`method` makes the label-free vectors that the model is built on, and `exports` those that users get.

    The two differ for `auto` alone. A control or a graph network has neither.
    """

    name: str
    place: str
    method: Method | None = None
    exports: Method | None = None

    @property
    def module(self) -> str:
        return f"{__package__}.{self.place.partition(':')[0]}"

    @property
    def model_class(self) -> type[Model]:
        found: type[Model] = getattr(import_module(self.module), self.place.partition(":")[2])
        return found

    @property
    def is_control(self) -> bool:
        return self.name in CONTROLS

    @property
    def chooses(self) -> bool:
        """Whether it weighs several candidates, and exports only their mixture."""
        return self.method is not self.exports

    @property
    def modules(self) -> list[str]:
        """All that is imported by name to build it."""
        methods = {
            module for each in (self.method, self.exports) if each for module in method_modules(each.name)
        }
        return [self.module, *sorted(methods)]

    def method_for(self, task: str) -> Method | None:
        return self.method if task in self.model_class.vectors_serve else None

    @property
    def params(self) -> type[Settings]:
        return self.method.params if self.method else self.model_class.Params

    @property
    def requires(self) -> tuple[str, ...]:
        """The data set needs at least one of these inputs."""
        return self.method.requires if self.method else self.model_class.requires

    def tasks(self, params: Settings) -> frozenset[str]:
        return self.model_class.tasks_for(params)

    def require(self, task: str, params: Settings) -> None:
        if task not in self.tasks(params):
            able = " and ".join(sorted(self.tasks(params))).replace("_", " ")
            raise InputError(f"{self.name} does {able}, but not {task.replace('_', ' ')}. auto does all.")

    def can_train(self, params: Settings) -> bool:
        """False for ready-made vectors, which have seen every edge."""
        return self.name != GIVEN_VECTORS and not (self.name.startswith(OWN) and dict(params).get("vectors"))

    def sized(self, params: Settings, size: Size) -> Settings:
        return self.method.sized(params, size) if self.method else params

    def build(
        self, data: Dataset, params: Settings, seed: int = 0, vectors: Embedding | None = None
    ) -> Model:
        """A model on `data`. Unless its `vectors` are given, it trains them when it first needs them."""
        run.require_inputs(self.name, self.requires, data)
        return self.model_class(self, data, self.sized(params, data.size), seed, vectors)

    def train(self, model: Model) -> Embedding:
        if self.method is None:
            raise InputError(f"{self.name} has no vectors. Fit a method such as auto or node2vec.")
        run.check(self.name, Need(self.method, model.params), model.data, model.allow_large)
        return run.embed(
            self.method, replace(model.data, labels=None, label_splits=None), model.params, model.seed
        )

    def export(self, model: Model) -> Embedding:
        """The vectors that users get of a model whose own are only its candidates."""
        assert self.exports
        if self.name != AUTO:  # NEU follows the choice here, and precedes it in the model
            return run.embed(self.exports, model.data, model.params, model.seed)
        return run.fit(
            self.exports, Inputs(model.data, model.seed, {CANDIDATES: model.vectors}), model.params
        )


def model_names() -> list[str]:
    """The methods that users can name; the controls are apart."""
    return [AUTO, *method_names(), *NETWORKS]


@cache
def find_model(name: str) -> ModelType:
    if place := (CONTROLS | NETWORKS | UNLISTED).get(name):
        return ModelType(name, place)
    base = name.removesuffix(NEU)
    if base == AUTO:
        return ModelType(
            name, "auto.model:Auto", vector_method(name.replace(AUTO, CANDIDATES)), vector_method(name)
        )
    if base not in [*method_names(), OWN]:
        valid = [*model_names(), *(method + NEU for method in method_names()), *CONTROLS]
        raise InputError(
            f"unknown method {name!r}; {nearest(name, valid, 'nrlflow list methods shows them.')}"
        )
    return ModelType(name, UNLISTED[GIVEN_VECTORS], vector_method(name), vector_method(name))


def model_of(data: Dataset, subject: Embedding | str, seed: int = 0, **params: Any) -> Model:
    """A model of finished vectors, or of the method or control of that name."""
    if isinstance(subject, Embedding):
        if subject.ids.tolist() != data.graph.ids.tolist():
            raise InputError(
                "The embedding's ids are not the graph's, in its order. Use read_vectors(path, graph)."
            )
        return find_model(GIVEN_VECTORS).build(data, Settings(), seed, subject)
    kind = find_model(subject)
    return kind.build(data, kind.params.parse(params, subject), seed)
