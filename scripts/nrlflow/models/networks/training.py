"""Training a network on the whole graph at once.

All random numbers come from a NumPy generator of each training's own, and PyTorch gets one thread. So
trainings that run side by side give the same bytes as they do alone.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nrlflow.errors import InputError
from nrlflow.models.networks.layers import Network, Weights
from nrlflow.progress import Progress

Loss = Callable[[Tensor], Tensor]  # from the outputs of all nodes
Merit = Callable[[np.ndarray], float]  # the same, without gradients; higher is better

EPOCHS_PER_CHECK = 5


class Trained(NamedTuple):
    """The network at its best epoch."""

    weights: Weights
    outputs: np.ndarray
    epoch: int


def train(
    network: Network, loss: Loss, merit: Merit | None, params: Any, rng: np.random.Generator
) -> Trained:
    """Adam from Glorot's initial weights. Without a `merit` to stop by, it runs for all epochs."""

    def dropout(shape: tuple[int, ...]) -> np.ndarray:
        return (rng.random(shape, np.float32) >= params.dropout) * np.float32(1 / (1 - params.dropout))

    network.set_weights({name: _initial(old.shape, rng) for name, old in network.weights().items()})
    optimiser = torch.optim.Adam(
        network.parameters(), params.rate, weight_decay=params.weight_decay, fused=True
    )
    best, highest, progress = None, -np.inf, Progress("epochs", params.epochs)
    with _one_thread(), torch.enable_grad():
        for epoch in range(1, params.epochs + 1):
            optimiser.zero_grad()
            loss(network(dropout if params.dropout else None)).backward()
            optimiser.step()
            progress.advance()
            if epoch == params.epochs or (merit and epoch % EPOCHS_PER_CHECK == 0):
                outputs = outputs_of(network)
                value = merit(outputs) if merit else 0
                if best is None or value > highest:
                    best, highest = Trained(network.weights(), outputs, epoch), value
                elif epoch - best.epoch >= params.patience:
                    break
    assert best is not None
    if not np.isfinite(best.outputs).all():
        raise InputError(f"The network's training diverged. Lower its rate from {params.rate}.")
    return best


def outputs_of(network: Network) -> np.ndarray:
    with _one_thread(), torch.no_grad():
        return np.asarray(network().numpy())


def node_loss(nodes: np.ndarray, targets: np.ndarray, kind: Literal["one", "several", "numbers"]) -> Loss:
    """For nodes with one label each, with several, or with a number."""
    measure: Any = {
        "one": functional.cross_entropy,
        "several": functional.binary_cross_entropy_with_logits,
        "numbers": functional.mse_loss,
    }[kind]
    rows, wanted = torch.tensor(nodes, dtype=torch.int64), torch.tensor(targets, dtype=torch.float32)
    return lambda outputs: measure(outputs.index_select(0, rows), wanted, reduction="sum") / len(rows)


def as_merit(loss: Loss) -> Merit:
    return lambda outputs: -float(loss(torch.from_numpy(outputs)))


def pair_loss(draw: Callable[[], tuple[np.ndarray, np.ndarray]]) -> Loss:
    """`draw` gives edges and as many other pairs. Each edge's dot product should exceed that of its rival."""

    def products(outputs: Tensor, pairs: np.ndarray) -> Tensor:
        first, second = (outputs.index_select(0, torch.tensor(ends, dtype=torch.int64)) for ends in pairs.T)
        return (first * second).sum(dim=1)

    def loss(outputs: Tensor) -> Tensor:
        edges, rivals = draw()
        return functional.softplus(products(outputs, rivals) - products(outputs, edges)).mean()

    return loss


def _initial(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    bound = np.sqrt(6 / sum(shape)) if len(shape) == 2 else 0  # a bias starts at 0
    return rng.uniform(-bound, bound, shape).astype(np.float32)


@contextmanager
def _one_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
