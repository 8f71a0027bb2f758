"""Hold out edges. Methods are handed the training graph's file, which has no trace of them."""

from nrlflow.pipeline.steps.step import Step
from nrlflow.result_files import EDGE_PARTS, PAIRS, save_parts
from nrlflow.split.edge_split import SplitParams
from nrlflow.split.edges import split_edges


def run(step: Step) -> None:
    split = split_edges(step.data(), SplitParams.model_validate(step.spec["params"]), step.spec["seed"])
    save_parts(split.train, step.output, EDGE_PARTS)
    split.save_pairs(step.output / PAIRS)
