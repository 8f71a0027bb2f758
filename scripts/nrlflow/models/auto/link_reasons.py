"""Why the link model likes a pair: the evidence without which its score would fall most."""

from collections.abc import Callable

import numpy as np

from nrlflow.models.auto.link_features import LinkFeatures
from nrlflow.models.auto.network import Columns
from nrlflow.models.learners import Reason
from nrlflow.models.paths import largest_terms

MAX_NODES = 3
MIN_FALL = 0.1  # in log odds
SHARED, OWN, SIMILAR = "shared neighbours", "like its own links", "linked to nodes like it"
CONTENT, REGION, DEGREE = "similar content", "in the same part of the graph", "number of links"
# Kinds of evidence, with the words that the names of their features hold.
EVIDENCE = {SHARED: ("shared", "through"), OWN: ("similar",), CONTENT: ("words", "content")}


def explain(
    features: LinkFeatures, score: Callable[[Columns], np.ndarray], pairs: np.ndarray
) -> list[Reason]:
    """A reason for each pair (u, v), with the nodes that add most to that evidence."""
    columns = features(pairs)
    scores = score(columns)

    def fall(words: tuple[str, ...]) -> np.ndarray:
        """How far the scores fall if these paths and likenesses were zero."""
        names = [
            name for name in columns if set(words) & set(name.split()) and name[:-2] not in features.of_nodes
        ]
        lowered: np.ndarray = scores - score(columns | {name: np.minimum(columns[name], 0) for name in names})
        return lowered

    falls = np.stack([fall(words) for words in EVIDENCE.values()])
    kinds = np.array(list(EVIDENCE), object)[falls.argmax(axis=0)]
    weak = falls.max(axis=0) < MIN_FALL
    kinds[weak] = np.where(fall(("spectrum",)) < MIN_FALL, DEGREE, REGION)[weak]

    allocation = features.paths.get("shared allocation")
    terms = {OWN: (features.recent, features.similar), SIMILAR: (features.similar, features.links)}
    terms |= {SHARED: (allocation.left, allocation.right)} if allocation else {}
    carriers = np.full((len(pairs), MAX_NODES), -1)
    for kind, factors in terms.items():
        carriers[kinds == kind] = largest_terms(*factors, pairs[kinds == kind], MAX_NODES)
        if kind == OWN:  # the same paths of three steps, seen from their other end
            kinds[(kinds == OWN) & (carriers[:, 0] < 0)] = SIMILAR
    counts = (carriers >= 0).sum(axis=1).tolist()
    return [
        Reason(kind, nodes[:count])
        for kind, nodes, count in zip(kinds, carriers.tolist(), counts, strict=True)
    ]
