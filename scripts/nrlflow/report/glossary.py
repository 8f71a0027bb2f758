"""Tasks, measures and controls in plain words."""

QUESTIONS = {
    "classification": "Predicting labels",
    "regression": "Predicting values",
    "prioritisation": "Finding more positives",
    "link_prediction": "Telling links from non-links",
    "recommendation": "Suggesting new links",
}
ANSWERS = {
    "labels": "Predicted labels",
    "values": "Predicted values",
    "priorities": "Candidates, likeliest first",
    "new_links": "Suggested links",
    "neighbours": "Most similar nodes",
}
CONTROLS = {
    "random": "uses random numbers, and so shows what a guess scores",
    "majority": "gives every node the commonest label, or the mean value",
    "degree": "knows only how many links each node has",
    "wvrn": "lets a node's neighbours vote",
    "label_spreading": "lets the known labels spread along the edges, fading with distance",
    "personalised_pagerank": "ranks nodes by how often walks from the known positives reach them",
    "common_neighbours": "counts the neighbours that two nodes share",
    "jaccard": "takes the share of two nodes' neighbours that they have in common",
    "adamic_adar": "counts shared neighbours, and gives less weight to those with many links",
    "salton": "counts shared neighbours, relative to the two nodes' numbers of links",
    "preferential_attachment": "expects links between nodes that have many already",
    "tfidf": "compares the words of two nodes' texts",
    "ease": "suggests what is often linked together with a node's own links",
}
MEASURES = {
    "micro_f1": "the share of labels that are right, with missed and wrong labels both counting against it",
    "macro_f1": "how well a label is predicted, averaged so that rare labels count as much as common ones",
    "accuracy": "the share of nodes that get the right label",
    "auc": "how often a true case is ranked above a false one; a coin scores 0.5",
    "average_precision": "the share of true cases down to each true one in the ranking, on average",
    "r2": "the share of the values' variance that is explained; always guessing the mean scores 0",
    "mae": "how far a prediction is from the true value on average; lower is better",
    "mrr": "the mean of 1 / rank of a true case among false ones; always first scores 1",
    "hits": "the share of true cases that rank among the first {k} against false ones",
    "ndcg": "how near the top of a list of {k} a node's hidden links come; a perfect list scores 1",
    "recall": "the share of a node's hidden links that are in its list of {k}",
    "precision": "the share of a node's list of {k} that are hidden links",
}
# By the kind of split or of negatives, or else by the task.
TESTS = {
    "cross_validation": "Each part of the known labels was hidden in turn and predicted from the rest.",
    "top_k": "The classifier was told how many labels each node has, which flatters it.",
    "given": "It was tested on the split that came with the data.",
    "degree_matched": "Hidden links were set against unlinked pairs of equally well-connected nodes.",
    "uniform": "Hidden links were set against random unlinked pairs, which favours knowing the hubs.",
    "shared_source": "Each hidden link was set against another pair with the same source.",
    "classification": "Some known labels were hidden and predicted from the rest.",
    "regression": "Some known values were hidden and predicted from the rest.",
    "prioritisation": "Some known positives were hidden and looked for among all other nodes.",
    "link_prediction": "Some links were hidden and set against unlinked pairs.",
    "recommendation": "Some links were hidden and looked for in each node's list.",
}


def measure_meaning(metric: str) -> str:
    name, _, k = metric.partition("_at_")
    return MEASURES.get(name, "").format(k=k)


def how_tested(task: str, kind: str) -> str:
    return TESTS[kind if kind in TESTS and task != "prioritisation" else task]
