"""`gcn` and `sage` as models of labels and links.

Kipf and Welling, Semi-supervised classification with graph convolutional networks, ICLR 2017.
Hamilton, Ying and Leskovec, Inductive representation learning on large graphs, NeurIPS 2017.
"""

from collections.abc import Callable
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import expit, log_softmax, softmax

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Size
from nrlflow.metrics import auc
from nrlflow.models import links, ranking
from nrlflow.models.learners import Classifier, Fitted, Learner, untuned, with_unseen
from nrlflow.models.links import LinkScorer
from nrlflow.models.model import Model
from nrlflow.models.networks.inputs import NodeInputs, node_inputs
from nrlflow.models.predictor import LINK_TASKS, State, Tuning
from nrlflow.models.regression import Regressor
from nrlflow.settings import Settings
from nrlflow.split.negatives import oriented
from nrlflow.split.nodes import Known

if TYPE_CHECKING:
    from nrlflow.models.networks.layers import Network

INSTALL = "pip install 'torch>=2.4' 'torch-geometric>=2.6'"
STOPPING_SHARE = 0.2  # of the training nodes, where there are no validation labels
MAX_EDGES_PER_EPOCH = 50_000
LABEL_PATIENCE = 50
DECAY_TIMES_LABELS = 0.5  # one prior on the weights, which counts for less as labels grow in number


class Params(Settings):
    """`dim` is the width of the hidden layers. Training stops after `patience` epochs without a gain.

    For labels, `weight_decay` defaults to 0.5 divided by the number of training nodes, and `patience` to 50.
    For links there is by default no decay, and all epochs run.
    """

    dim: PositiveInt = 64
    layers: PositiveInt = 2
    dropout: float = Field(default=0.5, ge=0, lt=1)
    rate: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat | None = None
    epochs: PositiveInt = 200
    patience: PositiveInt | None = None

    def with_defaults(self, **defaults: float) -> "Params":
        return self.model_copy(update=defaults | self.model_dump(exclude_none=True))


class Examples(NamedTuple):
    """Nodes, and the outputs that are wanted for them."""

    nodes: np.ndarray
    targets: np.ndarray


