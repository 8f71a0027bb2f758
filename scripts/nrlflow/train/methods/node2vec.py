"""node2vec: skip-gram with negative sampling on second-order walks."""

from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs, Method
from nrlflow.train.engine.word2vec import Word2VecParams, word2vec_memory, word2vec_work
from nrlflow.train.walk_model import extend_walks, fit_walks, walk_needs
from nrlflow.walks.corpus import WalkParams


class Params(Word2VecParams, WalkParams):
    """A small p favours stepping back, and a small q moving away from the node before."""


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
    citation="Grover and Leskovec. node2vec: Scalable Feature Learning for Networks. KDD 2016.",
)
