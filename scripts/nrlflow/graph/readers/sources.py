"""The bytes and the text of a user's file, within limits."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from nrlflow.errors import InputError, TooLargeError

MAX_BYTES = 16 << 30
MAX_LINE_BYTES = 32 << 20
MAX_PACKING, FREELY_UNPACKED = 100, 128 << 20  # past that many bytes, the first limits unpacked ÷ packed
UNPACK: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNREAD = {".xls", ".ods", ".pkl", ".pickle", ".gpickle", ".npy", ".rds", ".zip", ".tar", ".tgz"}


def suffix(path: Path) -> str:
    """The suffix that names the format: `.csv` for `edges.csv.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in UNPACK else path).suffix.lower()


def quoted(values: Iterable[Any], limit: int = 3) -> str:
    """A few values for a message."""
    texts = [str(value) for value in islice(values, limit + 1)]
    shown = [repr(text if len(text) <= 60 else text[:60] + "…") for text in texts[:limit]]
    return ", ".join(shown + ["…"] * (len(texts) > limit))


@contextmanager
def reading(path: Path, form: str) -> Iterator[None]:
    """Around a library's reader, which may raise an error of any kind for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")[:200] or type(error).__name__
        raise InputError(f"{path} cannot be read as {form}: {cause}. Check the path and the file.") from None


def check_size(path: Path, unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_BYTES, max(FREELY_UNPACKED, MAX_PACKING * packed)):
        raise TooLargeError(
            f"{path} unpacks to more than the limit: {MAX_BYTES >> 30} GB, and {MAX_PACKING} times its "
            "packed size. Check that it is the right file; then unpack it yourself, or thin it."
        )


def check_archive(path: Path) -> None:
    """The same for a workbook or an npz file, in which padded ids pack tightly and are read in blocks."""
    if suffix(path) in (".npz", ".xlsx") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist() if member.filename != "ids.npy")
        check_size(path, unpacked, path.stat().st_size)


def read_bytes(path: Path, by_lines: bool = False) -> bytes:
    if suffix(path) in UNREAD:
        raise InputError(f"{path}: {suffix(path)} files are not read. Unpack it, or save the table as CSV.")
    content, line_length = io.BytesIO(), 0
    with reading(path, "a file"), path.open("rb") as packed:
        check_size(path, path.stat().st_size, path.stat().st_size)
        check_archive(path)
        file = UNPACK.get(path.suffix.lower(), lambda file: file)(packed)
        while block := file.read(1 << 20):
            content.write(block)
            check_size(path, content.tell(), content.tell() if file is packed else packed.tell())
            line_length = 0 if b"\n" in block or b"\r" in block else line_length + len(block)
            if by_lines and line_length > MAX_LINE_BYTES:
                line = content.getvalue().count(b"\n") + 1
                raise TooLargeError(
                    f"{path}, line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MB. "
                    "Give each edge or node a line of its own."
                )
    return content.getvalue()


def read_text(path: Path, encoding: str, by_lines: bool = True) -> bytes:
    """The file as UTF-8, with no byte-order mark and with Unix line ends."""
    raw = read_bytes(path, by_lines)
    remedy = "Save it as UTF-8, or name its encoding, as in encoding=cp1252 or encoding=utf-16."
    try:
        is_done = encoding == "utf-8" and raw.isascii()  # saves two copies of a large file
        text = raw if is_done else raw.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding} text. {remedy}") from None
    if (at := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, at) + 1
        raise InputError(f"{path}, line {line}: a NUL character is no part of a text file. {remedy}")
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
    # The opening fence of a table copied from Markdown is skipped as a title.
    return text.rstrip().removesuffix(b"```") if text.startswith(b"```") else text
