"""The sizes and costs that the planner needs and the recipes and tasks do not state."""

from typing import Any

from nrlflow.evaluate.control_vectors import RANDOM_DIM
from nrlflow.graph.dataset import Size
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.resources import Resources
from nrlflow.recipe import Stage

SCORING_BYTES_PER_NUMBER = 20  # scoring holds a few copies of the vectors, in float32
CONTROL_COLUMNS = 12  # vectors of this width take as much memory as a control
MAX_MIXED_EMBEDDINGS = 10  # in the vectors of a method that chooses among several


def file_bytes(stage: Stage, size: Size, params: Any) -> float:
    """The size on disk of an intermediate that can be huge, else 0."""
    return 4 * size.nodes * params.walks * params.length if stage.rule == "walks" else 0


def columns(compared: ComparedMethod) -> int:
    """The most columns that the vectors of this method or control can have."""
    if not compared.method:
        return RANDOM_DIM if compared.name == "random" else CONTROL_COLUMNS
    settings = (params for name in ["", *compared.entry.per_dataset] for params in compared.candidates(name))
    widest: int = max(getattr(params, "dim", 128) for params in settings)
    return widest * (MAX_MIXED_EMBEDDINGS if compared.method.chooses else 1)


def scoring(compared: ComparedMethod, size: Size, protocol: Any, on_links: bool) -> Resources:
    numbers = size.nodes * columns(compared)
    if on_links:
        work = len(protocol.splits()) * (0.3 + 1e-7 * numbers + 1e-6 * size.arcs)
    else:
        work = (
            numbers * sum(protocol.train_ratios) * protocol.repeats * (1e-6 if protocol.C == "auto" else 1e-7)
        )
    return Resources(size, SCORING_BYTES_PER_NUMBER * numbers, work)
