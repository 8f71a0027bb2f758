"""What a step is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.files import checksum_of
from nrlflow.graph.dataset import Dataset
from nrlflow.pipeline.job_inputs import JobInputs
from nrlflow.recipe import Need, Stage
from nrlflow.result_files import EMBEDDING, INTERMEDIATE, load_parts


@dataclass(frozen=True)
class Step:
    """`inputs` are the folders of earlier jobs; the step fills the folder `output`.

    `checkpoint` is a file of this job's own that outlives a kill. `mirror` is tried first for downloads.
    """

    spec: Mapping[str, Any]
    inputs: JobInputs[Path]
    output: Path
    checkpoint: Path
    mirror: str | None = None

    def data(self) -> Dataset:
        """The data set with just the parts that the job is keyed by."""
        return load_parts(self.inputs.data)

    def load_needs(self, needs: Mapping[str, Need]) -> dict[str, Any]:
        return {
            name: need.recipe.read(folder / INTERMEDIATE)
            if isinstance(need.recipe, Stage)
            else load_embedding(folder)
            for (name, need), folder in zip(needs.items(), self.inputs.needs, strict=True)
        }


def load_embedding(folder: Path) -> Embedding:
    return Embedding.load(folder / EMBEDDING)


def require_unchanged(checksums: Mapping[str, str]) -> None:
    """Call this after using the user's files, so that no result is stored under an outdated key."""
    for path, checksum in checksums.items():
        if checksum_of(Path(path)) != checksum:
            raise InputError(f"{path} changed after the run had started. Run again.")
