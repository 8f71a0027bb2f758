"""The data sets known by name, with their sources, credit and terms."""

from functools import cache
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from nrlflow.graph.dataset import Size
from nrlflow.home import STUDIES, read_yaml
from nrlflow.pipeline.download.fetch import RemoteFile
from nrlflow.settings import Settings

Layout = Literal[
    "mat", "npz", "mtx", "edges", "edge_csv", "routes", "ratings", "tridnr_zip",
    "labels", "label_lines", "label_json", "communities", "airports",
    "feature_lines", "feature_mat", "text_lines",
    "split_npz", "masked_npz", "train_matrix", "test_matrix",
    "planetoid_graph", "planetoid_allx", "planetoid_tx", "planetoid_index",
    "planetoid_y", "planetoid_ally", "planetoid_ty",
    "heart_train", "heart_valid", "heart_test", "heart_valid_samples", "heart_test_samples",
]  # fmt: skip
SPLIT_LABELS = {"split_npz", "masked_npz", "planetoid_y"}
# The layouts and generators that bring each kind of content.
HOLDERS = {
    "graph": {"mat", "npz", "mtx", "edges", "edge_csv", "routes", "ratings", "tridnr_zip",
              "masked_npz", "train_matrix", "planetoid_graph", "heart_train"},
    "labels": {"mat", "npz", "tridnr_zip", "labels", "label_lines", "label_json", "communities", "airports",
               "karate", "synthetic_citations", "synthetic_papers", *SPLIT_LABELS},
    "features": {"npz", "feature_lines", "feature_mat", "masked_npz", "planetoid_allx"},
    "text": {"tridnr_zip", "text_lines", "synthetic_citations", "synthetic_papers"},
    "times": {"ratings"},
    "test_labels": SPLIT_LABELS,
    "validation_labels": SPLIT_LABELS,
    "test_edges": {"test_matrix", "heart_test"},
}  # fmt: skip
PLANETOID_FEATURES = {"planetoid_allx", "planetoid_tx", "planetoid_index"}
# The layouts that cannot be read without these others.
COMPANIONS = {
    "routes": {"airports"},
    "split_npz": {"npz"},
    "train_matrix": {"test_matrix"},
    "test_matrix": {"train_matrix"},
    "planetoid_graph": {"planetoid_y", "planetoid_ally", "planetoid_ty", *PLANETOID_FEATURES},
    "heart_train": {"heart_valid", "heart_test", "heart_valid_samples", "heart_test_samples"}
    | PLANETOID_FEATURES,
}


class Registered(Settings):
    """`positives` says that the labels are 0 and 1, and `opt_in` why a data set runs only on request."""

    title: str
    credit: str = ""
    terms: str = ""
    nodes: PositiveInt
    arcs: PositiveInt
    smaller_side: NonNegativeInt = 0
    directed: bool = False
    positives: bool = False
    opt_in: str = ""
    files: dict[Layout, RemoteFile] = Field(default_factory=dict)
    generator: Literal["karate", "les_miserables", "synthetic_citations", "synthetic_papers"] | None = None

    @model_validator(mode="after")
    def _has_its_files(self) -> Self:
        if not self.generator and not self.files.keys() & HOLDERS["graph"]:
            raise ValueError("files needs the graph, as one of mat, npz, mtx or edges")
        for layout in self.files:
            if missing := COMPANIONS.get(layout, set()) - self.files.keys():
                raise ValueError(f"files has {layout}, and so needs {', '.join(sorted(missing))}")
        return self

    @property
    def size(self) -> Size:
        return Size(self.nodes, self.arcs, self.smaller_side)

    def contents(self) -> frozenset[str]:
        """What the data set has, in the words of `Source.has`."""
        parts = {*self.files, self.generator}
        held = {kind for kind, holders in HOLDERS.items() if parts & holders} - {"graph"}
        return frozenset(held | {"positives"} if self.positives else held)


@cache
def registry() -> dict[str, Registered]:
    entries = read_yaml(STUDIES / "datasets.yaml")
    return {name: Registered.parse(entry, f"datasets.{name}") for name, entry in entries.items()}
