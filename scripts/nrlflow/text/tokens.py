"""The nodes' texts as sequences of word numbers."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import median

import numpy as np
from scipy import sparse

from nrlflow.errors import InputError
from nrlflow.files import load_arrays, save_arrays
from nrlflow.recipe import Inputs, Stage
from nrlflow.settings import Settings

# Scripts that are written without spaces between words.
HAN_AND_KANA = re.compile("[\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+")
THAI_AND_KIN = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+")  # Lao, Burmese and Khmer


@dataclass(frozen=True, eq=False)
class Corpus:
    """Text i is `words[t] for t in tokens[starts[i]:starts[i + 1]]`. The words are sorted."""

    words: list[str]
    tokens: np.ndarray
    starts: np.ndarray

    def counts(self) -> sparse.csr_array:
        """How often each word (column) occurs in each text (row)."""
        parts = np.ones(len(self.tokens), np.float32), self.tokens, self.starts
        counts = sparse.csr_array(parts, shape=(len(self.starts) - 1, len(self.words)), copy=True)
        counts.sum_duplicates()
        counts.indices, counts.indptr = sparse.safely_cast_index_arrays(counts, np.int32)
        return counts


def split_words(texts: Sequence[str]) -> list[list[str]]:
    """A word is a run of letters, digits and combining marks, in lower case.

    Chinese and Japanese that are not split into words are read by characters, and Thai by three at a time.
    """
    folded = [unicodedata.normalize("NFKC", text).casefold() for text in texts]
    # Not the regular expression \w, which cuts Hindi or Thai words at each vowel sign.
    spaces = {ord(c): c if unicodedata.category(c)[0] in "LNM" else " " for c in set().union(*folded)}
    texts = [_with_spaces(_with_spaces(text, HAN_AND_KANA, 1), THAI_AND_KIN, 3) for text in folded]
    return [text.translate(spaces).split() for text in texts]


def _with_spaces(text: str, script: re.Pattern[str], size: int) -> str:
    """Cut the script's runs into overlapping pieces of `size` characters, unless they are words already.

    They are if a space parts two of them, most are under three pieces long, and none is twelve or more.
    """
    runs = [] if text.isascii() else script.findall(text)
    if not runs:
        return text
    lengths = [len(run) / size for run in runs]
    if any(gap.isspace() for gap in script.split(text)[1:-1]) and median(lengths) < 3 and max(lengths) < 12:
        return text

    def pieces(run: re.Match[str]) -> str:
        return " ".join(["", *(run[0][at : at + size] for at in range(max(len(run[0]) - size, 0) + 1)), ""])

    return script.sub(pieces, text)


def tokenize(texts: Sequence[str]) -> Corpus:
    split = split_words(texts)
    words = sorted(set().union(*split))
    number = {word: i for i, word in enumerate(words)}
    tokens = np.fromiter(map(number.__getitem__, chain.from_iterable(split)), np.int32)
    return Corpus(words, tokens, np.cumsum([0, *map(len, split)]))


def pack_words(words: Sequence[str]) -> np.ndarray:
    """Words as bytes: in an array of strings, one long word would widen all."""
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split()


class TokenParams(Settings):
    pass


def write(inputs: Inputs, params: TokenParams, path: Path) -> None:
    corpus = tokenize(inputs.data.text or [])
    if not corpus.words:
        raise InputError("No node's text holds a word: give text=FILE, with a node id and its text a line.")
    save_arrays(path, {"words": pack_words(corpus.words), "tokens": corpus.tokens, "starts": corpus.starts})


def read(path: Path) -> Corpus:
    arrays = load_arrays(path)
    return Corpus(unpack_words(arrays["words"]), arrays["tokens"], arrays["starts"])


STAGE = Stage(
    rule="text",
    params=TokenParams,
    write=write,
    read=read,
    memory=lambda size, params: 10_000 * size.nodes,  # some 100 words a text
    seeded=False,
)
