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
MOST_EPOCHS = 50
PATIENCE = 2
UNWATCHED_EPOCHS = 10  # on a graph that cannot spare FEWEST_HELD edges
HELD_SHARE, FEWEST_HELD, MOST_HELD = 0.1, 50, 2000
RIVALS = 3  # of each validation edge
SECONDS_BETWEEN_CHECKPOINTS = 60


@dataclass(frozen=True)
class Plan:
    """With `epochs` None, validation edges decide when to stop."""

    terms: Terms
    negatives: int
    rate: float
    batch: int
    epochs: int | None
    seed: int


class Trainer:
    """Each epoch's random numbers are keyed by its number, so a resumed run gives the same bytes."""

    def __init__(self, model: Model, graph: Graph, plan: Plan) -> None:
        self.model, self.graph, self.plan = model, graph, plan
        self.edges, weights = graph.edges()
        self.shares = (weights / weights.mean(dtype=np.float64)).astype(np.float32)
        noise = graph.adjacency.sum(axis=1, dtype=np.float64) ** NOISE_POWER
        self.noise = noise / noise.sum()
        # All that an epoch changes: the model's own arrays, their moments and the count of steps.
        moments = {f"{name}.moments": np.zeros_like(np.stack([w, w], 1)) for name, w in model.weights.items()}
        self.state = model.weights | moments | {"steps": np.zeros(1, np.int64)}

    def train(self, checkpoint: Path | None) -> None:
        plan = self.plan
        kept, held = self.hold_out()
        epochs = plan.epochs or (MOST_EPOCHS if len(held) else UNWATCHED_EPOCHS)
        merits, best = self.resume(checkpoint)
        progress, saved_at = Progress("CANE", (epochs - len(merits)) * len(kept)), time.monotonic()
        while len(merits) < epochs and not (len(held) and _has_peaked(merits)):
            self.epoch(kept, len(merits), progress)
            merits.append(self.validate(held) if len(held) else 0.0)
            if len(held) and np.argmax(merits) == len(merits) - 1:
                best = {name: array.copy() for name, array in self.state.items()}
            if checkpoint and time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
                bests = {f"best:{name}": array for name, array in best.items()}
                save_arrays(checkpoint, self.state | bests | {"merits": merits})
                saved_at = time.monotonic()
        if len(held):
            chosen = int(np.argmax(merits)) + 1
            log.info("CANE: epoch %d ranks the validation edges best (AUC %.3f)", chosen, max(merits))
            self.restore(best)
            # In one more epoch, the validation edges make up for the turns that they missed.
            turns = np.concatenate([kept, np.repeat(held, chosen + 1)])
            self.epoch(turns, chosen, Progress("CANE, last epoch", len(turns)))

    def hold_out(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the training and the validation edges. A pair's two directions stay together."""
        keys = pair_keys(self.edges, self.graph.n_nodes)
        pairs = np.unique(keys[self.edges[:, 0] != self.edges[:, 1]])
        count = min(int(HELD_SHARE * len(pairs)), MOST_HELD)
        if self.plan.epochs or count < FEWEST_HELD:
            count = 0
        held = np.isin(keys, np.random.default_rng([self.plan.seed, 1]).permutation(pairs)[:count])
        return np.flatnonzero(~held), np.flatnonzero(held)

    def validate(self, held: np.ndarray) -> float:
        """How often u→v outscores u→r, where r is the target of another validation edge."""
        edges, rng = self.edges[held], np.random.default_rng([self.plan.seed, 2])
        rivals = [np.column_stack([edges[:, 0], rng.permutation(edges[:, 1])]) for _ in range(RIVALS)]
        scores = self.model.scores(np.vstack([edges, *rivals])).reshape(-1, len(edges))
        return float(np.mean(np.sign(scores[0] - scores[1:]) + 1) / 2)

    def epoch(self, turns: np.ndarray, number: int, progress: Progress) -> None:
        plan, rng = self.plan, np.random.default_rng([self.plan.seed, 3, number])
        turns = rng.permutation(turns)
        edges = self.edges[turns] if self.graph.directed else rng.permuted(self.edges[turns], axis=1)
        noise = rng.choice(len(self.noise), (len(edges), plan.negatives), p=self.noise)
        groups = np.hstack([edges, noise])
        is_noise = (noise != edges[:, :1]) & (noise != edges[:, 1:])
        signs = np.hstack([np.ones((len(edges), 1)), -1.0 * is_noise], dtype=np.float32)
        shares = signs * self.shares[turns, None]
        for part in np.array_split(np.arange(len(edges)), -(-len(edges) // plan.batch)):
            self.step(groups[part], shares[part])
            progress.advance(len(part))

    def step(self, groups: np.ndarray, shares: np.ndarray) -> None:
        state = self.state
        state["steps"] += 1
        for name, gradient in self.model.gradients(groups, shares, self.plan.terms).items():
            rate = self.plan.rate * (SHARED_RATE if name in SHARED_WEIGHTS else 1)
            adam_step(state[name], state[f"{name}.moments"], gradient, rate, state["steps"].item())

    def resume(self, checkpoint: Path | None) -> tuple[list[float], dict[str, np.ndarray]]:
        """The validation score of each finished epoch, and the state after the best."""
        if not (checkpoint and checkpoint.exists()):
            return [], {}
        saved = load_arrays(checkpoint)
        self.restore(saved)
        log.info("CANE: resuming after epoch %d", len(saved["merits"]))
        best = {name: saved[f"best:{name}"] for name in self.state if f"best:{name}" in saved}
        return saved["merits"].tolist(), best

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        for name, array in self.state.items():
            array[:] = saved[name]


def _has_peaked(merits: list[float]) -> bool:
    return len(merits) > PATIENCE and int(np.argmax(merits)) < len(merits) - PATIENCE
