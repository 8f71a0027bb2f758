"""NEU: R ← R + λ₁ P R + λ₂ P (P R), which adds higher-order proximity to any embedding.

Yang, Sun, Liu and Tu, Fast network embedding enhancement via high order proximity approximation, 2017.
"""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, create_model
from scipy import sparse

from nrlflow.embedding import PARTS, Embedding
from nrlflow.errors import InputError
from nrlflow.graph.direction import DirectionParams, with_direction
from nrlflow.graph.graph import Graph
from nrlflow.progress import Progress
from nrlflow.proximity.matrices import reciprocal, transition
from nrlflow.proximity.products import column_lengths, polynomial_times
from nrlflow.recipe import Inputs, Method, Need, Use
from nrlflow.settings import Settings


class Params(DirectionParams):
    """`one_step` is λ₁ and `two_steps` is λ₂.

    Columns end with the lengths that they came with, so a classifier that suited the input suits the
    output. The paper's `unit` columns need a far weaker penalty than classifiers have by default.
    """

    rounds: NonNegativeInt = 1
    one_step: NonNegativeFloat = 0.5
    two_steps: NonNegativeFloat = 0.25
    columns: Literal["kept", "unit"] = "kept"


def propagate(steps: sparse.csr_array, vectors: np.ndarray, params: Params) -> np.ndarray:
    """((I + λ₁ P + λ₂ P²) / (1 + λ₁ + λ₂))^rounds @ vectors; the divisor keeps many rounds finite."""
    weights = [1, params.one_step, params.two_steps]
    progress = Progress("NEU", params.rounds)
    for _ in range(params.rounds):
        vectors = polynomial_times(steps, [weight / sum(weights) for weight in weights], vectors)
        progress.advance()
    return vectors


def enhance(embedding: Embedding, graph: Graph, params: Params) -> Embedding:
    """Rows keep the embedding's order. A vector whose id is not in the graph counts as an isolated node."""
    lengths = column_lengths(embedding.vectors)
    if not np.isfinite(lengths).all():
        bad = embedding.ids[~np.isfinite(embedding.vectors).all(axis=1)]
        raise InputError(
            f"the vector of {str(bad[0])!r} has NaN or infinity; NEU would spread it. Replace it."
        )
    steps = transition(_adjacency_in_order(with_direction(graph, params.direction), embedding.ids))
    vectors = propagate(steps, embedding.vectors, params)
    scale = (lengths if params.columns == "kept" else 1) * reciprocal(column_lengths(vectors))
    return Embedding(embedding.ids, vectors * scale.astype(np.float32))


def _adjacency_in_order(graph: Graph, ids: np.ndarray) -> sparse.csr_array:
    if np.array_equal(graph.ids, ids):
        return graph.adjacency
    row_of = {name: row for row, name in enumerate(ids.tolist())}
    if len(row_of) < len(ids):
        repeated = next(name for row, name in enumerate(ids.tolist()) if row_of[name] != row)
        raise InputError(f"the embedding has several vectors for {repeated!r}. Keep one for each id.")
    rows = np.array([row_of.get(name, -1) for name in graph.ids.tolist()], dtype=np.int32)
    if len(missing := graph.ids[rows < 0]):
        raise InputError(
            f"{len(missing):,} of the graph's {graph.n_nodes:,} nodes have no vector, such as "
            f"{str(missing[0])!r}; the embedding's ids begin {ids[:3].tolist()}. "
            "Spell the ids alike, or give those nodes vectors of zeros."
        )
    arcs = graph.adjacency.tocoo()
    return sparse.csr_array((arcs.data, (rows[arcs.row], rows[arcs.col])), shape=(len(ids), len(ids)))


def fit(inputs: Inputs, params: Params) -> Embedding:
    base = inputs.made["base"]
    # The names of the columns still hold, and skip-gram's output vectors still score links.
    kept = {name: value for name, value in base.state.items() if name in (PARTS, "outputs")}
    return replace(enhance(base, inputs.data.graph, params), state=kept)


def after(base: Method) -> Method:
    """The method `X+neu`, which takes the parameters of X and of NEU."""
    if base.fit is fit:
        raise InputError("'+neu' may follow a method only once. Raise rounds instead.")

    def base_need(params: Settings) -> Need:
        return Need(base, base.params(**{name: getattr(params, name) for name in base.params.model_fields}))

    both: Any = (base.params, Params)
    uses: tuple[Use, ...] = (*base.uses, "weights", "direction")
    return Method(
        params=create_model("Params", __base__=both),
        fit=fit,
        needs=lambda params: {"base": base_need(params)},
        memory=lambda size, params: 20 * size.nodes * params.dim + 30 * size.arcs,
        work=lambda size, params: 1e-9 * params.rounds * params.dim * (size.arcs + 10 * size.nodes),
        seeded=base.seeded,
        uses=tuple(dict.fromkeys(uses)),
        requires=base.requires,
        sized=base.sized,
        reads_labels=base.reads_labels,
        name=f"{base.name}+neu",
        citation=f"{base.citation}; Yang, Sun, Liu and Tu, Fast network embedding enhancement via high order "
        "proximity approximation, IJCAI 2017",
    )
