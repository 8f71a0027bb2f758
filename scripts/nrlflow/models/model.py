"""`Model`: what the tasks score, what answers a user's questions, and what is saved."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Dataset
from nrlflow.graph.lookup import rows_of
from nrlflow.models import decisions, tables
from nrlflow.models.decisions import Prediction
from nrlflow.models.learners import Classifier, Fitted, Reason
from nrlflow.models.predictor import Predictor, State, Tuning
from nrlflow.models.ranking import Ranker
from nrlflow.models.search import Searches
from nrlflow.split.edge_split import GIVEN, EdgeSplit, SplitParams
from nrlflow.split.edges import has_times, split_edges
from nrlflow.split.nodes import askable, validation_labels
from nrlflow.threads import use_threads

if TYPE_CHECKING:
    import pandas as pd

    from nrlflow.models.registry import ModelType


TASK_OF_KIND = {"classes": "classification", "numbers": "regression", "positives": "prioritisation"}


class Model(Predictor):
    """A method or control that has learned from one graph. `nrlflow.fit` makes one.

    Nodes are named by their ids: one, or any iterable of them. Ids are text, and 7 finds "7". Tables
    have a column of names beside each column of ids if the graph has names. Each question is learned
    when it is first asked, and remembered.

    >>> model = nrlflow.fit("edges.csv", labels="labels.csv")
    >>> model.predict().head()
    >>> model.recommend(["ada"], k=5)
    >>> model.save("model.npz")
    """

    def __init__(
        self, kind: "ModelType", data: Dataset, params: Any, seed: int = 0, vectors: Embedding | None = None
    ) -> None:
        super().__init__(data, params, seed)
        self.kind, self.trained = kind, vectors
        self.threads: int | None = None
        self.allow_large = False
        self.read_options: dict[str, Any] = {}
        self.learned: dict[str, State] = {}  # by task
        self.exported: Embedding | None = None  # where the vectors that users get are not `vectors`

    def __repr__(self) -> str:
        return f"<Model {self.kind.name} on {self.data.graph.n_nodes:,} nodes>"

    @property
    def embedding(self) -> Embedding:
        """The nodes' vectors. A control has none."""
        return self.vectors

    @property
    def vectors(self) -> Embedding:
        """The label-free vectors that the model is built on. They are trained when first needed."""
        if self.trained is None:
            with use_threads(self.threads):
                self.trained = self.kind.train(self)
        return self.trained

    def prepare(self) -> Self:
        """Learn now what the model will most likely be asked: the labels, or else its vectors."""
        tasks, labels = self.kind.tasks(self.params), self.data.labels
        if labels is not None and (task := TASK_OF_KIND[labels.kind]) in tasks:
            self._learn(task)
        elif self.kind.method_for("recommendation"):
            self.vectors  # noqa: B018
        return self

    def predict(self, nodes: Any = None, *, reasons: bool = False) -> "pd.DataFrame":
        """Predict the labels of `nodes`, by default of all that have none.

        Returns the columns `node, label, confidence`, with a row for each label that a node is given.
        For a numeric target they are `node, value`, and for known positives those of `prioritise`.
        With `reasons`, the column `reason` says what lies behind each label.
        """
        labels = decisions.checked(self.data.labels)
        if labels.kind == "positives":
            return self.prioritise(nodes)
        rows = self._rows(nodes, known=labels.labelled())
        if labels.kind == "numbers":
            return tables.named(self.data, node=rows, value=self._learn("regression")["values"][rows])
        chosen, chances = (array[rows] for array in self._prediction())
        places, columns = np.nonzero(chosen)
        order = np.lexsort((-chances[places, columns], places))
        places, columns = places[order], columns[order]
        table = tables.named(
            self.data, node=rows[places], label=labels.names[columns], confidence=chances[places, columns]
        )
        if reasons:
            with use_threads(self.threads):
                explain = self._fitted.reasons
                found = explain(rows[places], columns) if explain else [Reason(self.evidence)] * len(table)
            table["reason"] = tables.in_words(self.data, found)
        return table

    def probabilities(self, nodes: Any = None) -> "pd.DataFrame":
        """The probability of each label (columns) for each of `nodes` (rows), by default the unlabelled."""
        import pandas as pd

        labels = decisions.checked(self.data.labels)
        if labels.kind != "classes":
            raise InputError(f"The labels are {labels.kind}, not classes, so use predict.")
        rows = self._rows(nodes, known=labels.labelled())
        index = pd.Index(self.data.graph.ids[rows].tolist(), name="node")
        return pd.DataFrame(self._prediction().probabilities[rows], index, labels.names.tolist())

    def prioritise(self, nodes: Any = None) -> "pd.DataFrame":
        """Rank `nodes` by how much they resemble the known positives; by default all other nodes.

        The labels must be a list of positives, or 0 and 1. Returns `node, rank, score`, best first.
        """
        scores = self._learn("prioritisation")["scores"]
        rows = self._rows(nodes, known=decisions.positives(self.data.labels))
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        return tables.named(self.data, node=rows, rank=np.arange(len(rows)) + 1, score=scores[rows])

    def score_pairs(self, pairs: Any) -> np.ndarray:
        """A score for each pair of ids (u, v); higher is likelier to be linked.

        `pairs` is an iterable of pairs, or a table of two columns. On a bipartite graph u is a source.
        """
        rows = tables.pair_rows(self.data.graph, pairs)
        with use_threads(self.threads):
            return np.asarray(self._pair_scorer(rows), float) if len(rows) else np.zeros(0)

    def recommend(self, nodes: Any = None, k: int = 10, *, reasons: bool = False) -> "pd.DataFrame":
        """The `k` likeliest links that each of `nodes` lacks; by default for all nodes, or all sources.

        Returns the columns `node, rank, target, score`, and `reason` if asked for. A link for which the
        model has no evidence at all is left out.
        """
        with use_threads(self.threads):
            state = self._learn("recommendation")
            explain = (lambda pairs: self.link_reasons(state, pairs)) if reasons else None
            return tables.new_links(
                self.data, *self._ranking, nodes, k, explain, self.zero_is_evidence(state)
            )

    def neighbours(self, nodes: Any = None, k: int = 10) -> "pd.DataFrame":
        """The `k` nodes whose vectors are most like those of each of `nodes`, linked or not.

        Returns the columns `node, rank, neighbour, cosine`. On a bipartite graph they keep to one side.
        """
        with use_threads(self.threads):
            return tables.neighbours(self.data, self.embedding, nodes, k)

    def update(self, graph: Any, **inputs: Any) -> "Model":
        """A model for `graph`, which is the whole graph with new nodes and edges, without training again.

        Old nodes keep vectors in the same space, and their labels, features, text and names. `inputs` are
        those of `nrlflow.fit`, for example `features=` or `labels=` that cover the new nodes too.
        """
        # These three are imported by name, so that the code hash of a scoring job leaves out the readers.
        with use_threads(self.threads):
            grown: Model = import_module("nrlflow.models.update").update(self, graph, inputs)
        return grown

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one npz file, without pickle. It holds the graph and the labels too, so it needs no other."""
        import_module("nrlflow.models.storage").save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        """Read what `save` wrote."""
        model: Model = import_module("nrlflow.models.storage").load(path)
        return model

    def on(self, data: Dataset, vectors: Embedding | None = None) -> Self:
        """The same method on other data."""
        model: Any = self.kind.build(data, self.params, self.seed, vectors)
        model.threads, model.allow_large, model.read_options = (
            self.threads,
            self.allow_large,
            self.read_options,
        )
        return model

    def tune_on(
        self, task: str, split: EdgeSplit, tuned: "Model", negatives: str, scorer: str = "auto"
    ) -> State:
        """What a link task needs, learned by `tuned`, which is this method on the split's training graph."""
        pairs, params = split.tuning, split.params
        tuning = Tuning(pairs.edges, pairs.negatives[negatives], params.split, scorer, negatives, params.kind)
        state = tuned.tune_ranking(tuning) if task == "recommendation" else tuned.tune_pairs(tuning)
        return state if tuned is self else self.carried_over(state, tuned)

    def tune_for(self, task: str, split: EdgeSplit, negatives: str, scorer: str = "auto") -> State:
        """What a link task needs, for a model of the split's training graph."""
        if len(split.tuning.edges) or split.params.kind not in ("given", "validation"):
            return self.tune_on(task, split, self, negatives, scorer)
        return self.tune(task, "uniform" if negatives == GIVEN else negatives, scorer)

    def tune(self, task: str, negatives: str = "uniform", scorer: str = "auto") -> State:
        """What a link task needs, learned on the validation edges, or else on some that are held out."""
        held_out = self._held_out if task in self.tunes else None
        return self.tune_on(task, *held_out, negatives, scorer) if held_out else {}

    @cached_property
    def _held_out(self) -> tuple[EdgeSplit, "Model"] | None:
        data, given = replace(self.data, labels=None, label_splits=None), self.data.held_out_edges
        if given is not None and given.validation is not None:
            return split_edges(data, SplitParams(kind="given"), self.seed), self
        if not self.kind.can_train(self.params):
            return None
        try:
            split = split_edges(data, SplitParams.default(has_times(data)), self.seed)
        except InputError:  # the graph has no edge to spare
            return None
        return split, self.on(split.train)

    def _learn(self, task: str) -> State:
        if task not in self.learned:
            self.kind.require(task, self.params)
            with use_threads(self.threads):
                self.learned[task] = self._lessons()[task]()
        return self.learned[task]

    def _lessons(self) -> dict[str, Callable[[], State]]:
        return {
            "classification": self._classify,
            "regression": self._regress,
            "prioritisation": lambda: {"scores": self.prioritiser()(decisions.positives(self.data.labels))},
            "link_prediction": lambda: self.tune("link_prediction"),
            "recommendation": lambda: self.tune("recommendation"),
        }

    @cached_property
    def _train(self) -> np.ndarray:
        return np.random.default_rng(self.seed).permutation(decisions.checked(self.data.labels).labelled())

    @cached_property
    def _fitted(self) -> Fitted:
        members = decisions.checked(self.data.labels).members[self._train].toarray()
        return self.learner(Classifier())(self._train, members, validation_labels(self.data))

    def _classify(self) -> State:
        labels, nodes = decisions.checked(self.data.labels), np.arange(self.data.graph.n_nodes)
        scores = self._fitted.scores(nodes)
        chances = decisions.probabilities(self._fitted, nodes, scores, decisions.is_single_label(labels))
        chosen = decisions.choose(self._fitted, scores, labels.members[self._train].toarray())
        return Prediction(chosen, chances)._asdict()

    def _regress(self) -> State:
        values = decisions.checked(self.data.labels).values()
        return {"values": self.regressor()(self._train, values[self._train])}

    def _prediction(self) -> Prediction:
        return Prediction(**self._learn("classification"))

    @cached_property
    def _pair_scorer(self) -> Callable[[np.ndarray], np.ndarray]:
        return self.pair_scorer(self._learn("link_prediction"))

    @cached_property
    def _ranking(self) -> tuple[Ranker, Searches | None]:
        state = self._learn("recommendation")
        return self.ranker(state), self.searches(state)

    def _rows(self, nodes: Any, known: np.ndarray) -> np.ndarray:
        """The rows of `nodes`; by default those of the kind that has labels, except the rows `known`."""
        graph = self.data.graph
        if nodes is None:
            return np.setdiff1d(askable(self.data, known), known)
        sides = np.unique([] if graph.sides is None else graph.sides[known])
        return rows_of(graph, nodes, bool(sides[0]) if len(sides) == 1 else None)
