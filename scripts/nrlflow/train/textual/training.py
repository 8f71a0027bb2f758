"""CANE's epochs: batches, noise, early stopping and checkpoints."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nrlflow.files import load_arrays, save_arrays
from nrlflow.graph.graph import Graph
from nrlflow.progress import Progress, log
from nrlflow.split.negatives import pair_keys
from nrlflow.train.textual.adam import adam_step
from nrlflow.train.textual.model import Model, Terms

NOISE_POWER = 0.75
# Every text passes through the filters, so at the rate of a single word they would overshoot.
SHARED_RATE = 0.03
SHARED_WEIGHTS = ("filters", "bias", "attention")
MAX_EPOCHS = 50
PATIENCE = 2
EPOCHS_WITHOUT_VALIDATION = 10  # on a graph that cannot spare MIN_VALIDATION_EDGES
VALIDATION_SHARE, MIN_VALIDATION_EDGES, MAX_VALIDATION_EDGES = 0.1, 50, 2000
VALIDATION_NEGATIVES = 3  # of each validation edge
SECONDS_BETWEEN_CHECKPOINTS = 60


@dataclass(frozen=True)
class TrainingConfig:
    """With `epochs` None, validation edges decide when to stop."""

    terms: Terms
    negatives: int
    rate: float
    batch: int
    epochs: int | None
    seed: int


class Trainer:
    """Each epoch's random numbers are keyed by its number, so a resumed run gives the same bytes."""

    def __init__(self, model: Model, graph: Graph, config: TrainingConfig) -> None:
        self.model, self.graph, self.config = model, graph, config
        self.edges, weights = graph.edges()
        self.shares = (weights / weights.mean(dtype=np.float64)).astype(np.float32)
        noise = graph.adjacency.sum(axis=1, dtype=np.float64) ** NOISE_POWER
        self.noise = noise / noise.sum()
        # All that an epoch changes: the model's own arrays, their moments and the count of steps.
        moments = {f"{name}.moments": np.zeros_like(np.stack([w, w], 1)) for name, w in model.weights.items()}
        self.state = model.weights | moments | {"steps": np.zeros(1, np.int64)}

    def train(self, checkpoint: Path | None) -> None:
        config = self.config
        kept, held = self.hold_out()
        epochs = config.epochs or (MAX_EPOCHS if len(held) else EPOCHS_WITHOUT_VALIDATION)
        aucs, best = self.resume(checkpoint)
        progress, saved_at = Progress("CANE", (epochs - len(aucs)) * len(kept)), time.monotonic()
        while len(aucs) < epochs and not (len(held) and _has_peaked(aucs)):
            self.epoch(kept, len(aucs), progress)
            aucs.append(self.validate(held) if len(held) else 0.0)
            if len(held) and np.argmax(aucs) == len(aucs) - 1:
                best = {name: array.copy() for name, array in self.state.items()}
            if checkpoint and time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
                bests = {f"best:{name}": array for name, array in best.items()}
                save_arrays(checkpoint, self.state | bests | {"aucs": aucs})
                saved_at = time.monotonic()
        if len(held):
            chosen = int(np.argmax(aucs)) + 1
            log.info("CANE: epoch %d ranks the validation edges best (AUC %.3f)", chosen, max(aucs))
            self.restore(best)
            # A last epoch trains on each validation edge once for each epoch so far, this one included.
            edge_rows = np.concatenate([kept, np.repeat(held, chosen + 1)])
            self.epoch(edge_rows, chosen, Progress("CANE, last epoch", len(edge_rows)))

    def hold_out(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the training and the validation edges. A pair's two directions stay together."""
        keys = pair_keys(self.edges, self.graph.n_nodes)
        pairs = np.unique(keys[self.edges[:, 0] != self.edges[:, 1]])
        count = min(int(VALIDATION_SHARE * len(pairs)), MAX_VALIDATION_EDGES)
        if self.config.epochs or count < MIN_VALIDATION_EDGES:
            count = 0
        held = np.isin(keys, np.random.default_rng([self.config.seed, 1]).permutation(pairs)[:count])
        return np.flatnonzero(~held), np.flatnonzero(held)

    def validate(self, held: np.ndarray) -> float:
        """How often u→v outscores u→r, where r is the target of another validation edge."""
        edges, rng = self.edges[held], np.random.default_rng([self.config.seed, 2])
        negatives = [
            np.column_stack([edges[:, 0], rng.permutation(edges[:, 1])]) for _ in range(VALIDATION_NEGATIVES)
        ]
        scores = self.model.scores(np.vstack([edges, *negatives])).reshape(-1, len(edges))
        return float(np.mean(np.sign(scores[0] - scores[1:]) + 1) / 2)

    def epoch(self, edge_rows: np.ndarray, number: int, progress: Progress) -> None:
        config, rng = self.config, np.random.default_rng([self.config.seed, 3, number])
        edge_rows = rng.permutation(edge_rows)
        edges = self.edges[edge_rows] if self.graph.directed else rng.permuted(self.edges[edge_rows], axis=1)
        noise = rng.choice(len(self.noise), (len(edges), config.negatives), p=self.noise)
        groups = np.hstack([edges, noise])
        is_noise = (noise != edges[:, :1]) & (noise != edges[:, 1:])
        signs = np.hstack([np.ones((len(edges), 1)), -1.0 * is_noise], dtype=np.float32)
        shares = signs * self.shares[edge_rows, None]
        for part in np.array_split(np.arange(len(edges)), -(-len(edges) // config.batch)):
            self.step(groups[part], shares[part])
            progress.advance(len(part))

    def step(self, groups: np.ndarray, shares: np.ndarray) -> None:
        state = self.state
        state["steps"] += 1
        for name, gradient in self.model.gradients(groups, shares, self.config.terms).items():
            rate = self.config.rate * (SHARED_RATE if name in SHARED_WEIGHTS else 1)
            adam_step(state[name], state[f"{name}.moments"], gradient, rate, state["steps"].item())

    def resume(self, checkpoint: Path | None) -> tuple[list[float], dict[str, np.ndarray]]:
        """The validation score of each finished epoch, and the state after the best."""
        if not (checkpoint and checkpoint.exists()):
            return [], {}
        saved = load_arrays(checkpoint)
        self.restore(saved)
        log.info("CANE: resuming after epoch %d", len(saved["aucs"]))
        best = {name: saved[f"best:{name}"] for name in self.state if f"best:{name}" in saved}
        return saved["aucs"].tolist(), best

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        for name, array in self.state.items():
            array[:] = saved[name]


def _has_peaked(aucs: list[float]) -> bool:
    return len(aucs) > PATIENCE and int(np.argmax(aucs)) < len(aucs) - PATIENCE
