"""`nrlflow list`: a line for each method, task, data set or study."""

import ast
from importlib.util import find_spec
from pathlib import Path

from nrlflow.errors import InputError, nearest
from nrlflow.home import STUDIES, read_yaml, shipped_studies

# Every other method is described by the first line of its module.
DESCRIPTIONS = {
    "auto": "Combines what helps on your graph, chosen on validation data. Start with this.",
    "METHOD+neu": "A method followed by NEU, which mixes each vector with its neighbours': node2vec+neu.",
    "gcn": "A graph convolutional network, trained on the task. It needs the extra gnn.",
    "sage": "GraphSAGE, trained on the task. It needs the extra gnn.",
    "random": "random vectors, which show what chance scores",
    "majority": "always the most common label",
    "degree": "a node's degree and those of its neighbours",
    "wvrn": "the vote of a node's neighbours",
    "label_spreading": "the known labels, spread along the edges",
    "personalised_pagerank": "closeness to the known positives",
    "common_neighbours": "the number of neighbours that two nodes share",
    "jaccard": "shared neighbours, as a share of all their neighbours",
    "adamic_adar": "shared neighbours, of which those with few links count most",
    "salton": "shared neighbours, as the cosine of the two sets",
    "preferential_attachment": "the product of two degrees, which is popularity",
    "tfidf": "the words of the nodes' texts alone",
    "ease": "a linear model from item to item, for recommendation",
    "classification": "Predict the missing labels.",
    "regression": "Predict the missing numbers, where the labels are numbers.",
    "prioritisation": "Rank the other nodes, where the labels are known positives alone.",
    "link_prediction": "Tell held-out edges from pairs that are not linked.",
    "recommendation": "Rank all possible new links of each node.",
    "visualization": "Map the nodes.",
}


def print_list(arguments: list[str]) -> None:
    lists = {"methods": _methods, "tasks": _tasks, "datasets": _datasets, "studies": _studies}
    if len(arguments) != 1 or arguments[0] in ("--help", "-h"):
        print(f"usage: nrlflow list {{{','.join(lists)}}}")
        return
    if arguments[0] not in lists:
        raise InputError(f"there is no list {arguments[0]!r}; {nearest(arguments[0], lists)}")
    lines = lists[arguments[0]]()
    width = max(map(len, lines))
    for name, text in lines.items():
        print(f"{name:{width}}  {text}")


def _methods() -> dict[str, str]:
    from nrlflow.models.registry import CONTROLS, model_names

    lines = {name: DESCRIPTIONS.get(name) or _first_line(name) for name in [*model_names(), "METHOD+neu"]}
    return lines | {name: f"Simple rule: {DESCRIPTIONS[name]}." for name in CONTROLS}


def _first_line(method: str) -> str:
    """Read and not imported, since importing every method takes seconds."""
    spec = find_spec(f"nrlflow.train.methods.{method}")
    source = Path(spec.origin).read_bytes() if spec and spec.origin else b""
    return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]


def _tasks() -> dict[str, str]:
    from nrlflow.study import TASKS

    return {name: DESCRIPTIONS[name] for name in TASKS}


def _datasets() -> dict[str, str]:
    from nrlflow.pipeline.download.registry import registry

    lines = {}
    for name, entry in registry().items():
        contents = [kind for kind in ("labels", "features", "text", "times") if kind in entry.contents()]
        facts = [*["directed"] * entry.directed, *contents, *["opt-in"] * bool(entry.opt_in)]
        lines[name] = f"{entry.nodes:>9,} nodes  {', '.join([entry.title, *facts])}"
    return lines


def _studies() -> dict[str, str]:
    lines = {name: read_yaml(STUDIES / f"{name}.yaml").get("title", "") for name in shipped_studies()}
    return lines | {"papers": "The studies of the six papers"}
