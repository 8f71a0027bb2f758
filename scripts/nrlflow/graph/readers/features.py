"""What is known of nodes beside their labels: features, text, names and types."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.graph.readers import headings
from nrlflow.graph.readers.labels import split_cells
from nrlflow.graph.readers.layout import split_lines
from nrlflow.graph.readers.node_tables import NodeTable, ask_for_column
from nrlflow.graph.readers.numbers import LARGEST, TRUTH, is_number, is_word, matches
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.graph.readers.table import SEPARATORS, Table, is_numeric

_AMOUNT = re.compile(r"[$€£]? ?[-+]?[\d.,]+ ?[^\d\s]{0,5}")
LABEL_HEADINGS = {"label", "labels", "class", "target"}
NO_CATEGORIES = headings.TEXT | headings.TIME | headings.ID | LABEL_HEADINGS | {"split", "mask"}
NAMES = ("name", "title", "displayname", "fullname", "symbol", "label")
LabelColumns = list[tuple[NodeTable, list[int]]]


def without_labels(nodes: NodeTable, columns: list[int], labels: LabelColumns) -> list[int]:
    """The columns that are not one which was read as the label, nor its copy under any name or spelling."""
    table, copies = nodes.table, set()
    for other, label_columns in labels:
        # The last row of each node in the table of labels; the extra place is for the ids that have no node.
        line_of = np.full(max(nodes.rows.max(), other.rows.max()) + 2, -1)
        line_of[other.rows], line_of[-1] = np.arange(len(other.rows)), -1
        shared = np.flatnonzero((line_of[nodes.rows] >= 0) & ~pd.Index(nodes.rows).duplicated(keep="last"))
        for label in label_columns[:200]:
            truth = other.table.text(label).take(line_of[nodes.rows[shared[:20_000]]])
            filled, heading = ~matches(truth, "^$"), other.table.heading(label).casefold()
            truth, rows = truth.filter(filled), shared[:20_000][filled]
            classes = np.asarray(truth.dictionary_encode().indices)
            # A few nodes, or classes of one node each, can agree with a column by chance.
            varied = len(rows) - np.bincount(classes, minlength=1).max() >= 10
            telling = varied and classes.max() < len(rows) / 2
            for column in columns[:5000]:
                same_heading = table.heading(column).casefold() == heading
                if len(label_columns) > 1 and column != label and not same_heading:
                    continue
                texts = table.text(column, rows)
                equal = np.asarray(pc.equal(texts, truth))
                recoded = telling and np.array_equal(texts.dictionary_encode().indices, classes)
                copied = (varied or (column == label and len(rows) > 0)) and equal.all()
                named = heading and same_heading and (heading != "y" or equal.sum() >= len(rows) / 2)
                if recoded or copied or named:
                    copies.add(column)
    table.remarks += [f"Left out as the labels: {table.name(*sorted(copies))}."] * bool(copies)
    return [column for column in columns if column not in copies]


def read_features(
    nodes: NodeTable, labels: LabelColumns, options: ReadOptions, categories: bool = True
) -> sparse.csr_array:
    """A row for each of the table's: its numbers, then a 0/1 column for each category or token."""
    table, asked = nodes.table, nodes.asked(options, "features")
    if nodes.matrix is not None:
        return _finite(table, sparse.csr_array(nodes.matrix), "a value")
    table.refuse_wide_rows()
    columns = asked or nodes.others()
    if categories and not (asked or table.header) and np.mean(table.widths == table.usual_width()) <= 0.5:
        return _tokens(table, columns, options)
    if not asked and len(columns) > 1 and table.header:
        columns = [c for c in columns if headings.plain(table.header[c]) not in {"", *LABEL_HEADINGS}]
    numeric, blocks, head = [], [], table[:100]
    for column in without_labels(nodes, columns, labels):
        texts = head.sample(column) or table.sample(column)
        if pa.types.is_nested(head.column(column).type):
            blocks.append(_lists(table, column, options))
        elif _are_numbers(texts):
            numeric.append(column)
        elif categories and texts and (asked or len(columns) == 1 or _are_categories(table, column)):
            blocks.append(_tokens(table, [column], options))
        else:
            table.remarks.append(f"Not used: {table.name(column)}.")
    if numeric:
        table.remarks.append(f"Columns of numbers: {len(numeric):,}.")
        blocks.insert(0, finite_numbers(table, numeric, options.decimal))
    if not blocks:
        raise InputError(f"{table.origin} has no column of numbers or categories beside the ids and labels.")
    return sparse.hstack(blocks, format="csr", dtype=np.float32)


def _are_numbers(texts: list[str]) -> bool:
    """Numbers gone wrong count too, such as `12 kg` or `$5`, so that they are reported."""
    are_amounts = bool(texts) and all(map(_AMOUNT.fullmatch, texts))
    return are_amounts or sum(map(is_number, texts)) > sum(map(is_word, texts)) / 4


def _are_categories(table: Table, column: int) -> bool:
    """Names, prose and dates are none. Nor is a column headed like labels, which may give them away."""
    texts = table.sample(column)
    repeats = 1 < len(table.distinct(column)) <= len(table) / 2 or any("|" in t or t[0] == "[" for t in texts)
    are_flags = all(text.lower() in TRUTH for text in texts)
    return are_flags or (repeats and not headings.means(table.heading(column), NO_CATEGORIES))


