"""What scoring a model and writing a study's outputs cost, and the size of results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nrlflow.answers.export import MAX_TEXT_NUMBERS
from nrlflow.graph.dataset import Size
from nrlflow.pipeline.compared import ComparedMethod
from nrlflow.pipeline.job import Job
from nrlflow.pipeline.resources import Resources

if TYPE_CHECKING:
    from nrlflow.pipeline.plan import Plan

SCORING_BYTES_PER_NUMBER = 20  # scoring holds a few copies of the vectors, in float32
ANSWER_BYTES_PER_NODE, ANSWER_MEMORY_PER_NODE = 1200, 4000  # on disk, and while they are made
# For any graph, and for each node.
WRITER_SECONDS = {"answers": (4, 1.6e-3), "figures": (4, 5e-5), "tables": (2.5, 0), "page": (3, 5e-5)}
ENGINE_METHODS = ("deepwalk", "node2vec", "line", "sns", "cene", "naive")
# How many tables of `dim` columns a result holds. The engine's methods keep their context vectors.
TABLES = dict.fromkeys(ENGINE_METHODS, 2) | {"auto": 4, "candidates": 8}


def columns(compared: ComparedMethod, size: Size) -> int:
    """The most columns that the vectors of this method or control can have."""
    settings = (params for name in ["", *compared.entry.per_dataset] for params in compared.candidates(name))
    return max(compared.kind.model_class.columns(compared.kind.sized(each, size)) for each in settings)


def scoring(compared: ComparedMethod, size: Size, protocol: Any, on_links: bool) -> Resources:
    ignores_vectors = on_links and compared.kind.method and not compared.kind.method_for("recommendation")
    numbers = 0 if ignores_vectors else size.nodes * columns(compared, size)
    memory, work = compared.kind.model_class.training_cost(size, compared.candidates("")[0])
    if on_links:
        work = len(protocol.splits()) * (work + 0.3 + 1e-7 * numbers + 1e-6 * size.arcs)
    else:
        work = protocol.passes() * (
            work + numbers * (2e-7 if getattr(protocol, "C", "auto") == "auto" else 1e-7)
        )
    return Resources(size, memory + SCORING_BYTES_PER_NUMBER * numbers, work)


def writing(writer: str, plan: "Plan") -> float:
    """The core-seconds of one of a study's writers."""
    nodes = sum(plan.sources[name].data.size.nodes for name in plan.running_datasets())
    fixed, per_node = WRITER_SECONDS.get(writer, (0.5, 0))
    return fixed + per_node * nodes


def result_bytes(job: Job) -> float:
    size = job.resources.size
    if job.step in ("read", "graph", "split"):
        return 16 * size.arcs + 50 * size.nodes
    if job.step != "train":
        return 0
    candidates = job.spec["candidates"]
    if "stage" in job.spec:
        stage = import_module(job.spec["stage"]).STAGE
        return max(stage.file_bytes(size, stage.params.model_validate(each)) for each in candidates)
    dim = max(each.get("dim") or 128 for each in candidates)
    return 4 * size.nodes * dim * TABLES.get(job.name, 1)


def written_bytes(writer: str, plan: "Plan") -> float:
    """Vectors are linked and not copied. The answers have some rows for each node, and may have text."""
    if writer != "answers":
        return 3e5
    nodes = sum(plan.sources[name].data.size.nodes for name in plan.running_datasets())
    text = 6 * max(map(result_bytes, plan.embeddings.values()), default=0)
    return ANSWER_BYTES_PER_NODE * nodes + (
        text if plan.study.text_vectors else min(text, 24 * MAX_TEXT_NUMBERS)
    )
