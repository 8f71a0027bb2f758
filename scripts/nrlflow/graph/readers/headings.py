"""The headings that people give to columns, and what they mean."""

import re
from collections.abc import Sequence

SOURCE = {"source", "src", "from", "origin", "sender", "citing", "follower", "start", "parent", "head"}
SOURCE |= {"subject"}
TARGET = {"target", "tgt", "dst", "dest", "destination", "to", "receiver", "recipient", "cited", "followee"}
TARGET |= {"end", "child", "tail", "object"}
USER = {"user", "customer", "reviewer", "buyer", "visitor", "uid"}
ITEM = {"item", "movie", "product", "book", "song", "track", "artist", "business", "asin", "isbn", "iid"}
WEIGHT = {"weight", "weights", "w", "wt", "count", "counts", "value", "rating", "score", "strength", "freq"}
WEIGHT |= {"frequency", "similarity", "amount"}
TIME = {"timestamp", "time", "date", "datetime", "ts", "t", "year", "month", "day", "epoch", "unixtime"}
TIME |= {"created", "updated", "at", "when", "since"}
# A larger distance or cost is a weaker tie, the reverse of a weight.
NOT_WEIGHT = TIME | {"id", "index", "key", "type", "label", "class", "layer", "distance", "length", "cost"}
ID = {"id", "ids", "node", "nodeid", "vertex", "name", "key"}
LABEL = {"label", "labels", "class", "classes", "category", "categories", "group", "groups", "community"}
LABEL |= {"genre", "genres", "tag", "tags", "target", "y"}
TEXT = {"text", "title", "abstract", "description", "content", "body", "document", "summary", "bio"}
ANY = SOURCE | TARGET | USER | ITEM | WEIGHT | TIME | ID | LABEL | TEXT


def words(heading: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give from, node, id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def plain(heading: str) -> str:
    return "".join(words(heading))


def means(heading: str, vocabulary: set[str]) -> bool:
    return plain(heading).removesuffix("id") in vocabulary or not vocabulary.isdisjoint(words(heading))


def is_known(heading: str) -> bool:
    """Whether it is one of the usual headings and nothing more."""
    return plain(heading) in ANY or plain(heading).removesuffix("id") in ANY


def find(headings: Sequence[str], vocabulary: set[str], among: Sequence[int]) -> list[int]:
    """The columns that have such a heading: those that say nothing else, if there are any."""
    found = [column for column in among if means(headings[column], vocabulary)]
    bare = [c for c in found if re.sub("(node)?(id)?$", "", plain(headings[c])) in vocabulary]
    return bare or found


def numbered_pair(headings: Sequence[str], among: Sequence[int]) -> tuple[int, int] | None:
    """Two columns like `node_1` and `node_2`, or `geneA` and `geneB`."""
    columns = {tuple(words(headings[column])): column for column in reversed(among)}
    for column in among:
        name = words(headings[column])
        for first, second in (("1", "2"), ("a", "b"), ("0", "1")):
            other = tuple(second if word == first else word for word in name)
            if len(name) > 1 and first in name and other in columns:
                return column, columns[other]
    return None
