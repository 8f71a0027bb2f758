"""Scoring vectors, a control's name or a model as the workflow does."""

from dataclasses import replace

from nrlflow.evaluate import classification
from nrlflow.evaluate.tasks import without_labels
from nrlflow.models.model import Model
from nrlflow.models.registry import CONTROLS, find_model, model_of


def controls(task):
    return [name for name in CONTROLS if task in find_model(name).model_class.tasks]


def model(data, subject, seed=0, score_pairs=None):
    built = subject if isinstance(subject, Model) else model_of(without_labels(data), subject, seed)
    if score_pairs:
        built.kind = replace(built.kind, method=replace(find_model("cane").method, score_pairs=score_pairs))
        built.kind = replace(built.kind, exports=built.kind.method)
    return built


def on_labels(function):
    return lambda data, subject, protocol, seed: function(model(data, subject, seed), data, protocol, seed)


def on_links(function):
    def call(split, subject, protocol, seed, score_pairs=None):
        return function(model(split.train, subject, seed, score_pairs), split, protocol, seed)

    return call


def first_split(data, subject, protocol):
    """The test nodes of the first split, and the labels that they are given."""
    split = classification.scored_splits(data, protocol, 0)[0]
    learner = model(data, subject).learner(protocol)
    return split.test, classification.predict(data.labels, learner, protocol.rule, split)[2]
