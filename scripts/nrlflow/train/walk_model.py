"""What DeepWalk and node2vec share: training on walks, and updating the result when the graph grows."""

from nrlflow.embedding import Embedding
from nrlflow.recipe import Inputs
from nrlflow.train.engine.windows import window_worker
from nrlflow.train.engine.word2vec import Word2Vec, Word2VecParams


def fit_walks(inputs: Inputs, params: Word2VecParams) -> Embedding:
    graph = inputs.data.graph
    model = Word2Vec(inputs, inputs.made["walks"], params)
    model.train(window_worker(params.cbow, params.negatives))
    return Embedding(graph.ids, model.engine.table[: graph.n_nodes])
