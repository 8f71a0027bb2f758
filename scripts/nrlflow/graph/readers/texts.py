"""A text for each node."""

from collections.abc import Collection

from nrlflow.graph.readers import headings
from nrlflow.graph.readers.node_files import (
    Entries,
    NodeSource,
    ask_for_column,
    listed,
    read_mapping,
    read_node_table,
)
from nrlflow.graph.readers.options import ReadOptions


def read_texts(source: NodeSource, known: Collection[str], options: ReadOptions) -> Entries:
    if (entries := read_mapping(source, "text", options)) is not None:
        entries.values = [" ".join(listed(value, entries.origin)) for value in entries.values]
        return entries
    table, key, entries = read_node_table(source, known, options, options.columns.text or [], prose=True)
    table.refuse_wide_rows()
    others = [column for column in range(table.width) if column != key]
    if options.columns.text:
        others = [table.locate(name, "text") for name in options.columns.text]
    elif table.header and len(others) > 1:
        others = [c for c in others if headings.means(table.header[c], headings.TEXT)] or ask_for_column(
            table, others, "text"
        )
    parts = [table.texts(table.column(column)) for column in others]
    entries.values = [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]
    entries.remarks.append(f"The text is in {', '.join(map(table.name, others))}.")
    return entries
