"""What scoring a model costs."""

from typing import Any

from nrlflow.graph.dataset import Size
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.resources import Resources

SCORING_BYTES_PER_NUMBER = 20  # scoring holds a few copies of the vectors, in float32


def columns(compared: ComparedMethod) -> int:
    """The most columns that the vectors of this method or control can have."""
    settings = (params for name in ["", *compared.entry.per_dataset] for params in compared.candidates(name))
    return max(map(compared.kind.model_class.columns, settings))


def scoring(compared: ComparedMethod, size: Size, protocol: Any, on_links: bool) -> Resources:
    numbers = size.nodes * columns(compared)
    memory, work = compared.kind.model_class.training_cost(size, compared.candidates("")[0])
    if on_links:
        work = len(protocol.splits()) * (work + 0.3 + 1e-7 * numbers + 1e-6 * size.arcs)
    else:
        work = protocol.passes() * (
            work + numbers * (1e-6 if getattr(protocol, "C", "auto") == "auto" else 1e-7)
        )
    return Resources(size, memory + SCORING_BYTES_PER_NUMBER * numbers, work)
