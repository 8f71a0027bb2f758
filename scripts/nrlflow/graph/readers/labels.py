"""Labels, one or several to a node, and their kind."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import Labels
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.node_tables import NodeTable, ask_for_column
from nrlflow.graph.readers.numbers import TRUTH, is_number, matches, parse_numbers
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.sources import quoted
from nrlflow.graph.readers.table import TEXT, Table, encode, look_alikes

CODES = {"class", "category", "group", "community", "cluster", "code", "id", "zip", "department", "type"}
AMOUNTS = {"count", "counts", "age", "price", "visits", "views", "amount", "income", "population", "size"}
MAX_SMALL_CODES = 20


@dataclass(eq=False)
class Tokens:
    """Row `rows[i]` of a table has the label or word `names[codes[i]]`, read from its `columns`."""

    rows: np.ndarray
    codes: np.ndarray
    names: list[str]
    columns: list[int]
    separator: str | None = None


def split_cells(table: Table, columns: list[int], options: ReadOptions, separator: str | None) -> Tokens:
    """What the cells of these columns list, without what stands for nothing."""
    if table.separator and not table.header and columns == list(range(1, table.width)):
        rows, texts = table.cells_from(1)
    elif pa.types.is_nested((lists := table.column(columns[0])).type):
        rows, texts = np.asarray(pc.list_parent_indices(lists)), lists.flatten().cast(TEXT).fill_null("")
    else:
        rows = np.tile(np.arange(len(table)), len(columns))
        texts = pa.concat_arrays(list(map(table.text, columns)))
    cells, codes = encode(texts)
    is_written, known = table.unit != "entry", set(cells) - {""}
    for mark in "|;," if is_written and not separator else "":
        # A comma or semicolon may be part of a label, unless what it cuts off is a label elsewhere.
        found = [part.strip() in known for cell in cells if mark in cell for part in cell.split(mark)]
        if found and (mark == "|" or np.mean(found) > (0.75 if all(map(is_number, known)) else 0)):
            separator = separator or mark
    parts = []
    for cell in cells:
        pieces = cell.split(separator) if separator else [cell]
        if is_written and re.fullmatch(r"\[\]|\[(['\"\d].*)\]", cell):  # a list that pandas wrote
            pieces = list(map("".join, re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""", cell[1:-1])))
        pieces = [unicodedata.normalize("NFC", piece).strip() for piece in pieces]
        parts.append([piece for piece in pieces if piece and piece not in options.missing_labels])
    table.remarks += [f"Cells are split at {separator!r}."] * bool(separator)
    if missing := sorted(known.intersection(options.missing_labels)):
        table.remarks.append(f"{quoted(missing)} stands for none; set missing_labels=[] if it does not.")
    lists = pa.array(parts, pa.large_list(TEXT)).take(codes)
    names, codes = encode(lists.flatten())
    return Tokens(np.repeat(rows, np.diff(lists.offsets)), codes, names, columns, separator)


def read_labels(nodes: NodeTable, options: ReadOptions, separator: str | None = None) -> Tokens:
    table, columns, wanted = nodes.table, nodes.others(), options.columns.label
    if not columns:
        if len(set(nodes.ids)) <= len(table) * 0.7:
            raise InputError(
                f"{table.origin} has one column, with many repeats. Each label needs an id beside it; a bare "
                "list is that of the ids of known positives."
            )
        table.remarks.append("A bare list of ids.")
        return Tokens(np.arange(len(table)), np.zeros(len(table), int), ["positive"], [])
    named = headings.find(table.header, headings.LABEL, columns)
    if table.unit == "node" and len(table) >= 10 and len(columns) > 1:
        # A graph file's `label` that differs for every node is its name.
        named = [column for column in named if len(table.distinct(column)) < len(table)]
    if wanted is not None and (table.has(wanted) or len(columns) > 1 or table.unit == "node"):
        columns = nodes.asked(options, "label") or columns
    elif len(named) == 1:
        columns = named
    elif len(columns) > 1 and all(text.lower() in TRUTH for c in columns for text in table.distinct(c)):
        rows, codes = np.column_stack([matches(table.text(c), "(?i)^[1ty]") for c in columns]).nonzero()
        table.remarks.append("Each other column is a label, which the nodes marked 1 have.")
        return Tokens(rows, codes, [table.heading(c) or str(c - 1) for c in columns], columns)
    elif table.header and len({re.sub(r"\d+", "", headings.plain(table.header[c])) for c in columns}) > 1:
        ask_for_column(table, columns, "label")
    table.refuse_wide_rows()
    table.remarks.append(f"The labels are in {table.name(*columns)}.")
    tokens = split_cells(table, columns, options, options.label_separator or separator)
    if len(columns) > 100 and len(tokens.names) > 10 * len(table) and not table.header:
        raise InputError(
            f"{table.origin} has {len(tokens.names):,} labels on {len(table):,} lines, so each line may list "
            "the members of a group. Give each node a line, with its id and then its labels."
        )
    return tokens


