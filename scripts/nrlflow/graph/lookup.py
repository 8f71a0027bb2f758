"""Finding the rows of nodes by their ids."""

from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.graph import Graph

SIDES = ("source", "target")
_ROWS: WeakKeyDictionary[Graph, dict[str, int]] = WeakKeyDictionary()


def rows_of(graph: Graph, nodes: Any, side: bool | None = None) -> np.ndarray:
    """The row of each id in `nodes`, which may also be one id. Ids are text, and 7 finds "7".

    The ids of a bipartite graph need no prefix if `side` is given (False for the sources, True for
    the targets) or only one side has them.
    """
    return find_rows(row_index(graph), nodes, side)


def row_index(graph: Graph) -> dict[str, int]:
    """The row of each id. It is built once for a graph."""
    if graph not in _ROWS:
        _ROWS[graph] = {name: row for row, name in enumerate(graph.ids.tolist())}
    return _ROWS[graph]


def own_ids(graph: Graph) -> list[str]:
    """The ids as the user wrote them, without the side that a bipartite graph may put in front."""
    ids = graph.ids.tolist()
    if graph.sides is None or not all(
        map(str.startswith, ids, (f"{SIDES[s]}:" for s in graph.sides.tolist()))
    ):
        return ids
    return [name.partition(":")[2] for name in ids]


def is_one_id(nodes: Any) -> bool:
    return isinstance(nodes, str) or not isinstance(nodes, Iterable)


def matching_rows(row_of: Mapping[str, int], node: Any, side: bool | None = None) -> list[int]:
    """The rows that an id may stand for: none, one, or one on each side."""
    names = [str(node)]
    if isinstance(node, float | np.floating) and node.is_integer():
        names.append(str(int(node)))  # pandas makes floats of integers that stand beside floats
    for name in names:
        if name in row_of:
            return [row_of[name]]
        prefixed = [f"{prefix}:{name}" for prefix in (SIDES if side is None else [SIDES[int(side)]])]
        if rows := [row_of[each] for each in prefixed if each in row_of]:
            return rows
    return []


def find_rows(row_of: Mapping[str, int], nodes: Any, side: bool | None = None) -> np.ndarray:
    """As `rows_of`, given the row of each id."""
    rows = []
    for node in [nodes] if is_one_id(nodes) else nodes:
        found = matching_rows(row_of, node, side)
        if not found:
            among = "" if side is None else f" among the {SIDES[int(side)]}s"
            examples = ", ".join(repr(name) for name, _ in zip(row_of, range(3), strict=False))
            raise InputError(f"There is no node {str(node)!r}{among}. The ids look like {examples}.")
        if len(found) > 1:
            raise InputError(f"Both sides have the id {str(node)!r}. Write source:{node} or target:{node}.")
        rows += found
    return np.array(rows, dtype=np.int64)
