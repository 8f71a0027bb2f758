"""Writing files so that they appear whole or not at all."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse


@contextmanager
def atomic(path: str | Path, shared: bool = False) -> Iterator[Path]:
    """Yield a scratch path for a file or new folder; it becomes `path` if the block succeeds.

    A `shared` folder is named by its content, so it is as good if another process made it meanwhile.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=path.parent))
    try:
        yield scratch / path.name
        try:
            (scratch / path.name).replace(path)
        except OSError:
            if not (shared and path.exists()):
                raise
    finally:
        shutil.rmtree(scratch)


def checksum_of(path: Path, kind: str = "sha256") -> str:
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if kind == "git-blob" else hashlib.new(kind)
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}"


def save_arrays(path: str | Path, arrays: Mapping[str, Any]) -> None:
    """Write an npz file, whatever the path's suffix."""
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: str | Path) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return dict(arrays)


def pack_csr(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
    return {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def unpack_csr(name: str, arrays: Mapping[str, np.ndarray]) -> sparse.csr_array:
    parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=tuple(arrays[f"{name}_shape"]))
