"""`auto` beside one training of the network that was tuned for each row of labels in `standard_splits`.

The settings are those of `medium_graph/run_gnn.sh` in LUOyk1999/tunedGNN, which has no rows for tolokers
and gives no epochs for Planetoid. What is assumed instead is printed with the row.
"""

from typing import NamedTuple

import numpy as np

from harness import THREADS, compare, load_dataset, timed
from nrlflow.evaluate import classification
from nrlflow.evaluate.tasks import without_labels
from nrlflow.models.registry import model_of

TIMED_EPOCHS = 3
PLANETOID = "500 epochs are assumed."


class Tuned(NamedTuple):
    """With a `norm`, the network also has a linear layer first, and a linear residual around each layer."""

    convolution: str
    layers: int
    width: int
    dropout: float
    epochs: int
    norm: str = ""
    assumed: str = ""


ROWS = {
    "planetoid_cora": Tuned("GCNConv", 3, 512, 0.7, 500, assumed=PLANETOID),
    "planetoid_citeseer": Tuned("GCNConv", 2, 512, 0.5, 500, assumed=PLANETOID),
    "planetoid_pubmed": Tuned("GCNConv", 2, 512, 0.6, 500, assumed=PLANETOID),
    "amazon_photo": Tuned("SAGEConv", 3, 256, 0.3, 1000, "LayerNorm"),
    "minesweeper": Tuned("GCNConv", 15, 256, 0.5, 2000, "BatchNorm1d"),
    "tolokers": Tuned("SAGEConv", 3, 256, 0.3, 1000, "LayerNorm", "Photo's settings are assumed."),
    "chameleon_filtered": Tuned("GCNConv", 5, 512, 0.6, 200),
}


def seconds_per_epoch(data, tuned):
    """A step of Adam, and the pass that validates it. A sparse adjacency is PyG's quick way on a CPU."""
    import torch
    import torch_geometric.nn as geometric
    from torch import nn
    from torch_geometric.utils import to_torch_csr_tensor

    torch.set_num_threads(THREADS)
    features, train = torch.tensor(data.features.toarray()), data.labels.labelled()
    classes = torch.tensor(data.labels.members.indices, dtype=torch.int64)
    arcs = torch.tensor(np.array(data.graph.adjacency.nonzero()), dtype=torch.int64)
    adjacency, width = to_torch_csr_tensor(arcs, size=data.graph.n_nodes), tuned.width
    inputs = [width if tuned.norm or layer else features.shape[1] for layer in range(tuned.layers)]
    options = {"cached": True} if tuned.convolution == "GCNConv" else {}
    layers = nn.ModuleList(getattr(geometric, tuned.convolution)(size, width, **options) for size in inputs)
    first = nn.Linear(features.shape[1], width) if tuned.norm else nn.Identity()
    residuals = nn.ModuleList(nn.Linear(width, width) for _ in inputs if tuned.norm)
    norms = nn.ModuleList(getattr(nn, tuned.norm)(width) for _ in residuals)
    dropout, last = nn.Dropout(tuned.dropout), nn.Linear(width, len(data.labels.names))
    network = nn.ModuleList([first, layers, residuals, norms, dropout, last])
    optimiser = torch.optim.Adam(network.parameters())

    def forward():
        hidden = first(features)
        for number, layer in enumerate(layers):
            mixed = layer(hidden, adjacency)
            hidden = dropout((norms[number](mixed + residuals[number](hidden)) if norms else mixed).relu())
        return last(hidden)

    def epoch():
        network.train().zero_grad()
        nn.functional.cross_entropy(forward()[train], classes).backward()
        optimiser.step()
        network.eval()
        with torch.no_grad():
            forward()

    epoch()  # which fills the caches
    return timed(epoch, TIMED_EPOCHS)[0]


def score_auto(data):
    """Train the candidates, and fit and test on the first split."""
    return classification.score(
        model_of(without_labels(data), "auto"), data, classification.Protocol(repeats=1), 0
    )[0]


def labels(names=tuple(ROWS)):
    score_auto(load_dataset("chameleon_filtered"))  # so that compiling and importing are not timed
    totals = np.zeros(2)
    for name in names:
        data, tuned = load_dataset(name), ROWS[name]
        ours, _ = timed(lambda data=data: score_auto(data))
        theirs = tuned.epochs * seconds_per_epoch(data, tuned)
        totals += theirs, ours
        remark = f"{tuned.epochs:,} epochs, scaled up from the median of {TIMED_EPOCHS}. {tuned.assumed}"
        compare(name, "tuned network", theirs, ours, remark)
    compare(f"all {len(names)} rows", "tuned networks", *totals)


CASES = {"labels": labels}
