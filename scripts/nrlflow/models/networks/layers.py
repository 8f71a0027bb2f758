"""GCN and GraphSAGE from PyTorch Geometric's layers, on SciPy's sparse matrices.

PyTorch sorts a sparse matrix into its transpose for every gradient, which takes most of an epoch. SciPy
multiplies by the transpose as it stands, so the layers leave their sparse products to it.
"""

import threading
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch_geometric.nn import GCNConv, SAGEConv

from nrlflow.graph.graph import Graph

Weights = dict[str, np.ndarray]
Dropout = Callable[[tuple[int, ...]], np.ndarray]  # from a shape to the factors of that many entries

_building = threading.Lock()  # the first layer of a class changes the class


class SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: sparse.csr_array, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.matrix.T @ gradients[0].numpy())


class SparseLinear(torch.nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(inputs, outputs))

    def forward(self, matrix: sparse.csr_array) -> Any:
        return SparseProduct.apply(matrix, self.weight)


class GcnLayer(GCNConv):
    def propagate(self, steps: sparse.csr_array, x: Tensor, **unused: Any) -> Any:
        return SparseProduct.apply(steps, x)


class SageLayer(SAGEConv):
    def propagate(self, steps: sparse.csr_array, x: tuple[Tensor, Tensor], **unused: Any) -> Any:
        return SparseProduct.apply(steps, x[0])


class Network(torch.nn.Module):
    """`kind` is gcn or sage. `widths` has the width of the hidden layers, then that of each layer's output.

    GraphSAGE starts with a linear layer, since its first mean would make the sparse inputs dense.
    """

    def __init__(self, kind: str, graph: Graph, inputs: sparse.csr_array, widths: list[int]) -> None:
        super().__init__()
        self.inputs, self.steps = inputs, propagation_matrix(graph, kind).astype(np.float32)
        self.first: torch.nn.Module = torch.nn.Identity()
        with _building:
            if kind == "sage":
                self.first = SparseLinear(inputs.shape[1], widths[0])
                layers = [SageLayer(*size) for size in pairwise(widths)]
            else:
                layers = [GcnLayer(*size, normalize=False) for size in pairwise(widths)]
                layers[0].lin = SparseLinear(inputs.shape[1], widths[1])
        self.layers = torch.nn.ModuleList(layers)

    def forward(self, dropout: Dropout | None = None) -> Any:
        inputs = self.inputs
        if dropout:
            kept = inputs.data * dropout(inputs.data.shape)
            inputs = sparse.csr_array((kept, inputs.indices, inputs.indptr), inputs.shape)
        first, *others = self.layers
        hidden = first(self.first(inputs), self.steps)
        for layer in others:
            factors = torch.from_numpy(dropout(hidden.shape)) if dropout else 1
            hidden = layer(hidden.relu() * factors, self.steps)
        return hidden

    def weights(self) -> Weights:
        return {name: values.numpy().copy() for name, values in self.state_dict().items()}

    def set_weights(self, weights: Weights) -> None:
        self.load_state_dict({name: torch.tensor(weights[name]) for name in self.state_dict()})


def propagation_matrix(graph: Graph, kind: str) -> sparse.csr_array:
    """D^-½ (A + I) D^-½ for a GCN, and the neighbours' weighted mean for GraphSAGE. Direction is ignored."""
    links = graph.undirected().without_loops().adjacency.astype(float)
    if kind == "sage":
        totals = links.sum(axis=1)
        return (sparse.diags_array(1 / np.where(totals > 0, totals, 1)) @ links).tocsr()
    # A loop weighs as much as the mean edge, so that the weights' unit does not matter.
    links = links + sparse.eye_array(graph.n_nodes) * (links.data.mean() if links.nnz else 1)
    scale = sparse.diags_array(links.sum(axis=1) ** -0.5)
    return (scale @ links @ scale).tocsr()
