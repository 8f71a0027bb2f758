"""The row that every task reports."""

from typing import NamedTuple


class Score(NamedTuple):
    """One measurement on one split.

    `protocol` names the negatives of a link task and is otherwise empty. `variant` tells apart
    several scores of one embedding, such as edge operators; tables show it as `method [variant]`.
    """

    metric: str
    train_ratio: float
    split: int
    value: float
    protocol: str = ""
    variant: str = ""