def join_labels(
    nodes: NodeTable, tokens: Tokens, n_nodes: int, options: ReadOptions, like: Labels | None = None
) -> Labels:
    """The nodes' labels. Those of a test or validation set are read `like` the training labels."""
    table, joined = nodes.table, nodes.rows[tokens.rows] >= 0
    lines, (used, codes) = tokens.rows[joined], np.unique(tokens.codes[joined], return_inverse=True)
    names, rows = [tokens.names[code] for code in used.tolist()], nodes.rows[lines]
    if not names:
        raise InputError(f"{table.origin} gives no node of the graph a label. Check its columns.")
    if all(name.lower() in TRUTH for name in names) and set(like.names if like else ()) <= {"0", "1"}:
        names = [str(int(TRUTH[name.lower()])) for name in names]
    kind = like.kind if like else options.label_kind
    amounts = [unicodedata.normalize("NFKC", name).strip("$€£% ") for name in names]
    numeric = np.mean(list(map(is_number, amounts))) > 0.6 and not any(re.match(r"0\d", n) for n in names)
    if kind == "numbers" or (kind is None and numeric):
        texts, heading = pa.array(amounts, TEXT), "".join(map(table.heading, tokens.columns[:1]))
        values = parse_numbers(texts, options.decimal, lambda at: table.place(lines[codes == at][0]))
        several = np.bincount(np.unique(rows * len(names) + codes) // len(names))[rows] > 1
        if kind or (not several.any() and _are_amounts(values, len(rows), heading)):
            remedy = "Correct it, or set label_kind=classes."
            table.refuse(lines[~np.isfinite(values)[codes]], f"the label is not a number. {remedy}")
            table.refuse(lines[several], f"the node has several numbers. {remedy}")
            kind, names = "numbers", list(map(repr, values.tolist()))
    if kind == "numbers" or all(re.fullmatch(r"-?\d+(\.0)?", name) for name in names):
        names = [name.removesuffix(".0") for name in names]
    kind = kind or ("positives" if len(set(names)) == 1 and len(set(rows)) < n_nodes else "classes")
    if kind == "positives":
        if len(set(names)) > 1 and set(names) != {"0", "1"}:
            raise InputError(
                f"{table.origin}: known positives have one label or 0 and 1, not {quoted(names)}."
            )
        rows = rows[np.array([name != "0" or (len(names) == 1 and not like) for name in names])[codes]]
        names, codes = [like.names[0] if like else max(names)], np.zeros(len(rows), int)
    ordered, columns = np.unique(names, return_inverse=True)
    if kind == "classes" and (alike := look_alikes(ordered.tolist())):
        table.remarks.append(f"Of the labels, {alike} They are different classes.")
    members = sparse.csr_array((np.ones(len(rows), bool), (rows, columns[codes])), (n_nodes, len(ordered)))
    return Labels(ordered, members, kind)


def _are_amounts(values: np.ndarray, n_labels: int, heading: str) -> bool:
    """Whether these numbers measure something. Codes of classes are whole, and few or in a row."""
    values = np.unique(values[np.isfinite(values)])
    if len(values) <= 2 or headings.means(heading, CODES):
        return False
    if (values % 1).any() or headings.means(heading, AMOUNTS):
        return True
    in_a_row = values[0] >= -1 and values[-1] < 1.5 * len(values)
    scattered = len(values) > max(5, 0.7 * n_labels) and values[-1] > 50
    return not in_a_row and (len(values) > MAX_SMALL_CODES or scattered)
