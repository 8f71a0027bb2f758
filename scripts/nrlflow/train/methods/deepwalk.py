"""DeepWalk: skip-gram with a hierarchical softmax on random walks."""

from pydantic import Field

from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs, Method
from nrlflow.train.engine.word2vec import Word2VecParams, word2vec_memory, word2vec_work
from nrlflow.train.walk_model import extend_walks, fit_walks, walk_needs
from nrlflow.walks.corpus import CHUNK


class Params(Word2VecParams):
    walks: int = Field(80, ge=1)
    length: int = Field(40, ge=2, le=CHUNK)
    negatives: int = Field(0, ge=0, le=1000)


def fit(inputs: Inputs, params: Params) -> Embedding:
    return fit_walks(inputs, params)


METHOD = Method(
    params=Params,
    fit=fit,
    extend=extend_walks,
    needs=walk_needs,
    memory=word2vec_memory,
    work=word2vec_work,
    uses=("weights", "direction"),
    citation="Perozzi, Al-Rfou and Skiena. DeepWalk: Online Learning of Social Representations. KDD 2014.",
)
