"""What scoring a model and writing a study's outputs cost."""

from typing import TYPE_CHECKING, Any

from nrlflow.graph.dataset import Size
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.resources import Resources

if TYPE_CHECKING:
    from nrlflow.pipeline.plan import Plan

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


def writing(writer: str, plan: "Plan") -> float:
    """The core-seconds of one of a study's writers."""
    nodes = sum(plan.sources[name].data.size.nodes for name in plan.running_datasets())
    return 1 + nodes / 500 * (writer == "answers")


def written_bytes(writer: str, plan: "Plan") -> float:
    """The vectors are copied, and those of one method are also written as text, twice."""
    sizes = (plan.sources[name].data.size for name in plan.running_datasets())
    copied = sum(job.resources.size.nodes for job in plan.embeddings.values())
    by_writer = {"embeddings": 512 * copied, "answers": 4000 * sum(size.nodes for size in sizes)}
    return by_writer.get(writer, 2e5)