def finite_numbers(table: Table, columns: list[int], decimal: str | None) -> sparse.csr_array:
    values = table.numbers(columns, decimal)
    first_bad = columns[(~(abs(values) <= LARGEST)).argmax() % len(columns)]
    return _finite(table, sparse.csr_array(values), table.name(first_bad))


def _finite(table: Table, values: sparse.csr_array, what: str) -> sparse.csr_array:
    bad = values.tocoo().row[~(abs(values.data.astype(float)) <= LARGEST)]
    table.refuse(bad, f"{what} is missing or not a finite number. Fill it in or remove the line.")
    return values


def _lists(table: Table, column: int, options: ReadOptions) -> sparse.csr_array:
    """Lists of numbers of one length are vectors. Words, or whole numbers in uneven lists, are tokens."""
    lists = table.column(column)
    lengths, items = np.asarray(pc.list_value_length(lists).fill_null(0)), lists.flatten()
    if is_numeric(items.type):
        values, usual = items.to_numpy(False).astype(float), np.bincount(lengths).argmax()
        if np.mean(lengths == usual) > 0.8 or (values % 1).any():
            table.refuse(lengths != usual, "give each id a list of numbers, all of one length.")
            return _finite(table, sparse.csr_array(values.reshape(len(table), usual)), "a value")
    return _tokens(table, [column], options)


def _tokens(table: Table, columns: list[int], options: ReadOptions) -> sparse.csr_array:
    tokens = split_cells(table, columns, options, None)
    table.remarks.append(f"Categories or tokens in {table.name(*columns[:1])}: {len(tokens.names):,}.")
    rank = np.argsort(np.argsort(np.array(tokens.names, object)))
    entries = np.ones(len(tokens.rows), bool), (tokens.rows, rank[tokens.codes])
    return sparse.csr_array(entries, shape=(len(table), len(rank)))


def join_features(nodes: NodeTable, values: sparse.csr_array, n_nodes: int) -> sparse.csr_array:
    """A node that is not listed has zeros."""
    values, found = values.astype(np.float32), np.flatnonzero(nodes.rows >= 0)
    rows, firsts, first_of = np.unique(nodes.rows[found], return_index=True, return_inverse=True)
    if len(rows) < len(found):
        differing = found[(values[found] != values[found[firsts[first_of]]]).nonzero()[0]]
        nodes.table.refuse(differing, "the id is listed before, with other values. Give each node one row.")
    ones = np.ones(len(rows), np.float32)
    choice = sparse.csr_array((ones, (rows, found[firsts])), (n_nodes, len(nodes.rows)))
    return (choice @ values).sorted_indices()


def read_texts(nodes: NodeTable, labels: LabelColumns, options: ReadOptions, role: str) -> list[str]:
    """The `text` or the `name` in each row."""
    table, asked = nodes.table, nodes.asked(options, role)
    columns = asked or nodes.others()
    kept = without_labels(nodes, columns[:50], labels) + columns[50:] if role == "text" else columns
    is_lone = table.separator and not asked and kept == columns and len(table.header) <= 2
    if is_lone and nodes.key == 0 and table.widths.max() > 2:
        table.remarks.append(f"The {role} is the rest of each line.")
        return _rests_of_lines(table)
    table.refuse_wide_rows()
    if table.header and len(columns) > 1 and not asked:
        titled = [column for column in kept if headings.means(table.header[column], headings.TEXT)]
        if not (kept := titled if role == "text" else find_names(nodes)):
            ask_for_column(table, columns, role)
    if not kept:
        raise InputError(f"{table.origin} has no {role} beside the ids and the labels. Add a column.")
    table.remarks.append(f"The {role} is in {table.name(*kept)}.")
    cells = [table.text(column).to_pylist() for column in kept]
    return [" ".join(filter(None, row)) for row in zip(*cells, strict=True)]


def _rests_of_lines(table: Table) -> list[str]:
    """What follows the id, separators and all."""
    lines, numbers = split_lines(table.content)
    lines, mark = (
        lines.take(numbers.searchsorted(table.lines)),
        SEPARATORS[table.separator].replace(" ", " \t"),
    )
    rests = pc.replace_substring_regex(lines, rf'^ *("[^"]*"|[^{mark}]*)[{mark}]?(.*)', r"\2")
    is_quoted = (table.widths <= 2) & matches(rests, r'^\s*"')
    return pc.if_else(is_quoted, table.text(1), pc.utf8_trim_whitespace(rests)).to_pylist()


def find_names(nodes: NodeTable) -> list[int]:
    """The column whose heading says that it holds names. Only a graph file keeps them under `label`."""
    names = NAMES if nodes.table.unit == "node" else NAMES[:-1]
    return [c for name in names for c in nodes.others() if headings.plain(nodes.table.heading(c)) == name][:1]


def join_texts(nodes: NodeTable, texts: list[str], n_nodes: int) -> list[str]:
    """Several texts of one node are joined in alphabetical order, which no order of rows changes."""
    found: dict[int, set[str]] = {}
    for row, text in zip(nodes.rows.tolist(), texts, strict=True):
        found.setdefault(row, set()).add(text)
    return [" ".join(sorted(found.get(row, set()) - {""})) for row in range(n_nodes)]
