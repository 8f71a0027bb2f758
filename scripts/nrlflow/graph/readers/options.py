"""What a user can say about their files. Whatever is left unset is worked out from the files."""

import codecs
from typing import Any, Literal

from pydantic import field_validator, model_validator

from nrlflow.settings import Settings

Column = int | str


class Columns(Settings):
    """Each is a heading or a position counted from 1. `weight: false` reads no weights."""

    source: Column | None = None
    target: Column | None = None
    weight: Literal[False] | Column | None = None
    id: Column | None = None
    label: Column | None = None
    text: list[Column] | None = None
    features: list[Column] | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_list(cls, values: Any) -> Any:
        if not isinstance(values, list | tuple):
            return values
        if len(values) not in (2, 3):
            raise ValueError("a list of columns is [source, target] or [source, target, weight]")
        return dict(zip(("source", "target", "weight"), [*values, False], strict=False))

    @field_validator("weight", mode="before")
    @classmethod
    def _accept_false_as_text(cls, value: Any) -> Any:
        # Snakemake's --config passes nested values as text.
        return False if isinstance(value, str) and value.lower() in ("false", "none") else value

    @field_validator("text", "features", mode="before")
    @classmethod
    def _accept_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, int | str) else value


class ReadOptions(Settings):
    """`format`, `header` and `separator` describe the edge file; docs/inputs.md explains each option."""

    directed: bool | None = None
    bipartite: bool | None = None
    columns: Columns = Columns()
    format: Literal["edgelist", "adjlist", "matrix", "mtx", "mat", "npz", "graphml", "gml", "gexf"] | None = (
        None
    )
    header: bool | None = None
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = None
    comments: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str = "utf-8"
    repeated_edges: Literal["max", "sum"] = "max"
    side: Literal["source", "target"] | None = None
    add_nodes: bool = False
    label_separator: str | None = None
    missing_labels: tuple[str, ...] = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL")

    @field_validator("columns", mode="before")
    @classmethod
    def _accept_none(cls, value: Any) -> Any:
        return {} if value is None else value

    @field_validator("encoding")
    @classmethod
    def _know_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None
        return codecs.lookup(name).name