class GraphNetwork(Model):
    """Its name says which network it is."""

    Params = Params
    evidence = "what a graph network reads from the nodes around it"

    @classmethod
    def tasks_for(cls, params: Any) -> frozenset[str]:
        if not (find_spec("torch") and find_spec("torch_geometric")):
            raise InputError(f"gcn and sage need PyTorch Geometric, from the extra gnn. Run: {INSTALL}")
        return cls.tasks

    @classmethod
    def columns(cls, params: Any) -> int:
        return int(params.dim)

    @classmethod
    def training_cost(cls, size: Size, params: Any) -> tuple[float, float]:
        width = params.dim * params.layers
        memory = 5e8 + 60 * size.arcs + 40 * width * size.nodes + 40 * params.dim * MAX_EDGES_PER_EPOCH
        return memory, params.epochs * width * (3e-8 * size.nodes + 5e-10 * size.arcs)

    @property
    def tunes(self) -> frozenset[str]:
        return LINK_TASKS

    def learner(self, classifier: Classifier) -> Learner:
        def learn(train: np.ndarray, members: np.ndarray, validation: Known | None = None) -> Fitted:
            seen, single = members.sum(axis=0) > 0, members.sum(axis=1).max() == 1
            kind: Literal["one", "several"] = "one" if single else "several"
            stopping = Examples(validation.nodes, validation.members[:, seen]) if validation else None
            outputs, epochs = self._fit(Examples(train, members[:, seen]), kind, stopping)
            scores = with_unseen(outputs, seen)
            chances = softmax(scores, axis=1) if single else expit(scores)

            def refitted(nodes: np.ndarray, labels: np.ndarray, asked: np.ndarray) -> np.ndarray:
                again = self._train_on_nodes(Examples(nodes, labels[:, seen]), kind, None, epochs)[0]
                return _comparable(with_unseen(again[asked], seen), single)

            held_out = untuned(refitted)(train, members).held_out
            return Fitted(_comparable(scores, single).__getitem__, held_out, chances.__getitem__)

        return learn

    def regressor(self) -> Regressor:
        def predict(train: np.ndarray, values: np.ndarray) -> np.ndarray:
            mean, spread = values.mean(), values.std()
            outputs, _ = self._fit(Examples(train, (values[:, None] - mean) / (spread or 1)), "numbers", None)
            return np.asarray(outputs[:, 0].astype(float) * spread + mean)

        return predict

    def tune_pairs(self, tuning: Tuning) -> State:
        def merit(vectors: np.ndarray) -> float:
            score = self._products(vectors).pairs
            return auc(score(tuning.edges), score(tuning.negatives))

        can_stop = len(tuning.edges) and len(tuning.negatives)
        return self._train_on_links(merit if can_stop else None, same_source=False)

    def tune_ranking(self, tuning: Tuning) -> State:
        if not len(tuning.edges):
            return self._train_on_links(None, same_source=True)
        merit = ranking.tuning_merit(self.data, tuning.edges, [self.seed, tuning.split])
        return self._train_on_links(lambda vectors: merit(self._products(vectors).rows), same_source=True)

    def link_scorer(self, state: State) -> LinkScorer:
        """The trained weights are applied to this model's graph, which may have more edges and nodes."""
        from nrlflow.models.networks.training import outputs_of

        state = state or self.tune_pairs(Tuning.none())
        network = self._network(self._inputs.in_columns(state["input_keys"]), self.params.dim)
        network.set_weights(state)
        return self._products(outputs_of(network))

    @cached_property
    def _inputs(self) -> NodeInputs:
        return node_inputs(self.data)

    def _network(self, inputs: Any, outputs: int) -> "Network":
        from nrlflow.models.networks.layers import Network

        widths = [self.params.dim] * self.params.layers + [outputs]
        return Network(self.kind.name, self.data.graph, inputs, widths)

    def _fit(self, train: Examples, kind: Any, validation: Examples | None) -> tuple[np.ndarray, int]:
        """Without validation nodes, a share of the training nodes finds the number of epochs first."""
        epochs, cut = self.params.epochs, int(STOPPING_SHARE * len(train.nodes))
        if validation is None and cut:
            kept, held = (
                Examples(*(each[part] for each in train)) for part in (slice(cut, None), slice(cut))
            )
            _, epochs = self._train_on_nodes(kept, kind, held, epochs)
        return self._train_on_nodes(train, kind, validation, epochs)

    def _train_on_nodes(
        self, train: Examples, kind: Any, validation: Examples | None, epochs: int
    ) -> tuple[np.ndarray, int]:
        """The outputs of all nodes at the epoch with the least validation loss, and that epoch."""
        from nrlflow.models.networks import training

        params = self.params.with_defaults(
            weight_decay=DECAY_TIMES_LABELS / len(train.nodes), patience=LABEL_PATIENCE
        )
        trained = training.train(
            self._network(self._inputs.matrix, train.targets.shape[1]),
            training.node_loss(*train, kind),
            training.as_merit(training.node_loss(*validation, kind)) if validation else None,
            params.model_copy(update={"epochs": epochs}),
            np.random.default_rng(self.seed),
        )
        return trained.outputs, trained.epoch

    def _train_on_links(self, merit: Callable[[np.ndarray], float] | None, same_source: bool) -> State:
        """Each edge's rival is a random pair, or its own source with a random target."""
        from nrlflow.models.networks import training

        graph, rng = self.data.graph.without_loops(), np.random.default_rng(self.seed)
        targets = ranking.link_targets(graph)
        if graph.sides is None:
            sources, edges = targets, np.column_stack(graph.adjacency.nonzero())
        else:
            simple = graph.undirected()
            sources, edges = np.flatnonzero(~graph.sides), oriented(simple.edges()[0], simple)
        if not len(edges):
            raise InputError(f"{self.kind.name} needs edges between different nodes to learn links from.")

        def draw() -> tuple[np.ndarray, np.ndarray]:
            some = edges if len(edges) <= MAX_EDGES_PER_EPOCH else rng.choice(edges, MAX_EDGES_PER_EPOCH)
            starts = some[:, 0] if same_source else rng.choice(sources, len(some))
            return some, np.column_stack([starts, rng.choice(targets, len(some))])

        # A network learns popularity first, and may then gain nothing for a hundred epochs.
        params = self.params.with_defaults(weight_decay=0, patience=self.params.epochs)
        network = self._network(self._inputs.matrix, params.dim)
        trained = training.train(network, training.pair_loss(draw), merit, params, rng)
        return {"input_keys": self._inputs.keys, **trained.weights}

    def _products(self, vectors: np.ndarray) -> LinkScorer:
        return links.products(vectors, vectors, ranking.link_targets(self.data.graph))


def _comparable(outputs: np.ndarray, single_label: bool) -> np.ndarray:
    """A softmax ignores what is added to all of a node's outputs, so only their differences rank nodes."""
    return log_softmax(outputs, axis=1) if single_label else outputs
