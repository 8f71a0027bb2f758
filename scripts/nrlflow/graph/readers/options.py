"""What a user can say about their files. Whatever is left unset is worked out from the files."""

from typing import Any, Literal

from pydantic import field_validator, model_validator

from nrlflow.settings import Settings

Column = int | str
Format = Literal[
    "edgelist", "adjlist", "matrix", "sif", "pajek", "mtx", "mat", "npz", "graphml", "gml", "gexf"
]


class Columns(Settings):
    """Each is a heading or a position counted from 1. `false` reads no weights, times or types."""

    source: Column | None = None
    target: Column | None = None
    weight: Literal[False] | Column | None = None
    time: Literal[False] | Column | None = None
    type: Literal[False] | Column | None = None
    id: Column | None = None
    name: Column | None = None
    label: Column | None = None
    text: list[Column] | None = None
    features: list[Column] | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_list(cls, values: Any) -> Any:
        if not isinstance(values, list | tuple):
            return {} if values is None else values
        if len(values) not in (2, 3):
            raise ValueError("a list of columns is [source, target] or [source, target, weight]")
        return dict(zip(("source", "target", "weight"), [*values, False], strict=False))

    @field_validator("weight", "time", "type", mode="before")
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
    format: Format | None = None
    header: bool | None = None
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = None
    comments: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    day_first: bool | None = None
    encoding: str = "utf-8"
    repeated_edges: Literal["max", "sum"] = "max"
    side: Literal["source", "target"] | None = None
    add_nodes: bool = False
    predict_type: str | int | None = None
    label_kind: Literal["classes", "numbers", "positives"] | None = None
    label_separator: str | None = None
    missing_labels: tuple[str, ...] = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL")

    @field_validator("encoding")
    @classmethod
    def _know_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None
        return name
