"""`NodeVectors`: an embedding as a step of a scikit-learn pipeline."""

import hashlib
from collections import OrderedDict
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from nrlflow import api
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.fingerprint import digest
from nrlflow.graph.lookup import find_rows
from nrlflow.models.methods import vector_method

MAX_CACHED_BYTES = 1e9
# A search clones its estimator for each fold, perhaps into another process, so the cache is the process's.
_trained: OrderedDict[str, Embedding] = OrderedDict()


class NodeVectors(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from node ids to their vectors.

    It trains on the whole graph and never sees a label, so all folds of a cross-validation share one
    training for each setting.

    Parameters
    ----------
    graph, method, seed, threads, features, text, **params : as for `nrlflow.embed`. A search can vary
        any of them, as in `{"nodevectors__q": [0.5, 2]}`.

    Attributes
    ----------
    embedding_ : the trained `Embedding`.

    Examples
    --------
    >>> pipeline = make_pipeline(nrlflow.NodeVectors("edges.csv", "node2vec"), LogisticRegression())
    >>> GridSearchCV(pipeline, {"nodevectors__q": [0.5, 1, 2]}).fit(ids, labels)
    """

    def __init__(
        self,
        graph: Any,
        method: str = "node2vec",
        *,
        seed: int = 0,
        threads: int | None = None,
        **params: Any,
    ) -> None:
        self.graph, self.method, self.seed, self.threads, self.params = graph, method, seed, threads, params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep=False) | self.params

    def set_params(self, **params: Any) -> Self:
        NodeVectors.__init__(self, **(self.get_params() | params))
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params())  # without a deep copy of the graph

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Train, unless this graph was trained with these settings before. `X` and `y` are not read."""
        params = dict(self.params)
        run = {"seed": self.seed, "threads": self.threads, "allow_large": params.pop("allow_large", False)}
        if params.get("labels") is not None:
            raise InputError("NodeVectors takes no labels, which would leak into the test folds.")
        data, _ = api.read_inputs(self.graph, params)
        settings = vector_method(self.method).params.parse(params, self.method)
        arrays = (array for part in ("graph", "attributes") for array in data.parts()[part].values())
        content = [hashlib.sha256(_bytes(np.asarray(array))).hexdigest() for array in arrays]
        key = digest(content, self.method, settings.model_dump(mode="json"), self.seed)
        if key not in _trained:
            _trained[key] = api.embed(data, self.method, **run, **params)
        _trained.move_to_end(key)
        self.embedding_ = _trained[key]
        while len(_trained) > 1 and sum(each.vectors.nbytes for each in _trained.values()) > MAX_CACHED_BYTES:
            _trained.popitem(last=False)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The vector of each id in `X`, which is a list or a table of one column."""
        check_is_fitted(self, "embedding_")
        ids = np.asarray(X, dtype=object)
        if ids.ndim > 1 and ids.shape[1] != 1:
            raise InputError(f"NodeVectors takes one column of ids, not {ids.shape[1]} columns.")
        row_of = {name: row for row, name in enumerate(self.embedding_.ids.tolist())}
        vectors: np.ndarray = self.embedding_.vectors[find_rows(row_of, ids.ravel())]
        return vectors

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"d{column + 1}" for column in range(self.embedding_.vectors.shape[1])], object)


def _bytes(array: np.ndarray) -> bytes:
    return "\n".join(array.tolist()).encode() if array.dtype.kind in "OT" else array.tobytes()
