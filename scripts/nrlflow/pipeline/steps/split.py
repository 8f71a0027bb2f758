"""Hold out edges. Methods are handed the training graph's file, which has no trace of them."""

from nrlflow.pipeline.steps.step import Step
from nrlflow.result_files import DATA, PAIRS
from nrlflow.split.edges import SplitParams, split_edges


def run(order: Step) -> None:
    split = split_edges(order.data(), SplitParams.model_validate(order.spec["params"]), order.spec["seed"])
    split.train.save(order.output / DATA)
    split.save_pairs(order.output / PAIRS)
