"""The vectors that `auto` exports: its best candidates, weighed with all labels. They are never scored."""

from dataclasses import replace

import numpy as np
from scipy.optimize import nnls

from nrlflow.embedding import PARTS, Embedding
from nrlflow.errors import InputError
from nrlflow.graph.dataset import Size
from nrlflow.models.auto import candidates, labels
from nrlflow.models.auto.candidates import Params
from nrlflow.models.auto.parts import Parts
from nrlflow.models.links import similarity
from nrlflow.progress import log
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.split.edge_split import SplitParams
from nrlflow.split.edges import split_edges
from nrlflow.train import run

MIN_LABELLED = 10
VALIDATION = SplitParams(train_ratio=0.8)


def _link_shares(parts: Parts, edges: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The weights, none negative, with which the parts' cosines best tell the edges from other pairs."""
    if not (len(edges) and len(others)):
        return np.ones(len(parts.names))
    pairs, blocks = np.vstack([edges, others]), np.split(parts.vectors, parts.borders[1:-1], axis=1)
    cosines = np.column_stack([similarity(block, np.arange(0), "cosine").pairs(pairs) for block in blocks])
    is_edge = np.arange(len(pairs)) < len(edges)
    weights: np.ndarray = nnls(cosines - cosines.mean(axis=0, dtype=float), is_edge - is_edge.mean())[0]
    return weights


def _shares(parts: Parts, inputs: Inputs, params: Params) -> tuple[np.ndarray, str]:
    data = inputs.data
    if data.labels is not None and len(data.labels.names) > 1 and len(data.labels.labelled()) >= MIN_LABELLED:
        train = np.random.default_rng(inputs.seed).permutation(data.labels.labelled())
        if data.labels.kind == "numbers":
            return labels.shares(parts, train, data.labels.values()[train, None]), "the labels"
        return labels.shares(parts, train, data.labels.members[train].toarray()), "the labels"
    try:
        split = split_edges(replace(data, labels=None), VALIDATION, inputs.seed)
    except InputError:  # no edge to spare
        return parts.best(np.ones(len(parts.names))), "nothing, for want of labels and edges"
    blind = Parts(run.embed(candidates.METHOD, split.train, params, inputs.seed))
    found = _link_shares(blind, split.test.edges, split.test.negatives["degree_matched"])
    by_name = dict(zip(blind.names, found, strict=True))
    return parts.best(np.array([by_name.get(name, 0) for name in parts.names])), "held-out edges"


def fit(inputs: Inputs, params: Params) -> Embedding:
    parts = Parts(inputs.made["candidates"])
    shares, basis = _shares(parts, inputs, params)
    taken = [part for part in np.argsort(-shares, kind="stable") if shares[part]]
    chosen = ", ".join(f"{parts.names[part]} {shares[part]:.0%}" for part in taken) + f"; chosen on {basis}"
    log.info("auto: %s", chosen)
    state = {PARTS: np.array(parts.names)[parts.owner[shares[parts.owner] > 0]], "chosen": np.array(chosen)}
    return Embedding(inputs.data.graph.ids, parts.mixed(shares), state)


def _work(size: Size, params: Params) -> float:
    """Without labels the candidates are made again, on fewer edges."""
    return candidates.total_work(Need(candidates.METHOD, params), size)


METHOD = Method(
    params=Params,
    fit=fit,
    needs=lambda params: {"candidates": Need(candidates.METHOD, params)},
    sized=candidates.sized,
    name="auto",
    reads_labels=True,
    memory=lambda size, params: (
        candidates.memory(size, params)
        + max(
            (need.recipe.memory(size, need.params) for need in candidates.needs(params).values()), default=0
        )
    ),
    work=_work,
    uses=("weights", "direction", "features", "text"),
    citation="",
)
