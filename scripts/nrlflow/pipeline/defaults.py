"""The methods and tasks of a study that names none: those that its inputs and size allow."""

from collections.abc import Collection
from typing import Any

from nrlflow.pipeline.sources import Source
from nrlflow.study import MethodEntry, Study, TaskEntry

CUSTOM = "custom"  # the name of the study, and of the data set, of the user's own graph
CONTROLS = ("random", "degree", "wvrn", "adamic_adar", "common_neighbours", "preferential_attachment")
MIN_LABELLED = 20
MIN_EDGES = 20
MAX_DENSITY = 0.9  # beyond this share of all pairs, too few non-edges are left to rank against
SMALL, LARGE = 5_000, 200_000


def with_defaults(study: Study, sources: dict[str, Source]) -> Study:
    """Outside the papers, controls join every comparison."""
    if study.is_paper:
        return study
    methods = study.methods
    if methods is None:
        methods = {
            name: MethodEntry.model_validate(entry) for name, entry in _methods(sources.values()).items()
        }
    present = {entry.method or label for label, entry in methods.items()} | methods.keys()
    has_text = any("text" in source.has for source in sources.values())
    controls = [name for name in (*CONTROLS, *["tfidf"] * has_text) if name not in present]
    methods = methods | {name: MethodEntry() for name in controls}
    tasks = _tasks(sources, methods) if study.tasks is None else study.tasks
    return study.model_copy(update={"methods": methods, "tasks": tasks})


def _methods(sources: Collection[Source]) -> dict[str, dict[str, Any]]:
    """Each is trained four times, on three edge splits and on the whole graph; hence the short budgets."""
    nodes = max(source.data.size.nodes for source in sources)
    walks = {"length": 40} if nodes > LARGE else {}
    methods: dict[str, dict[str, Any]] = {"node2vec": walks, "node2vec+neu": walks, "prone": {}}
    if nodes <= LARGE:
        methods = {"auto": {}} | methods
        methods |= {"deepwalk": {"walks": 10}, "line": {"samples": 1000 * max(nodes, 1000)}, "spectral": {}}
        if any(source.has & {"features", "text"} for source in sources):
            methods["tadw"] = {}
    if nodes <= SMALL:
        methods["netmf"] = {}
    return methods


def _tasks(sources: dict[str, Source], methods: dict[str, MethodEntry]) -> list[TaskEntry]:
    labelled = [name for name, source in sources.items() if _can_classify(source)]
    linked = [name for name, source in sources.items() if _can_hold_out(source)]
    ready_made = [label for label, entry in methods.items() if "vectors" in entry.settings]
    tasks = [TaskEntry(task="classification", datasets=labelled)] if labelled else []
    for task in ("link_prediction", "recommendation") if linked else ():
        tasks.append(TaskEntry(task=task, datasets=linked, without=ready_made))
    return [*tasks, TaskEntry(task="visualization")]


def _can_classify(source: Source) -> bool:
    counts = source.audit
    enough = counts.get("labelled nodes", MIN_LABELLED) >= MIN_LABELLED and counts.get("labels") != 1
    return "labels" in source.has and enough


def _can_hold_out(source: Source) -> bool:
    counts, (nodes, arcs, _) = source.audit, source.data.size
    pairs = (
        2 * counts["source nodes"] * counts["target nodes"]
        if "source nodes" in counts
        else nodes * (nodes - 1)
    )
    loops = counts.get("loops", 0)
    return counts.get("edges", arcs) - loops >= MIN_EDGES and arcs - loops <= MAX_DENSITY * pairs
