"""Edge lists: which columns hold the ends, the weight, the time and the type."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edges import Edges, check_weights
from nrlflow.graph.readers.numbers import DATE, TRUTH, as_unix_times, is_number, is_word, matches, parse_dates
from nrlflow.graph.readers.options import Columns, ReadOptions
from nrlflow.graph.readers.sources import quoted
from nrlflow.graph.readers.table import SAMPLE_ROWS, Table, encode

MAX_TYPES = 2000
NEVER_ENDS = headings.WEIGHT | headings.ROW_NUMBERS | {"index", "edgeid", "row", "timestamp", "date", "time"}
# Unix times from 1979 to 2065, and dates: what counts as a time where no heading says so.
_TIME = re.compile(r"([3-9]\d{8}|[12]\d{9})(\d{3})?(\.\d*)?$|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")
Samples = dict[int, list[str]]  # some cells of each column that has no role yet


def read_edge_list(table: Table, options: ReadOptions, with_negatives: bool) -> Edges:
    """`with_negatives`, a 0 in the column `label`, or in a third with no heading, marks what is no edge."""
    table.refuse_wide_rows()
    roles = dict(zip(_end_columns(table, options.columns), ("source", "target"), strict=True))
    ids, codes = encode(*map(table.text, roles))
    ends, named = codes.reshape(2, -1), list(map(table.heading, roles))
    if table.separator and all(name and name in ids for name in named):
        # Files that were joined end to end repeat their header. Were it an edge, its ends would have others.
        copies = np.equal(list(map(ids.index, named)), ends.T).all(axis=1)
        if 0 < copies.sum() < len(table) and not np.isin(ends[:, ~copies], ends[:, copies.argmax()]).any():
            table.remarks.append(f"Skipped the header's repeats, as at line {table.lines[copies][0]}.")
            return read_edge_list(table[~copies], options, with_negatives)
    # Wide exports such as BioGRID's write a dash for an id that they lack.
    lacking = {"", "-"} if table.width > 6 and options.columns.source is None else {""}
    for code in (code for code, name in enumerate(ids) if name in lacking or "\n" in name):
        fault = (
            "is missing. Fill it in" if ids[code] in lacking else "runs over several lines. Close its quote"
        )
        table.refuse(
            (ends == code).any(axis=0), f"in {table.name(*roles)}, an id {fault} or remove the line."
        )
    if table.separator and not table.header and options.header is None:
        _refuse_possible_header(table, ends)
    edges = Edges(table.origin, ids, ends[0], ends[1], headings=named, table=table)
    _read_statements(edges, table, roles, options)
    for column in headings.find(table.header, {"label"}, range(table.width)) if table.header else [2]:
        if with_negatives and column not in roles and (flags := _flags(table, column)) is not None:
            edges.negative, roles[column] = ~flags, "0 for known negatives"
    read_attributes(edges, table, roles, options)
    read = "; ".join(f"{table.name(c)}: {roles.get(c, 'not used')}" for c in range(min(table.width, 40)))
    edges.remarks = [*table.remarks, f"C{read[1:]}."]
    return edges


def _end_columns(table: Table, columns: Columns) -> list[int]:
    if table.width < 2:
        remedy = "Put a comma, semicolon, tab, bar or space between."
        table.refuse(table.widths < 2, f"an edge needs two ids. {remedy}")
    ends = {role: table.locate(name, role) for role in ("source", "target") for name in columns.given(role)}
    others = [
        table.locate(n, role) for role in ("weight", "time") for n in columns.given(role) if table.has(n)
    ]
    if len(set(taken := [*ends.values(), *others])) < len(taken):
        raise InputError(f"{table.origin}: the source, target, weight and time must be different columns.")
    if not ends and (pair := headings.ends(table.header) or headings.numbered_pair(table.header)):
        return pair
    free = [column for column in range(table.width) if column not in taken]
    if table.header and (table.width > 2 or "weight" in map(headings.plain, table.header)):
        free = [column for column in free if headings.plain(table.header[column]) not in NEVER_ENDS]
    elif not ends and not table.header:
        usual = table.usual_width()
        table.refuse(
            (table.widths != usual) & (np.maximum(table.widths, usual - 1) > 2),
            f"most lines have {usual} cells, and this one has not. Give all edges a weight or none, put "
            f"quotes around ids that contain a {table.separator}, and begin a title with #. For an adjacency "
            "list, set format=adjlist.",
        )
        free = [column for column in free if column > 0 or table.sample(0)]
    remedy = (
        f"Its columns are {quoted(table.header or table.row(0), 20)}. Name the ends by heading or position, "
        'as in columns="{source: 2, target: 3}", or set format=adjlist or format=matrix.'
    )
    if len(ends) + len(free) < 2:
        role = "target" if free or "source" in ends else "source"
        raise InputError(f"{table.origin} has no column for the {role} of an edge. {remedy}")
    pair = [ends[role] if role in ends else free.pop(0) for role in ("source", "target")]
    if (
        not ends
        and free
        and ((table.width > 4 and not table.header) or _has_other_ends(table, *pair, free[0]))
    ):
        raise InputError(
            f"{table.origin}: {table.name(free[0])} may hold ids too, and {table.name(pair[0])} row "
            f"numbers or times, so the ends are unclear. {remedy}"
        )
    return pair


def _has_other_ends(table: Table, *columns: int) -> bool:
    """Row numbers or times in front, or a relation in the middle, would otherwise pass as nodes."""
    listed, *rest = (table.text(column, slice(SAMPLE_ROWS)).to_pylist() for column in columns)
    first, second, other = set(listed), set(rest[0]), set(rest[1]) - {""}
    numbered = listed[0].isdecimal() and listed == [str(int(listed[0]) + row) for row in range(len(listed))]
    if all(map(_TIME.match, first)) and not all(map(_TIME.match, second)):
        return True
    if not all(map(is_number, other)):
        ids_too = numbered or len(other & (first | second)) > len(other) / 4
        return first.isdisjoint(second) and ids_too and not all(map(_TIME.match, other))
    apart = len(second) < len(listed) / 2 if numbered else len(first & second) < len(other & second) / 3
    return apart and len(other & second) > max(len(other | second) / 3, 5)


def _refuse_possible_header(table: Table, ends: np.ndarray) -> None:
    """Two unknown headings above text ids look like an edge, but like none of the others."""
    if len(table) >= 10 and not re.search(r"\d", "".join(table.row(0))):
        alone = np.bincount(ends.ravel())[ends].max(axis=0) == 1
        problem = "its ids occur nowhere else, so this may be a header. Set header=true or header=false."
        table.refuse(alone[:1] & (alone.sum() <= 1 + len(table) // 100), problem)


def _read_statements(edges: Edges, table: Table, roles: dict[int, str], options: ReadOptions) -> None:
    """What KONECT's and SNAP's first comment, Gephi's `Type` and the ends' headings say about the graph."""
    stated = re.match(r"(?i)% *(a?sym|bip)\b|# *((un)?directed) graph", "".join(table.comments[:1]))
    if word := stated and (stated[1] or stated[2]).lower():
        edges.directed = None if word == "bip" else word in ("asym", "directed")
        edges.two_sided = word == "bip"
    for column in headings.find(table.header, {"type"}, range(table.width)):
        if set() < set(map(str.lower, table.sample(column))) <= {"directed", "undirected", "mutual"}:
            edges.mutual = ~matches(table.text(column), "(?i)^directed$")
            edges.directed, roles[column] = not edges.mutual.all(), "direction"
    users, items = edges.headings or ("", "")
    two_kinds = headings.means(items, headings.ITEM) and not headings.means(users, headings.ITEM)
    is_unclear = two_kinds and headings.means(users, headings.USER) and options.bipartite is None
    if is_unclear and len(shared := np.intersect1d(edges.sources, edges.targets)):
        raise InputError(
            f"{edges.origin}: {len(shared):,} ids, such as {edges.ids[shared[0]]!r}, occur both as {users} "
            f"and as {items}. Set bipartite=true to keep them apart, or bipartite=false if they are the same."
        )


def _flags(table: Table, column: int) -> np.ndarray | None:
    texts, codes = encode(pc.utf8_lower(table.text(column))) if column < table.width else ([""], None)
    truth = TRUTH | {"-1": False}
    if table.header and not truth.keys().isdisjoint(texts) and len(texts) <= 3:
        table.refuse(~np.isin(texts, list(truth))[codes], f"{table.name(column)} must be 1 for an edge or 0.")
    return np.array([truth[text] for text in texts])[codes] if truth.keys() >= set(texts) else None


def read_attributes(edges: Edges, table: Table, roles: dict[int, str], options: ReadOptions) -> None:
    """Read the times, types and weights, and enter their columns in `roles`."""
    time, kind, weight = options.columns.time, options.columns.type, options.columns.weight
    asked = table.locate(weight, "weight") if weight and table.has(weight) else None
    samples = {c: table.sample(c) for c in range(min(table.width, 100)) if c not in roles and c != asked}
    free = {column: texts for column, texts in samples.items() if texts}
    timed = [c for c in free if headings.means(table.heading(c), headings.TIME)]
    timed += [c for c in free if not table.header and all(map(_TIME.match, free[c]))]
    for column in [table.locate(time, "time")] if time else [] if time is False else timed:
        if edges.times is None and (times := _read_times(table, column, options)) is not None:
            edges.times, roles[column] = times, "time"
    free = {c: texts for c, texts in free.items() if c not in roles and (table.header or c not in timed)}
    typed = [c for c in free if headings.plain(table.heading(c)) in headings.TYPE]
    worded = [c for c in free if all(is_word(text) and text[0] != "{" for text in free[c])]
    typed += [c for c in worded if not table.header or headings.plain(table.heading(c)) == "label"]
    # `columns.type` may be meant for a table of nodes.
    for column in (
        [table.locate(kind, "type")] if kind and table.has(kind) else [] if kind is False else typed
    ):
        count = len(table.text(column).unique())
        if edges.types is None and (count > 1 or kind or options.predict_type) and count <= MAX_TYPES:
            edges.types, roles[column] = table.text(column), "type"
    free = {column: texts for column, texts in free.items() if column not in roles}
    if weight is not False and (found := _weight_column(table, free, weight)) is not None:
        edges.weights, roles[found] = _read_weights(table, found, options), "weight"


def _read_times(table: Table, column: int, options: ReadOptions) -> np.ndarray | None:
    """Unix seconds; None for a column that only may hold times, such as `travel_time`, and does not."""
    texts, heading, asked = table.sample(column), table.heading(column), bool(options.columns.time)
    times = None
    if sum(map(is_number, texts)) > len(texts) / 2:
        values = table.numbers([column], options.decimal)[:, 0]
        times = as_unix_times(values, headings.means(heading, {"date", "year"}))
        if times is None and (asked or headings.plain(heading) in ("timestamp", "ts", "t")):
            times = values
    elif asked or any(map(DATE.match, texts)):
        times = parse_dates(table.text(column), options.day_first, table.place)
    if times is None or (not asked and np.ptp(times) == 0):
        return None
    problem = f'{table.name(column)} holds no time. Write it as 2024-01-31, or set columns="{{time: false}}".'
    table.refuse(~np.isfinite(times), problem)
    return times


def _weight_column(table: Table, free: Samples, wanted: int | str | None) -> int | None:
    """Only a heading makes a column the weight or, without a header, its third place."""
    if not table.header and 2 in free and free[2][0].startswith("{") and not str(wanted).isdecimal():
        return 2 if wanted or matches(table.text(2), "['\"]weight['\"]").any() else None
    if wanted is not None:
        return table.locate(wanted, "weight")
    numeric = [column for column, texts in free.items() if any(map(is_number, texts))]
    if not table.header or table.header[-3:] == ("0", "1", "2"):  # which pandas writes for no header
        third = table.width - 1 if table.header else 2
        amounts = third in numeric or (third in free and not any(map(is_word, free[third])))
        return third if amounts and not all(map(_TIME.match, free[third])) else None
    names = {column: headings.plain(table.header[column]) for column in free}
    likely = [c for c in numeric if not headings.means(table.header[c], headings.NOT_WEIGHT)]
    likely = [c for c in likely if names[c] not in headings.ROW_NUMBERS]
    vague = {"value", "w"}  # as part of a longer heading
    named = [
        c for c in likely if names[c] in vague or headings.means(table.header[c], headings.WEIGHT - vague)
    ]
    named = [c for c in free if names[c] == "weight"][:1] or headings.find(
        table.header, headings.WEIGHT, named
    )
    if len(named) == 1:
        return named[0]
    flags = [c for c in numeric if names[c] == "label" and set(free[c]) == {"0", "1"}]
    if unclear := [table.header[c] for c in named or likely + flags]:
        raise InputError(
            f"{table.origin}: the numbers in {quoted(unclear, 12)} may or may not be weights. If more is a "
            f'stronger tie and 0 is no edge, set columns="{{weight: {unclear[0]}}}"; if not, '
            'columns="{weight: false}".'
        )
    return None


def _read_weights(table: Table, column: int, options: ReadOptions) -> np.ndarray:
    if "".join(table.sample(column)[:1]).startswith("{"):  # networkx's {'weight': 2} or np.float64(2.0)
        key = str(options.columns.weight) if is_word(str(options.columns.weight)) else "weight"
        pattern = rf"""['"]{re.escape(key)}['"]\s*:\s*(?:np\.\w+\()?['"]?(?P<value>[^,}})'"]*)"""
        written = pc.struct_field(pc.extract_regex(table.text(column), pattern), 0)
        table, column = replace(Table.of(table.origin, [(key, written)], table.unit), lines=table.lines), 0
    weights = table.numbers([column], options.decimal)[:, 0]
    return check_weights(weights, lambda row: (table.place(row), table.text(column)[row].as_py()))
