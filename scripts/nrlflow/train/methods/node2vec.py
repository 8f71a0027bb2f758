"""node2vec: skip-gram with negative sampling on second-order walks."""

from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs, Method, Need
from nrlflow.train.engine.word2vec import Word2VecParams, word2vec_memory, word2vec_work
from nrlflow.train.walk_model import extend_walks, fit_walks
from nrlflow.walks.corpus import STAGE, WalkParams


class Params(Word2VecParams, WalkParams):
    """A small p favours stepping back, and a small q moving away from the node before."""


def _walks(params: Params) -> WalkParams:
    return WalkParams(walks=params.walks, length=params.length, p=params.p, q=params.q)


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
    citation="Grover and Leskovec. node2vec: Scalable Feature Learning for Networks. KDD 2016.",
)
