"""Edge lists: which columns hold the ends, the weight, the time and the type."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.edges import Edges, check_weights
from nrlflow.graph.readers.labels import TRUTH
from nrlflow.graph.readers.numbers import DATE, as_unix_times, is_number, is_word, parse_dates
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import quoted
from nrlflow.graph.readers.table import SAMPLE_ROWS, Table, encode

MAX_TYPES = 2000
NEVER_ENDS = headings.WEIGHT | headings.ROW_NUMBERS | {"index", "edgeid", "row", "timestamp", "date", "time"}


def read_edge_list(table: Table, options: ReadOptions, with_negatives: bool) -> Edges:
    """`with_negatives`, a 0 in the column `label`, or in a third with no heading, marks what is no edge."""
    table.refuse_wide_rows()
    roles = dict(zip(_end_columns(table, options), ("source", "target"), strict=True))
    ids, codes = encode(pa.concat_arrays([table.text(column) for column in roles]))
    ends, named = codes.reshape(2, -1), [table.heading(column) for column in roles]
    if table.separator and all(named) and all(name in ids for name in named):
        # Files that were joined end to end repeat their header. Were it an edge, its ends would have others.
        copies = np.equal([ids.index(name) for name in named], ends.T).all(axis=1)
        if 0 < copies.sum() < len(table) and not np.isin(ends[:, ~copies], ends[:, copies.argmax()]).any():
            table.remarks.append(
                f"Skipped the header where it is repeated, as at line {table.lines[copies][0]}."
            )
            return read_edge_list(table[~copies], options, with_negatives)
    # Wide exports such as BioGRID's write a dash for an id that they lack.
    lacking = {"", "-"} if table.width > 6 and options.columns.source is None else {""}
    if bad := [code for code, name in enumerate(ids) if name in lacking or "\n" in name]:
        problem = (
            "runs over several lines. Close its quote" if "\n" in ids[bad[0]] else "is missing. Fill it in"
        )
        table.refuse(
            (ends == bad[0]).any(axis=0), f"in {table.name(*roles)}, an id {problem} or remove the line."
        )
    if table.separator and not table.header and options.header is None:
        _refuse_possible_header(table, ends)
    edges = Edges(table.origin, ids, ends[0], ends[1], headings=named, table=table)
    _read_statements(edges, table, roles, options)
    free = set(range(table.width)) - set(roles)
    for column in headings.find(table.header, {"label"}, free) if table.header else free & {2}:
        if with_negatives and (flags := _flags(table, column)) is not None:
            edges.negative, roles[column] = ~flags, "0 for known negatives"
    read_details(edges, table, roles, options)
    if (weight := _weight_column(table, roles, options)) is not None:
        edges.weights, roles[weight] = read_weights(table, weight, options), "weight"
    read = [
        f"{table.name(column)}: {roles.get(column, 'not used')}" for column in range(min(table.width, 40))
    ]
    edges.remarks = [*table.remarks, "; ".join(read).replace("c", "C", 1) + "."]
    return edges


def headed_ends(header: tuple[str, ...]) -> list[int]:
    columns = [c for c, name in enumerate(header) if not headings.means(name, headings.TIME | headings.TYPE)]
    for vocabularies in ((headings.SOURCE, headings.TARGET), (headings.USER, headings.ITEM)):
        sources, targets = (headings.find(header, words, columns) for words in vocabularies)
        if sources and targets and sources[0] != targets[0]:
            return [sources[0], targets[0]]
    return []


def _end_columns(table: Table, options: ReadOptions) -> list[int]:
    if table.width < 2:
        table.refuse(
            table.widths < 2, "an edge needs two ids. Put a comma, semicolon, tab, bar or space between."
        )
    given = {role: getattr(options.columns, role) for role in ("source", "target", "weight", "time")}
    wanted = {r: name for r, name in given.items() if name is not None and name is not False}
    at = {
        r: table.locate(name, r) for r, name in wanted.items() if table.has(name) or r in ("source", "target")
    }
    if len(set(at.values())) < len(at):
        raise InputError(f"{table.origin}: the source, target, weight and time must be different columns.")
    guessing = "source" not in at and "target" not in at
    if guessing and (pair := headed_ends(table.header) or headings.numbered_pair(table.header)):
        return pair
    free = [column for column in range(table.width) if column not in at.values()]
    if table.header and (table.width > 2 or "weight" in map(headings.plain, table.header)):
        free = [column for column in free if headings.plain(table.header[column]) not in NEVER_ENDS]
    elif guessing and not table.header:
        usual = table.usual_width()
        table.refuse(
            (table.widths != usual) & (table.widths > 2) if usual <= 3 else table.widths != usual,
            f"most lines have {usual} cells, and this one has not. Give all edges a weight or none, put "
            f"quotes around ids that contain a {table.separator}, and begin a title with #. For an adjacency "
            "list, set format=adjlist.",
        )
        free = [column for column in free if column > 0 or table.sample(0)]
    remedy = (
        f"Its columns are {quoted(table.header or table.row(0), 20)}. Name the ends by heading or position, "
        "as in "
        'columns="{source: 2, target: 3}", or set format=adjlist or format=matrix.'
    )
    for role in ("source", "target"):
        if role not in at and not free:
            raise InputError(f"{table.origin} has no column for the {role} of an edge. {remedy}")
        at[role] = at[role] if role in at else free.pop(0)
    if guessing and free and ((table.width > 4 and not table.header) or _has_other_ends(table, at, free[0])):
        raise InputError(
            f"{table.origin}: {table.name(free[0])} may hold ids too, and {table.name(at['source'])} row "
            f"numbers or times, so the ends are unclear. {remedy}"
        )
    return [at["source"], at["target"]]


def _has_other_ends(table: Table, at: dict[str, int], third: int) -> bool:
    """Row numbers or times in front, or a relation in the middle, would otherwise pass as nodes."""
    rows = table[:SAMPLE_ROWS]
    listed, *rest = (rows.text(column).to_pylist() for column in (at["source"], at["target"], third))
    first, second, other = set(listed), set(rest[0]), set(rest[1]) - {""}
    numbered = listed[0].isdecimal() and listed == [str(int(listed[0]) + row) for row in range(len(listed))]
    if _holds_times(rows, at["source"]) and not _holds_times(rows, at["target"]):
        return True
    if not all(map(is_number, other)):
        ids_too = numbered or len(other & (first | second)) > len(other) / 4
        return first.isdisjoint(second) and ids_too and not _holds_times(rows, third)
    alike = len(other & second) > max(len(other | second) / 3, 5)
    return alike and (
        len(second) < len(listed) / 2 if numbered else len(first & second) < len(other & second) / 3
    )


def _refuse_possible_header(table: Table, ends: np.ndarray) -> None:
    """Two unknown headings above text ids look like an edge, but like none of the others."""
    if len(table) >= 10 and not re.search(r"\d", "".join(table.row(0))):
        alone = np.bincount(ends.ravel())[ends].max(axis=0) == 1
        problem = (
            "its ids occur nowhere else, so this may be a header or an edge. Set header=true or header=false."
        )
        table.refuse(alone[:1] & (alone.sum() <= 1 + len(table) // 100), problem)


def _read_statements(edges: Edges, table: Table, roles: dict[int, str], options: ReadOptions) -> None:
    """What KONECT's and SNAP's first comment, Gephi's `Type` and the ends' headings say about the graph."""
    stated = re.match(r"(?i)% *(a?sym|bip)\b|# *((un)?directed) graph", "".join(table.comments[:1]))
    if word := stated and (stated[1] or stated[2]).lower():
        edges.directed = None if word == "bip" else word in ("asym", "directed")
        edges.two_sided = word == "bip"
    for column in headings.find(table.header, {"type"}, range(table.width)):
        if (words := set(map(str.lower, table.sample(column)))) and words <= {
            "directed",
            "undirected",
            "mutual",
        }:
            edges.mutual = np.asarray(pc.not_equal(pc.utf8_lower(table.text(column)), "directed"))
            edges.directed, roles[column] = not edges.mutual.all(), "direction"
    users, items = edges.headings or ("", "")
    two_kinds = headings.means(users, headings.USER) and headings.means(items, headings.ITEM)
    if two_kinds and options.bipartite is None and not headings.means(users, headings.ITEM):  # noqa: SIM102
        if len(shared := np.intersect1d(edges.sources, edges.targets)):
            raise InputError(
                f"{edges.origin}: {len(shared):,} ids, such as {edges.ids[shared[0]]!r}, occur both as "
                f"{users} and as {items}. Set bipartite=true to keep them apart, or bipartite=false if they "
                "are the same nodes."
            )


def _flags(table: Table, column: int) -> np.ndarray | None:
    texts, codes = encode(pc.utf8_lower(table.text(column)))
    truth = TRUTH | {"-1": False}
    if table.header and not truth.keys().isdisjoint(texts) and len(texts) <= 3:
        table.refuse(~np.isin(texts, list(truth))[codes], f"{table.name(column)} must be 1 for an edge or 0.")
    return np.array([truth[text] for text in texts])[codes] if truth.keys() >= set(texts) else None


def _holds_times(table: Table, column: int) -> bool:
    """Whether a column with no telling heading holds dates, or Unix times from 1979 to 2065."""
    unix = r"([3-9]\d{8}|[12]\d{9})(\d{3})?(\.\d*)?$|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}"
    return bool(texts := table.sample(column)) and all(re.match(unix, text) for text in texts)


def read_details(edges: Edges, table: Table, roles: dict[int, str], options: ReadOptions) -> None:
    """Read the times and types, and enter their columns in `roles`."""
    time, kind = options.columns.time, options.columns.type
    free = [c for c in range(min(table.width, 100)) if c not in roles and table.sample(c)]
    if options.columns.weight and table.has(options.columns.weight):
        free = [column for column in free if column != table.locate(options.columns.weight, "weight")]
    timed = [
        c
        for c in free
        if headings.means(table.heading(c), headings.TIME) or (not table.header and _holds_times(table, c))
    ]
    for column in [table.locate(time, "time")] if time else timed * (time is None):
        if edges.times is None and (times := _read_times(table, column, options)) is not None:
            edges.times, roles[column] = times, "time"
    typed = [c for c in free if c not in roles and headings.plain(table.heading(c)) in headings.TYPE]
    worded = [
        c
        for c in free
        if c not in roles and all(is_word(text) and text[0] != "{" for text in table.sample(c))
    ]
    typed += [c for c in worded if not table.header or headings.plain(table.heading(c)) == "label"]
    # `columns.type` may be meant for a table of nodes.
    for column in [table.locate(kind, "type")] if kind and table.has(kind) else typed * (kind is not False):
        count = len(table.text(column).unique())
        if edges.types is None and (count > 1 or kind or options.predict_type) and count <= MAX_TYPES:
            edges.types, roles[column] = table.text(column), "type"


def _read_times(table: Table, column: int, options: ReadOptions) -> np.ndarray | None:
    """Unix seconds; None for a column that only may hold times, such as `travel_time`, and does not."""
    texts, heading, asked = table.sample(column), table.heading(column), bool(options.columns.time)
    if sum(map(is_number, texts)) > len(texts) / 2:
        values = table.numbers([column], options.decimal)[:, 0]
        times = as_unix_times(values, headings.means(heading, {"date", "year"}))
        times = (
            values
            if times is None and (asked or headings.plain(heading) in ("timestamp", "ts", "t"))
            else times
        )
    else:
        is_dated = asked or any(map(DATE.match, texts))
        times = parse_dates(table.text(column), options.day_first, table.place) if is_dated else None
    if times is None or (not asked and np.ptp(times) == 0):
        return None
    problem = f'{table.name(column)} holds no time. Write it as 2024-01-31, or set columns="{{time: false}}".'
    table.refuse(~np.isfinite(times), problem)
    return times


def _weight_column(table: Table, roles: dict[int, str], options: ReadOptions) -> int | None:
    """Only a heading makes a column the weight or, without a header, its third place."""
    wanted = options.columns.weight
    free = [
        c for c in range(min(table.width, 100)) if c not in roles and wanted is not False and table.sample(c)
    ]
    if not table.header and 2 in free and table.sample(2)[0].startswith("{") and not str(wanted).isdecimal():
        return (
            2
            if wanted or pc.any(pc.match_substring_regex(table.text(2), "['\"]weight['\"]")).as_py()
            else None
        )
    if wanted is not None:
        return None if wanted is False else table.locate(wanted, "weight")
    numeric = [column for column in free if any(map(is_number, table.sample(column)))]
    if not table.header or table.header[-3:] == ("0", "1", "2"):
        third = table.width - 1 if table.header else 2
        amounts = third in numeric or (third in free and not any(map(is_word, table.sample(third))))
        return third if amounts and not _holds_times(table, third) else None
    names = {column: headings.plain(table.header[column]) for column in free}
    likely = [
        c
        for c in free
        if names[c] not in headings.ROW_NUMBERS and not headings.means(table.header[c], headings.NOT_WEIGHT)
    ]
    vague = {"value", "w"}  # as part of a longer heading
    named = headings.find(table.header, headings.WEIGHT, set(likely) & set(numeric))
    named = [
        c
        for c in sorted(named)
        if names[c] in vague or headings.means(table.header[c], headings.WEIGHT - vague)
    ]
    named = [c for c in free if names[c] == "weight"][:1] or named
    if len(named) == 1:
        return named[0]
    flags = [c for c in numeric if names[c] == "label" and set(table.sample(c)) == {"0", "1"}]
    if unclear := [table.header[c] for c in named or [c for c in likely if c in numeric] + flags]:
        raise InputError(
            f"{table.origin}: the numbers in {quoted(unclear, 12)} may or may not be weights. If more is a "
            "stronger "
            f'tie and 0 is no edge, set columns="{{weight: {unclear[0]}}}"; if not, '
            f'columns="{{weight: false}}".'
        )
    return None


def read_weights(table: Table, column: int, options: ReadOptions) -> np.ndarray:
    if "".join(table.sample(column)[:1]).startswith("{"):  # networkx's {'weight': 2} or np.float64(2.0)
        key = str(options.columns.weight) if is_word(str(options.columns.weight)) else "weight"
        pattern = rf"""['"]{re.escape(key)}['"]\s*:\s*(?:np\.\w+\()?['"]?(?P<value>[^,}})'"]*)"""
        written = pc.struct_field(pc.extract_regex(table.text(column), pattern), 0)
        table, column = (
            replace(Table.of(table.origin, [(key, written)]), lines=table.lines, unit=table.unit),
            0,
        )
    weights = table.numbers([column], options.decimal)[:, 0]
    return check_weights(weights, lambda row: (table.place(row), table.text(column)[row].as_py()))
