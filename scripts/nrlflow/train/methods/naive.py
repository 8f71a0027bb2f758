"""The naive combination of CANE's paper: structure and text are embedded apart and then joined.

The paper does not say how its CNN was trained. Here it is CANE's, on text alone and without attention.
"""

from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveInt

from nrlflow.embedding import Embedding, unit_rows
from nrlflow.graph.direction import DirectionParams
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.train.methods import cane, deepwalk
from nrlflow.train.textual.vocabulary import Start


class Params(DirectionParams):
    """`dim` counts both halves. `epochs` and `start` are the CNN's, and the others DeepWalk's."""

    dim: int = Field(200, ge=4)
    walks: PositiveInt = 10
    length: int = Field(40, ge=2)
    window: PositiveInt = 10
    epochs: PositiveInt | None = None
    start: Start = "lsa"


def halves(params: Params) -> list[Need]:
    text_dim, walking = params.dim // 2, params.model_dump(include={"walks", "length", "window", "direction"})
    reading = params.model_dump(include={"epochs", "start", "direction"})
    return [
        Need(deepwalk.METHOD, deepwalk.Params(dim=params.dim - text_dim, **walking)),
        Need(cane.METHOD, cane.Params(dim=text_dim, structure=False, attention=False, **reading)),
    ]


def needs(params: Params) -> dict[str, Need]:
    return {name: need for recipe, own in halves(params) for name, need in recipe.needs(own).items()}


def fit(inputs: Inputs, params: Params) -> Embedding:
    """Each half gets length 1: nothing else relates their scales."""
    walking, reading = (half.params for half in halves(params))
    structure = deepwalk.METHOD.fit(replace(inputs, checkpoint=None), walking)
    text = cane.METHOD.fit(inputs, reading)
    return Embedding(structure.ids, np.hstack([unit_rows(structure.vectors), unit_rows(text.vectors)]))


METHOD = Method(
    params=Params,
    fit=fit,
    needs=needs,
    memory=lambda size, params: sum(recipe.memory(size, own) for recipe, own in halves(params)),
    uses=("weights", "direction", "text"),
    requires=("text",),
    citation=cane.METHOD.citation,
)
