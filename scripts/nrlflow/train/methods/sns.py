"""SNS: CBOW on random walks, with a branch for each context node's structurally similar nodes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field
from scipy import sparse

from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Size
from nrlflow.graphlets import similarity
from nrlflow.graphlets.similarity import SimilarityParams
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.train.engine.rounds import engine_memory
from nrlflow.train.engine.windows import MAX_CENTRES
from nrlflow.train.engine.word2vec import Word2VecParams, word2vec_memory, word2vec_work
from nrlflow.train.structural_branch import MAX_SIMILAR, StructuralCbow, Updates, handles_per_node
from nrlflow.train.walk_model import walk_needs

Share = Annotated[float, Field(ge=0, le=1)]


def _as_pair(given: object) -> object:
    return given if isinstance(given, list | tuple) else (given, given)


class Params(Word2VecParams, SimilarityParams):
    """`c2` starts the tiers of highest and lowest degree, with even steps between; c1 starts at 1 − c2."""

    similar: int = Field(5, ge=1, le=MAX_SIMILAR)
    tiers: int = Field(5, ge=1, le=1000)
    c2: Annotated[tuple[Share, Share], BeforeValidator(_as_pair)] = (0.1, 0.6)
    learn_shares: bool = True
    updates: Updates = "sampled"
    vectors: Literal["input", "output"] = "input"
    negatives: int = Field(5, ge=1, le=1000)
    cbow: Literal[True] = True
    rate: float = Field(0.05, gt=0, le=10)


def degree_tiers(degrees: np.ndarray, tiers: int) -> np.ndarray:
    """Tiers of equal size from the highest degree down, except that equal degrees share a tier."""
    ordered = np.sort(-degrees)
    middle = (np.searchsorted(ordered, -degrees, "left") + np.searchsorted(ordered, -degrees, "right")) / 2
    return (middle * tiers / len(degrees)).astype(int)


def build(inputs: Inputs, params: Params) -> StructuralCbow:
    scores: sparse.csr_array = inputs.made["similarity"]
    if not params.learn_shares:
        counts = np.diff(scores.indptr)
        scores = sparse.csr_array((1 / counts.repeat(counts), scores.indices, scores.indptr), scores.shape)
    c2 = np.linspace(*params.c2, params.tiers)
    tier = degree_tiers(inputs.data.graph.simple().degrees(), params.tiers)
    c = np.column_stack([1 - c2, c2])
    return StructuralCbow(inputs, params, scores, tier, c, params.learn_shares, params.updates)


def fit(inputs: Inputs, params: Params) -> Embedding:
    graph, network = inputs.data.graph, build(inputs, params)
    network.train()
    first = 0 if params.vectors == "input" else graph.n_nodes
    return Embedding(
        graph.ids, network.model.engine.table[first : first + graph.n_nodes], {"c": network.current_c()}
    )


def _needs(params: Params) -> dict[str, Need]:
    likeness = SimilarityParams(**params.model_dump(include=set(SimilarityParams.model_fields)))
    return walk_needs(params) | {"similarity": Need(similarity.STAGE, likeness)}


def _memory(size: Size, params: Params) -> float:
    handles = handles_per_node(params.similar, params.updates) * (MAX_CENTRES + 2 * params.window)
    branch = engine_memory(0, params.dim, handles) + 64 * params.similar * size.nodes + 40 * size.arcs
    return word2vec_memory(size, params) + branch


METHOD = Method(
    params=Params,
    fit=fit,
    needs=_needs,
    memory=_memory,
    work=lambda size, params: (2 if params.updates == "sampled" else 4) * word2vec_work(size, params),
    uses=("weights", "direction"),
    citation="Lyu, Zhang and Zhang. Enhancing the Network Embedding Quality with Structural Similarity. "
    "CIKM 2017.",
)
