"""The methods and tasks of a study that names none: those that its inputs and size allow."""

import math
from collections.abc import Collection
from typing import Any

from nrlflow.evaluate.label_splits import NodeSplits
from nrlflow.evaluate.tasks import LINK_TASKS
from nrlflow.models.model import TASK_OF_KIND
from nrlflow.pipeline.sources import Source
from nrlflow.split.edge_split import Splits
from nrlflow.study import MethodEntry, Study, TaskEntry

CUSTOM = "custom"  # the name of the study, and of the data set, of the user's own graph
CONTROLS = (
    "random",
    "degree",
    "wvrn",
    "label_spreading",
    "adamic_adar",
    "common_neighbours",
    "preferential_attachment",
)
FOLDS = 10
MAX_EASE_SIDE = 5_000  # it inverts a matrix of this size several times on each split
MIN_LABELLED, MIN_POSITIVES = 20, 5
MIN_EDGES = 20
MAX_DENSITY = 0.9  # beyond this share of all pairs, too few non-edges are left to rank against
SMALL, LARGE = 5_000, 200_000
CROSS_VALIDATED = ("classification", "regression")
# Summed over the repeats of a task. So many edges give about 10,000 to test.
ENOUGH_EDGES, ENOUGH_LABELLED = 60_000, 20_000
MAX_LABEL_SCORES = 1_000_000  # nodes × labels × repeats; labels spread over the whole graph on each split


def with_defaults(study: Study, sources: dict[str, Source]) -> Study:
    """Outside the papers, controls join every comparison, and labels are also cross-validated."""
    if study.is_paper:
        return study
    methods = study.methods
    if methods is None:
        methods = {
            name: MethodEntry.model_validate(entry) for name, entry in _methods(sources.values()).items()
        }
    tasks = _tasks(sources, methods) if study.tasks is None else study.tasks
    present = {entry.method or label for label, entry in methods.items()} | methods.keys()
    controls = _controls(sources.values(), {task.task for task in tasks})
    methods = methods | {name: entry for name, entry in controls.items() if name not in present}
    return study.model_copy(
        update={"methods": methods, "tasks": [_completed(task, study, sources) for task in tasks]}
    )


def _controls(sources: Collection[Source], tasks: Collection[str]) -> dict[str, MethodEntry]:
    controls = dict.fromkeys(CONTROLS, MethodEntry())
    if any("text" in source.has for source in sources):
        controls["tfidf"] = MethodEntry()
    if "prioritisation" in tasks:
        controls["personalised_pagerank"] = MethodEntry()
    sizes = [source.data.size for source in sources]
    fitting = [size.nodes for size in sizes if (size.smaller_side or size.nodes) <= MAX_EASE_SIDE]
    if "recommendation" in tasks and fitting:
        too_large = [size.nodes - 1 for size in sizes if size.nodes not in fitting]
        controls["ease"] = MethodEntry(most_nodes=min([max(fitting), *too_large]))
    return controls


def _completed(task: TaskEntry, study: Study, sources: dict[str, Source]) -> TaskEntry:
    defaults: dict[str, Any] = {"folds": FOLDS} if task.task in CROSS_VALIDATED else {}
    defaults |= {"split": study.split} if task.task in LINK_TASKS and study.split else {}
    scored = [source for name, source in sources.items() if name in (task.datasets or sources)]
    if (
        scored
        and all(source.origin.own for source in scored)
        and task.task in (*CROSS_VALIDATED, *LINK_TASKS)
    ):
        defaults["repeats"] = max(_repeats(task.task, source) for source in scored)
    return task.model_copy(update={"settings": defaults | task.settings})


def _repeats(task: str, source: Source) -> int:
    """More splits narrow an interval only while the test set is small, so a large graph gets fewer."""
    counts = source.audit
    if task in LINK_TASKS:
        return min(math.ceil(ENOUGH_EDGES / max(counts.get("edges", 0), 1)), Splits().repeats)
    # Cross-validation decides the advice. These repeats only show how the score grows with the labels.
    labels = counts.get("labels", 1) if task == "classification" else 1
    wanted = min(
        ENOUGH_LABELLED / max(counts.get("labelled nodes", 0), 1),
        MAX_LABEL_SCORES / (labels * source.data.size.nodes),
    )
    return min(math.ceil(wanted), NodeSplits().repeats)


def _methods(sources: Collection[Source]) -> dict[str, dict[str, Any]]:
    """Each is trained on the whole graph and on up to three edge splits; hence the short budgets."""
    nodes = max(source.data.size.nodes for source in sources)
    walks = {"length": 40} if nodes > LARGE else {}
    methods: dict[str, dict[str, Any]] = {"auto": {}, "node2vec": walks, "node2vec+neu": walks, "prone": {}}
    if nodes <= LARGE:
        methods |= {"deepwalk": {"walks": 10}, "line": {"samples": 1000 * max(nodes, 1000)}, "spectral": {}}
        if any(source.has & {"features", "text"} for source in sources):
            methods["tadw"] = {}
    if nodes <= SMALL:
        methods["netmf"] = {}
    return methods


def _tasks(sources: dict[str, Source], methods: dict[str, MethodEntry]) -> list[TaskEntry]:
    tasks = [
        TaskEntry(task=task, datasets=suited)
        for task in TASK_OF_KIND.values()
        if (suited := [name for name, source in sources.items() if task in _label_tasks(source)])
    ]
    linked = [name for name, source in sources.items() if _can_hold_out(source)]
    ready_made = [label for label, entry in methods.items() if "vectors" in entry.settings]
    for task in LINK_TASKS if linked else ():
        tasks.append(TaskEntry(task=task, datasets=linked, without=ready_made))
    return [*tasks, TaskEntry(task="visualization")]


def _label_tasks(source: Source) -> list[str]:
    """A column of 0 and 1 that covers all nodes leaves none to classify, so its zeros are also ranked."""
    counts, kind = source.audit, source.label_kind
    labelled = counts.get("labelled nodes", MIN_LABELLED)
    enough = "test_labels" in source.has or labelled >= (
        MIN_POSITIVES if kind == "positives" else MIN_LABELLED
    )
    if kind is None or not enough or (kind != "positives" and counts.get("labels") == 1):
        return []
    everyone = [counts.get(name) for name in ("nodes", "source nodes", "target nodes")]
    ranks_zeros = kind == "classes" and "positives" in source.has and labelled in everyone
    return [TASK_OF_KIND[kind], *["prioritisation"] * ranks_zeros]


def _can_hold_out(source: Source) -> bool:
    counts, (nodes, arcs, _) = source.audit, source.data.size
    pairs = (
        2 * counts["source nodes"] * counts["target nodes"]
        if "source nodes" in counts
        else nodes * (nodes - 1)
    )
    loops = counts.get("loops", 0)
    if "test_edges" in source.has:
        return True
    return counts.get("edges", arcs) - loops >= MIN_EDGES and arcs - loops <= MAX_DENSITY * pairs
