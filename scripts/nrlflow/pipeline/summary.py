"""What planning needs to know of the user's data, so that later runs need not read the files again."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from nrlflow.graph.audit import audit
from nrlflow.graph.dataset import TEST, VALIDATION, Arrays, Dataset, LabelKind, Size
from nrlflow.graph.direction import direction_note
from nrlflow.models.decisions import has_positives
from nrlflow.split.edges import has_times

FILE = "summary.json"


@dataclass(frozen=True)
class Summary:
    """`checksums` has an entry for each part that is not empty. The other fields are those of a `Source`."""

    checksums: dict[str, str]
    has: list[str]
    label_kind: LabelKind | None
    audit: dict[str, int]
    nodes: int
    arcs: int
    smaller_side: int
    notes: list[str]

    @classmethod
    def of(cls, data: Dataset) -> Self:
        roles, held_out = data.label_splits.roles if data.label_splits else None, data.held_out_edges
        facts = {name: getattr(data, name) is not None for name in ("labels", "features", "text")} | {
            "positives": has_positives(data.labels),
            "times": has_times(data),
            "test_labels": roles is not None and (roles == TEST).any(),
            "validation_labels": roles is not None and (roles == VALIDATION).any(),
            "test_edges": held_out is not None and held_out.test is not None,
        }
        has = [name for name, holds in facts.items() if holds]
        checksums = {part: _checksum(arrays) for part, arrays in data.parts().items() if arrays}
        notes = [*(f"{topic}: {note}" for topic, note in data.notes.items()), direction_note(data.graph)]
        return cls(checksums, has, data.labels.kind if data.labels else None, audit(data), *data.size, notes)

    @property
    def size(self) -> Size:
        return Size(self.nodes, self.arcs, self.smaller_side)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / FILE).read_text()))


def _checksum(arrays: Arrays) -> str:
    checksum = hashlib.sha256()
    for name in sorted(arrays):
        array = np.asarray(arrays[name])
        checksum.update(repr((name, array.dtype.str, array.shape)).encode())
        checksum.update(array.ravel().view(np.uint8).data)
    return checksum.hexdigest()
