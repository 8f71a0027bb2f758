"""The data sets known by name, with their sources, credit and terms."""

from functools import cache
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from nrlflow.home import STUDIES, read_yaml
from nrlflow.pipeline.download.fetch import RemoteFile
from nrlflow.settings import Settings

Layout = Literal[
    "mat", "npz", "mtx", "edges", "edge_csv", "routes", "ratings", "tridnr_zip",
    "labels", "label_lines", "label_json", "communities", "airports",
    "feature_lines", "feature_mat", "text_lines",
]  # fmt: skip
HOLDERS = {
    "graph": {"mat", "npz", "mtx", "edges", "edge_csv", "routes", "ratings", "tridnr_zip"},
    "labels": {"mat", "npz", "tridnr_zip", "labels", "label_lines", "label_json", "communities", "airports",
               "karate", "synthetic_citations"},
    "features": {"npz", "feature_lines", "feature_mat"},
    "text": {"tridnr_zip", "text_lines", "synthetic_citations"},
}  # fmt: skip


class Registered(Settings):
    """`opt_in` is the reason why a data set runs only on request."""

    title: str
    credit: str = ""
    terms: str = ""
    nodes: PositiveInt
    arcs: PositiveInt
    directed: bool = False
    opt_in: str = ""
    files: dict[Layout, RemoteFile] = Field(default_factory=dict)
    generator: Literal["karate", "les_miserables", "synthetic_citations"] | None = None

    @model_validator(mode="after")
    def _has_a_graph(self) -> Self:
        if not self.generator and not self.files.keys() & HOLDERS["graph"]:
            raise ValueError("files needs the graph, as one of mat, npz, mtx or edges")
        return self

    def contents(self) -> frozenset[str]:
        """Which of labels, features and text the data set has."""
        parts = {*self.files, self.generator}
        return frozenset(kind for kind, holders in HOLDERS.items() if parts & holders) - {"graph"}


@cache
def registry() -> dict[str, Registered]:
    entries = read_yaml(STUDIES / "datasets.yaml")
    return {name: Registered.parse(entry, f"datasets.{name}") for name, entry in entries.items()}
