"""Holding out the latest edges, so that a model learns from the past and is tested on the future."""

from datetime import datetime, timedelta

import numpy as np

from nrlflow.errors import InputError
from nrlflow.graph.audit import isolated
from nrlflow.graph.dataset import TEST, UNUSED, VALIDATION, Dataset
from nrlflow.graph.graph import Graph
from nrlflow.split.negatives import oriented
from nrlflow.split.types import edge_keys

MAX_NEWCOMERS = 0.5  # of a bipartite graph's test edges; with more, each source's own latest are held out


def can_split(times: np.ndarray) -> bool:
    known = times[np.isfinite(times)]
    return len(known) > len(times) / 2 and bool(known.min() < known.max())


def hold_latest(
    data: Dataset,
    allowed: np.ndarray,
    shares: tuple[float, float],
    per_source: bool,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, str]:
    """Among `graph.edges()`, the positions of the held-out edges, the role of each, and a note.

    Of the `allowed` edges in order of time, the first of `shares` trains, and up to the second they tune.
    An edge without a time is taken to be old.
    """
    graph = data.graph
    edges = oriented(graph.edges()[0], graph)
    times = first_times(data, edges)
    dated = np.flatnonzero(allowed & np.isfinite(times))
    if len(dated) < 2 or not np.ptp(times[dated]):
        raise InputError("The edges to predict all have the same time, or none. Set split=random.")
    if not per_source:
        start, end = _cuts(times[dated], shares)
        # Edges of all types go with the future, since a model must see none of it.
        held = rng.permutation(np.flatnonzero((times >= start) & (edges[:, 0] != edges[:, 1])))
        past = graph.with_edges(*(part[times < start] for part in graph.edges()))
        tested = edges[held[allowed[held] & (times[held] >= end)]]
        if graph.sides is None or isolated(past)[tested[:, 0]].mean() <= MAX_NEWCOMERS:
            note = f"Trained on the edges before {_date(start)}, "
            note += f"and tested on {len(tested):,} from {_date(end)} on."
            return (
                held,
                np.where(allowed[held], np.where(times[held] >= end, TEST, VALIDATION), UNUSED),
                note + newcomers_note(past, tested),
            )
    # Edges of one source at one time are ordered at random.
    order = dated[np.lexsort((rng.random(len(dated)), times[dated], edges[dated, 0]))]
    _, first, source, counts = np.unique(edges[order, 0], True, True, True)
    place = np.arange(len(order)) - first[source]
    kept, untested = (np.maximum(np.round(share * counts), 1)[source] for share in shares)
    shuffled = rng.permutation(np.flatnonzero(place >= kept))
    held, tests = order[shuffled], (place >= untested)[shuffled]
    if not tests.any():
        raise InputError("No source has enough edges to spare its latest. Set split=random.")
    past = graph.with_edges(*(np.delete(part, held, axis=0) for part in graph.edges()))
    note = f"Trained on each source's earlier edges, and tested on its latest: {tests.sum():,} in all."
    note += "" if per_source else " After one date for all, most edges would be those of new sources."
    return held, np.where(tests, TEST, VALIDATION), note + newcomers_note(past, edges[held[tests]])


def newcomers_note(past: Graph, tested: np.ndarray) -> str:
    count = np.count_nonzero(isolated(past)[tested].any(axis=1))
    return f" {count:,} of them ({count / max(len(tested), 1):.0%}) touch a node that has no training edge."


def first_times(data: Dataset, edges: np.ndarray) -> np.ndarray:
    """When each edge first appeared, or −∞."""
    details = data.edge_details
    assert details is not None and details.times is not None
    keys, times = edge_keys(edges, data.graph), np.full(len(edges), np.inf)
    order, listed = np.argsort(keys), edge_keys(details.pairs, data.graph)
    places = order[np.searchsorted(keys, listed, sorter=order) % len(keys)]
    found = keys[places] == listed
    np.fmin.at(times, places[found], details.times[found])
    return np.where(np.isfinite(times), times, -np.inf)


def _cuts(times: np.ndarray, shares: tuple[float, float]) -> tuple[float, float]:
    """The first time that is held out and the first that is tested. Edges of one time stay together."""
    values, counts = np.unique(times, return_counts=True)
    before = (np.cumsum(counts) - counts)[1:] / len(times)
    start, end = (float(values[1 + np.abs(before - share).argmin()]) for share in shares)
    return start, end


def _date(time: float) -> str:
    """Small numbers are steps or years, not Unix times."""
    if not 1e6 < abs(time) < 1e10:
        return f"time {time:g}"
    return (datetime(1970, 1, 1) + timedelta(seconds=time)).strftime("%Y-%m-%d %H:%M")
