"""What all of the blended classifiers take and give, and how they name the nodes behind a label."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nrlflow.models.learners import Reason
from nrlflow.models.ranking import Best, best_of
from nrlflow.split.nodes import Known
from nrlflow.threads import parallel_map

NODES_IN_A_REASON = 3
MAX_EXAMPLES = 2000  # of a label, among which a reason looks for the most telling
ROWS_AT_ONCE = 2000
MAX_LOG_ODDS = 12


class Opinion(NamedTuple):
    """`scores(nodes)` is nodes × labels, on the scale of log odds.

    `reasons(nodes, label)` gives each node the evidence that raises its score for one label.
    """

    scores: Callable[[np.ndarray], np.ndarray]
    reasons: Callable[[np.ndarray, int], list[Reason]]


# Learns from the given labels alone, so that it can be scored on labels that it was not given.
Classifier = Callable[[Known], Opinion]


def is_single_label(members: np.ndarray) -> bool:
    return members.shape[1] > 1 and bool((members.sum(axis=1) == 1).all())


def distinct_labels(members: np.ndarray) -> int:
    """How many labels need a model of their own: the second of two classes is the first negated."""
    return 1 if members.shape[1] == 2 and is_single_label(members) else members.shape[1]


def for_all_labels(columns: list[np.ndarray], n_labels: int) -> np.ndarray:
    """The log odds of all labels, from those of the `distinct_labels`.

    They are clipped, so that a few nodes of which a classifier is wrongly sure do not decide its weight.
    """
    scores = np.column_stack(columns if len(columns) == n_labels else [columns[0], -columns[0]])
    return scores.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)


def pieces(nodes: np.ndarray) -> list[np.ndarray]:
    return np.array_split(nodes, max(-(-len(nodes) // ROWS_AT_ONCE), 1))


def in_pieces(scores: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    """The same function in bounded memory, and on all threads."""
    return lambda nodes: np.vstack(parallel_map(scores, pieces(nodes)))


def strongest(kind: str, influence: sparse.csr_array) -> list[Reason]:
    """A reason for each row: its few columns of greatest positive influence."""
    reasons = []
    for start, stop in zip(influence.indptr[:-1], influence.indptr[1:], strict=True):
        best = start + np.argsort(-influence.data[start:stop], kind="stable")[:NODES_IN_A_REASON]
        reasons.append(Reason(kind, influence.indices[best[influence.data[best] > 0]].tolist()))
    return reasons


def _named(kind: str, best: Best, nodes: np.ndarray) -> list[Reason]:
    """A reason for each row, with the `nodes` of its best columns that have a positive score."""
    rows, counts = np.append(nodes, 0)[best.columns].tolist(), (best.scores > 0).sum(axis=1).tolist()
    return [Reason(kind, row[:count]) for row, count in zip(rows, counts, strict=True)]


def examples_behind(
    kind: str, known: Known, influence: Callable[[np.ndarray, np.ndarray, int], np.ndarray]
) -> Callable[[np.ndarray, int], list[Reason]]:
    """Reasons that name training nodes with the label.

    `influence(nodes, examples, label)` is nodes × examples, where examples are positions in `known`.
    """

    def reasons(nodes: np.ndarray, label: int) -> list[Reason]:
        examples, found = np.flatnonzero(known.members[:, label])[:MAX_EXAMPLES], []
        for piece in pieces(nodes):
            weights = influence(piece, examples, label) * (piece[:, None] != known.nodes[examples])
            found += _named(
                kind, best_of(weights.astype(np.float32), NODES_IN_A_REASON), known.nodes[examples]
            )
        return found

    return reasons
