"""What a user can say about their files. Whatever is left unset is worked out from the files."""

from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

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

    def given(self, role: str) -> list[Column]:
        """The columns that the user named for a role: none, one or several."""
        value = getattr(self, role)
        return value if isinstance(value, list) else [] if value is None or value is False else [value]

    def headings(self, *roles: str) -> list[str]:
        return [str(name).casefold() for role in roles for name in self.given(role)]


class ReadOptions(Settings):
    """`format`, `header` and `separator` describe the edge file; docs/inputs.md explains each option."""

    directed: bool | None = Field(
        None, description="whether an edge goes one way, from its first node to its second"
    )
    bipartite: bool | None = Field(
        None, description="whether the two ends are different kinds of node, such as users and items"
    )
    columns: Columns = Field(
        Columns(), description="which column is the source, target, weight, time, type, id, name or label"
    )
    format: Format | None = Field(None, description="of the edge file")
    header: bool | None = Field(None, description="whether the edge file's first line has headings")
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = Field(
        None, description="between the edge file's columns"
    )
    comments: bool | None = Field(None, description="whether lines that begin with # or % are comments")
    decimal: Literal["point", "comma"] | None = Field(None, description="the mark within numbers")
    day_first: bool | None = Field(None, description="whether 01/02/2020 is in February")
    encoding: str = Field("utf-8", description="of text files, such as cp1252; utf-8 by default")
    repeated_edges: Literal["max", "sum"] = Field(
        "max", description="how their weights are joined; max by default"
    )
    side: Literal["source", "target"] | None = Field(
        None, description="the side of a bipartite graph that the files about nodes describe"
    )
    add_nodes: bool = Field(False, description="make nodes of the ids that have no edge")
    predict_type: str | int | None = Field(None, description="the type of edge to predict")
    label_kind: Literal["classes", "numbers", "positives"] | None = Field(
        None, description="what the labels are"
    )
    label_separator: str | None = Field(None, description="between several labels in one cell")
    missing_labels: tuple[str, ...] = Field(
        ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"), description="the texts that mean no label"
    )

    @field_validator("encoding")
    @classmethod
    def _know_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None
        return name
