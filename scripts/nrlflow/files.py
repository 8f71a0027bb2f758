"""Writing files so that they appear whole or not at all."""

import hashlib
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

# NumPy pads all texts of an array to the longest. Past this length they are kept as Python's strings.
MAX_PADDED_LENGTH = 64
BLOCK_ROWS = 512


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


def text_array(texts: Any) -> np.ndarray:
    """An array of texts, such as ids, whose memory does not grow with their number × the longest."""
    if isinstance(texts, np.ndarray) and texts.dtype.kind in "US":
        if texts.itemsize <= 4 * MAX_PADDED_LENGTH:
            return texts.astype(str, copy=False)
        texts = texts.astype(str, copy=False).tolist()
    listed = list(map(str, texts))
    return np.array(listed, dtype=object if max(map(len, listed), default=0) > MAX_PADDED_LENGTH else str)


def save_arrays(path: str | Path, arrays: Mapping[str, Any]) -> None:
    """Write an npz file, whatever the path's suffix. `np.load` reads it without pickle."""
    long = {name: array for name, array in arrays.items() if _holds_long_texts(array)}
    with atomic(path) as scratch:
        with scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **{name: arrays[name] for name in arrays if name not in long})
        for name, texts in long.items():
            _append_texts(scratch, name, texts)


def _holds_long_texts(array: Any) -> bool:
    is_listed = isinstance(array, np.ndarray) and array.dtype == object and array.ndim == 1
    return is_listed and all(isinstance(text, str) for text in array)


def _append_texts(path: Path, name: str, texts: np.ndarray) -> None:
    """Pad the texts a block at a time, and let the compression take the padding out again."""
    dtype = f"<U{max(map(len, texts), default=0) or 1}"
    member = zipfile.ZipInfo(f"{name}.npy")
    member.compress_type = zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(path, "a") as archive, archive.open(member, "w", force_zip64=True) as file:
        npy.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": texts.shape})
        for start in range(0, len(texts), BLOCK_ROWS):
            file.write(texts[start : start + BLOCK_ROWS].astype(dtype).tobytes())


def load_arrays(path: str | Path) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return {name: _load_array(arrays, name) for name in arrays}


def _load_array(arrays: Any, name: str) -> np.ndarray:
    with arrays.zip.open(f"{name}.npy") as file:
        if npy.read_magic(file) == (1, 0):
            shape, _, dtype = npy.read_array_header_1_0(file)
            if dtype.kind == "U" and dtype.itemsize > 4 * MAX_PADDED_LENGTH and len(shape) == 1:
                blocks = iter(lambda: file.read(BLOCK_ROWS * dtype.itemsize), b"")
                texts = text_array(text for block in blocks for text in np.frombuffer(block, dtype).tolist())
                return texts if name == "ids" else texts.astype(str)
    return arrays[name]


def pack_csr(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
    return {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def unpack_csr(name: str, arrays: Mapping[str, np.ndarray]) -> sparse.csr_array:
    parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=tuple(arrays[f"{name}_shape"]))
