"""DeepWalk: skip-gram with a hierarchical softmax on random walks."""

from pydantic import Field

from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.train.engine.word2vec import Word2VecParams, word2vec_memory, word2vec_work
from nrlflow.train.walk_model import extend_walks, fit_walks
from nrlflow.walks.corpus import CHUNK, STAGE, WalkParams


class Params(Word2VecParams):
    walks: int = Field(80, ge=1)
    length: int = Field(40, ge=2, le=CHUNK)
    negatives: int = Field(0, ge=0, le=1000)


def _walks(params: Params) -> WalkParams:
    return WalkParams(walks=params.walks, length=params.length)


def fit(inputs: Inputs, params: Params) -> Embedding:
    return fit_walks(inputs, params)


def extend(old: Embedding, inputs: Inputs, params: Params) -> Embedding:
    return extend_walks(old, inputs, params, _walks(params))


METHOD = Method(
    params=Params,
    fit=fit,
    extend=extend,
    needs=lambda params: {"walks": Need(STAGE, _walks(params))},
    memory=word2vec_memory,
    work=word2vec_work,
    uses=("weights", "direction"),
    citation="Perozzi, Al-Rfou and Skiena. DeepWalk: Online Learning of Social Representations. KDD 2014.",
)
