"""What a step is given, and the names of the files in its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nrlflow.embedding import Embedding
from nrlflow.graph.dataset import Dataset
from nrlflow.recipe import Need, Stage
from nrlflow.result_files import DATA, EMBEDDING, INTERMEDIATE


@dataclass(frozen=True)
class Step:
    """`inputs` are the folders of earlier jobs; the step fills the folder `output`."""

    spec: Mapping[str, Any]
    inputs: Mapping[str, Path]
    output: Path
    mirror: str | None = None

    def data(self) -> Dataset:
        return Dataset.load(self.inputs["data"] / DATA)

    def embedding(self, name: object) -> Embedding:
        return Embedding.load(self.inputs[f"embedding:{name}"] / EMBEDDING)

    def made(self, needs: Mapping[str, Need]) -> dict[str, Any]:
        def read(need: Need, folder: Path) -> Any:
            if isinstance(need.recipe, Stage):
                return need.recipe.read(folder / INTERMEDIATE)
            return Embedding.load(folder / EMBEDDING)

        return {name: read(need, self.inputs[f"need:{name}"]) for name, need in needs.items()}
