"""Hold out edges. Methods are handed the training graph's file, which has no trace of them."""

from nrlflow.split.edges import SplitParams, split_edges
from nrlflow.steps.order import DATA, PAIRS, Order


def run(order: Order) -> None:
    split = split_edges(order.data(), SplitParams.model_validate(order.spec["params"]), order.spec["seed"])
    split.train.save(order.output / DATA)
    split.save_pairs(order.output / PAIRS)
