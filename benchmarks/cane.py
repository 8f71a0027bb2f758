"""CANE beside the same model in PyTorch."""

import numpy as np

from harness import THREADS, compare, load_dataset, timed
from nrlflow.progress import Progress
from nrlflow.text.tokens import tokenize
from nrlflow.train.methods import cane
from nrlflow.train.textual.model import Model, Terms
from nrlflow.train.textual.training import Trainer, TrainingConfig
from nrlflow.train.textual.vocabulary import encode, shared_words

PADDED, BATCH = 300, 64
TERMS = Terms(1.0, 0.3, 0.3)


class PaddedModel:
    """A copy of `model` in PyTorch. The padding is masked, so that both compute the same function."""

    def __init__(self, model):
        import torch

        self.weights = {name: torch.tensor(w, requires_grad=True) for name, w in model.weights.items()}
        present = np.arange(PADDED) < np.diff(model.texts.starts)[:, None]
        tokens = np.zeros(present.shape, np.int64)
        tokens[present] = model.texts.tokens
        self.tokens, self.present = torch.tensor(tokens), torch.tensor(present)
        self.optimiser = torch.optim.Adam(self.weights.values(), lr=0.001, fused=True)

    def convolved(self, nodes):
        from torch.nn.functional import embedding, pad

        mask = self.present[nodes].unsqueeze(2)
        words = embedding(self.tokens[nodes], self.weights["word_vectors"]) * mask
        first, second = (words @ self.weights["filters"]).chunk(2, dim=2)
        return (first + pad(second[:, 1:], (0, 0, 0, 1)) + self.weights["bias"]) * mask

    def pooled(self, positions, sums, nodes, others):
        means = sums / self.present[others].sum(1, keepdim=True)
        weights = means.masked_fill(~self.present[nodes], -np.inf).softmax(1)
        return (weights.unsqueeze(1) @ positions).squeeze(1)

    def step(self, groups, shares):
        import torch

        (u, v, z), shares = torch.tensor(groups).T, torch.tensor(shares)
        p, q, r = map(self.convolved, (u, v, z))
        query = p @ self.weights["attention"]
        with_v, with_z = (query @ q.mT).tanh(), (query @ r.mT).tanh()
        ut, us = self.pooled(p, with_v.sum(2), u, v)[:, None], self.weights["structure"][u, None]
        xt = torch.stack([self.pooled(q, with_v.sum(1), v, u), self.pooled(r, with_z.sum(1), z, u)], 1)
        xs = self.weights["structure"][torch.stack([v, z], 1)]
        pairings = zip((1, *TERMS), (us * xs, ut * xt, us * xt, ut * xs), strict=True)
        gain = sum(w * torch.nn.functional.logsigmoid(shares.sign() * ab.sum(2)) for w, ab in pairings)
        self.optimiser.zero_grad()
        (-(shares.abs() * gain).sum()).backward()
        self.optimiser.step()


def epoch():
    import torch

    torch.set_num_threads(THREADS)
    data = load_dataset("cane_cora")
    corpus, edges = tokenize(data.text), data.graph.edges()[0]
    texts = encode(corpus, shared_words(corpus), PADDED)
    model = Model(cane.initial_weights(corpus, texts, edges, cane.Params(), 0), texts)
    peer = PaddedModel(model)

    # This also warms both up.
    groups, shares = np.column_stack([edges[:BATCH], edges[-BATCH:, 0]]), np.float32([[1, -1]] * BATCH)
    peer.step(groups, shares)
    gap = 0.0
    for name, (rows, values) in model.gradients(groups, shares, TERMS).items():
        gap = max(gap, abs(peer.weights[name].grad.numpy()[rows] - values).max() / abs(values).max())

    def seconds(batch, repeats, step=None):
        trainer, edge_rows = (
            Trainer(model, data.graph, TrainingConfig(TERMS, 1, 0.01, batch, 1, 0)),
            np.arange(len(edges)),
        )
        trainer.step = step or trainer.step
        return timed(lambda: trainer.epoch(edge_rows, 0, Progress("epoch", len(edge_rows))), repeats)[0]

    theirs = seconds(BATCH, 1, peer.step)
    remark = f"Their gradients differ by at most {gap:.0e} of the largest entry."
    compare(f"an epoch on Cora, batches of {BATCH}", "PyTorch", theirs, seconds(BATCH, 3), remark)
    compare("the same, ours in its default batches", "PyTorch", theirs, seconds(cane.Params().batch, 3))


CASES = {"epoch": epoch}
