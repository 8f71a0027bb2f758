"""The headings that people give to columns, and what they mean."""

import re
from collections.abc import Iterable, Sequence


def _set(words: str) -> set[str]:
    return set(words.split())


SOURCE = _set("source src from origin sender citing follower start parent head subject")
TARGET = _set("target tgt dst dest destination to receiver recipient cited followee end child tail object")
USER = _set("user customer reviewer buyer visitor uid")
ITEM = _set("item movie product book song track artist business asin isbn iid")
WEIGHT = _set("weight weights w wt count counts value rating score strength freq frequency similarity amount")
TIME = _set("timestamp time date datetime ts t year month day epoch unixtime created updated at when since")
TYPE = _set("type edgetype nodetype kind relation relationship predicate interaction metaedge")
# A larger distance, cost or p-value is a weaker tie, the reverse of a weight.
NOT_WEIGHT = TIME | TYPE | _set("id index key label class layer distance dist length cost p q pvalue fdr")
ID = _set("id ids node nodeid vertex name key")
LABEL = _set("label labels class classes category categories group groups community genre genres tag tags")
LABEL |= {"target", "y"}
TEXT = _set("text title abstract description content body document summary bio")
ANY = SOURCE | TARGET | USER | ITEM | WEIGHT | TIME | ID | LABEL | TEXT
ROW_NUMBERS = {"", "unnamed0"}  # as pandas heads them


def words(heading: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give from, node, id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def plain(heading: str) -> str:
    return "".join(words(heading))


def means(heading: str, vocabulary: set[str]) -> bool:
    return plain(heading).removesuffix("id") in vocabulary or not vocabulary.isdisjoint(words(heading))


def count_usual(cells: Sequence[str]) -> int:
    """How many of the first cells are one of the usual headings and nothing more."""
    return sum(name in ANY or name.removesuffix("id") in ANY for name in map(plain, cells[:20]))


def find(header: Sequence[str], vocabulary: set[str], among: Iterable[int]) -> list[int]:
    """The columns that have such a heading: those that say nothing else, if there are any."""
    found = [column for column in among if header and means(header[column], vocabulary)]
    return [c for c in found if re.sub("(node)?(id)?$", "", plain(header[c])) in vocabulary] or found


def ends(header: Sequence[str]) -> list[int]:
    """The two columns that are headed like `source` and `target`, or like `user` and `item`."""
    columns = [column for column, name in enumerate(header) if not means(name, TIME | TYPE)]
    for vocabularies in ((SOURCE, TARGET), (USER, ITEM)):
        sources, targets = (find(header, vocabulary, columns) for vocabulary in vocabularies)
        if sources and targets and sources[0] != targets[0]:
            return [sources[0], targets[0]]
    return []


def numbered_pair(header: Sequence[str]) -> list[int]:
    """Two columns like `node_1` and `node_2`, or `geneA` and `geneB`, that no third continues."""
    names = [words(heading) for heading in header[:100]]
    for column, name in enumerate(names):
        for first, *later in map(list, ("123", "abc", "012")):
            second, third = ([mark if word == first else word for word in name] for mark in later)
            if len(name) > 1 and first in name and second in names and third not in names:
                return [column, names.index(second)]
    return []
