"""`fit` and `Model` as a user meets them."""

import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import nrlflow
from nrlflow import api
from nrlflow.graph.generated import synthetic_citations
from nrlflow.models.registry import find_model
from nrlflow.pipeline import defaults
from nrlflow.pipeline.in_process import run_jobs
from nrlflow.pipeline.manifest import build_manifest
from nrlflow.pipeline.store import Store
from nrlflow.pipeline.workflow import Workflow
from nrlflow.report.results import Results
from nrlflow.report.winners import whole_model
from nrlflow.threads import use_threads
from workflow_runner import ENVIRONMENT, ROOT, snakemake

DATA = synthetic_citations(120)
EDGES = pd.DataFrame(DATA.graph.edges()[0], columns=["source", "target"])
TRUTH = pd.Series(DATA.labels.names[DATA.labels.members.indices], name="label").rename_axis("id")
TEXT = pd.Series(DATA.text, name="text").rename_axis("id")
LABELS = TRUTH[TRUTH.index % 3 > 0]
SMALL = {"dim": 8}
METHODS = dict.fromkeys(["auto", "node2vec", "node2vec+neu", "prone", "spectral", "netmf", "tadw"], SMALL) | {
    "deepwalk": {"dim": 8, "walks": 10},
    "line": {"dim": 8, "samples": 100_000},
}
ALL = METHODS | {name: {} for name in [*defaults.CONTROLS, "tfidf", "ease"]}
PAIRS = [(0, 50), (3, 99), (7, 8)]
ASK = """
def ask(model, pairs):
    tasks = model.kind.tasks(model.params)
    return {
        "classification": "classification" in tasks
        and model.predict().to_csv() + model.probabilities().to_csv(),
        "recommendation": "recommendation" in tasks and model.recommend().to_csv(),
        "pairs": "link_prediction" in tasks and model.score_pairs(pairs).tolist(),
        "neighbours": bool(model.kind.exports) and model.neighbours().to_csv(),
    }
"""
exec(ASK)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    EDGES.to_csv(folder / "edges.csv", index=False)
    LABELS.to_csv(folder / "labels.csv")
    TEXT.to_csv(folder / "text.csv")
    return {name: str(folder / f"{name}.csv") for name in ("edges", "labels", "text")}


@pytest.fixture(scope="module")
def models(files):
    inputs = {"labels": files["labels"], "text": files["text"]}
    return {name: nrlflow.fit(files["edges"], name, **inputs, **params) for name, params in ALL.items()}


@pytest.fixture(scope="module")
def answers(models):
    return {name: ask(model, PAIRS) for name, model in models.items()}  # noqa: F821


def test_each_method_and_control_answers_in_a_study_as_it_does_in_python(files, answers, tmp_path):
    store, once = Store(tmp_path, tmp_path), {"repeats": 1}
    tasks = [
        {"task": "classification", "train_ratios": [0.5], "folds": 0, **once},
        {"task": "recommendation", **once},
    ]
    plan = Workflow({**files, "methods": METHODS, "tasks": tasks}, store).plan("custom")
    run_jobs(plan.targets(), store, 1)
    results, seen = Results(build_manifest(plan, store, {})), set()
    for row in results.manifest.scores:
        with use_threads(1):
            model = whole_model(results, results.data("custom"), row)
        if row.task == "classification":
            given = model.predict().to_csv() + model.probabilities().to_csv()
        else:
            given = model.recommend().to_csv()
        assert given == answers[row.method][row.task], (row.method, row.task)
        seen.add(row.method)
    assert seen == ALL.keys() - {"preferential_attachment"}


def test_the_answer_files_are_those_of_fit(files, models, tmp_path):
    snakemake(
        tmp_path, config={**files, "methods": {"prone": SMALL}, "tasks": ["classification", "recommendation"]}
    )
    advice = pd.read_csv(tmp_path / "results/custom/advice.csv", index_col="task")
    assert list(
        advice.reset_index()[["dataset", "task", "method", "metric", "score", "verdict"]]["task"]
    ) == [
        "classification",
        "recommendation",
    ]
    for task, file, question in [
        ("classification", "labels", "predict"),
        ("recommendation", "new_links", "recommend"),
    ]:
        written = pd.read_csv(
            tmp_path / f"results/custom/answers/custom/{file}.csv", dtype={"node": str, "target": str}
        )
        expected = getattr(models[advice["method"][task]], question)()
        pd.testing.assert_frame_equal(written[expected.columns], expected, check_dtype=False, atol=1e-5)
        assert set(written["at_chance"]) == {advice["verdict"][task] == "at_chance"}


def test_saved_models_answer_alike_in_a_new_process_without_the_files(models, answers, tmp_path):
    for name, model in models.items():
        model.save(tmp_path / f"{name}.npz")
    # This one has learned nothing about links yet.
    nrlflow.fit(EDGES, "prone", labels=LABELS, **SMALL).save(tmp_path / "fresh.npz")
    code = f"{ASK}\nimport json, pathlib, nrlflow\nfiles = pathlib.Path().glob('*.npz')\n"
    code += f"print(json.dumps({{file.stem: ask(nrlflow.Model.load(file), {PAIRS}) for file in files}}))"
    environment = ENVIRONMENT | {"PYTHONPATH": str(ROOT / "scripts")}
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, check=True
    )
    assert json.loads(printed.stdout) == answers | {"fresh": answers["prone"]}


def test_what_is_no_model_is_refused(tmp_path):
    nrlflow.embed(EDGES, "prone", **SMALL).save(tmp_path / "vectors.npz")
    nrlflow.fit(EDGES, "prone", **SMALL).save(tmp_path / "cut.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "cut.npz").read_bytes()[:-500])
    about = {"format": 1, "method": "own", "params": {"command": "touch ran {output}"}}
    np.savez(tmp_path / "code.npz", model=json.dumps(about))
    np.savez(tmp_path / "later.npz", model=json.dumps({"format": 2}))
    for name, message in [
        ("vectors", "Embedding.load"),
        ("cut", "not a whole"),
        ("code", "code"),
        ("later", "Upgrade"),
    ]:
        with pytest.raises(nrlflow.InputError, match=message):
            nrlflow.Model.load(tmp_path / f"{name}.npz")


def test_tables_keep_the_order_asked_for_and_show_names():
    model = nrlflow.fit(
        EDGES, "prone", labels=LABELS, names={node: f"paper {node}" for node in range(120)}, **SMALL
    )
    chances = model.probabilities([9, "3", 6])
    assert chances.index.tolist() == ["9", "3", "6"] and np.allclose(chances.sum(axis=1), 1)
    table = model.predict([9, "3", 6])
    assert table["label"].tolist() == chances.idxmax(axis=1).tolist()
    assert table["name"].tolist() == ["paper 9", "paper 3", "paper 6"]
    links = model.recommend(7, k=3)
    assert list(links) == ["node", "name", "rank", "target", "target_name", "score"]
    assert links["target_name"].tolist() == [f"paper {node}" for node in links["target"]]
    assert model.score_pairs([(7, 50)]) == model.score_pairs(pd.DataFrame({"u": ["50"], "v": [7]}))


@pytest.mark.parametrize(
    ("control", "question", "message"),
    [
        ("wvrn", "recommend", "not recommendation"),
        ("ease", "neighbours", "no vectors"),
        ("degree", "predict", "labels="),
    ],
)
def test_a_question_that_a_model_cannot_answer_names_the_remedy(control, question, message):
    with pytest.raises(nrlflow.InputError, match=message):
        getattr(nrlflow.fit(EDGES, control), question)()


def test_a_scorer_with_weights_carries_over_to_another_training():
    """Ends of opposite kinds attract, which no similarity can express."""
    graph = nx.stochastic_block_model([60] * 4, np.eye(4)[[1, 0, 3, 2]] * 0.3 + 0.002, seed=0)
    edges = np.random.default_rng(0).permutation(graph.edges)
    model = nrlflow.fit(edges[200:].tolist(), "netmf", dim=8, window=1)
    others = np.random.default_rng(1).permutation(list(nx.non_edges(graph)))[:200]
    scores = model.score_pairs([*edges[:200], *others])
    assert "rotation" in model.learned["link_prediction"]
    assert roc_auc_score(np.arange(400) < 200, scores) > 0.85


@pytest.mark.parametrize(
    "name", [name for name in ALL if "classification" in find_model(name).model_class.tasks]
)
def test_update_labels_new_nodes_and_keeps_the_old_answers(name):
    data = synthetic_citations(400)
    edges, truth = data.graph.edges()[0], pd.Series(data.labels.names[data.labels.members.indices])
    text, params = pd.Series(data.text), ALL[name] | ({"samples": 10**6} if name == "line" else {})
    model = nrlflow.fit(
        edges[edges.max(axis=1) < 350].tolist(), name, labels=truth[:200], text=text[:350], **params
    )
    grown = model.update(edges.tolist(), text=text[350:])
    before, after = (each.predict(range(200, 350))["label"] for each in (model, grown))
    accuracy = (before == truth[200:350].to_numpy()).mean()
    assert (grown.predict(range(350, 400))["label"] == truth[350:].to_numpy()).mean() > accuracy - 0.15
    assert name in ("random", "degree") or (before == after).mean() > 0.85


def test_update_recommends_to_new_users_and_wants_the_whole_graph():
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(
        [(user, 20 * (user % 4) + item) for user in range(100) for item in rng.choice(20, 8, replace=False)],
        columns=["user", "item"],
    )
    for name in ("auto", "node2vec", "ease"):
        model = nrlflow.fit(
            ratings[ratings["user"] < 80], name, bipartite=True, **({} if name == "ease" else SMALL)
        )
        model.recommend([0])
        links = model.update(ratings).recommend(range(80, 100), k=5)
        users, items = (links[end].str.partition(":")[2].astype(int) for end in ("node", "target"))
        assert len(links) == 100 and (items // 20 == users % 4).mean() > 0.9, name
        with pytest.raises(nrlflow.InputError, match="whole graph"):
            model.update(ratings[ratings["user"] >= 80])


PLUGIN = """
import numpy as np

class Neighbours:
    def fit(self, graph, nodes, labels):
        self.links = graph.adjacency
        if labels is not None:
            self.votes = self.links[:, nodes] @ labels + 1e-3

    def probabilities(self, nodes):
        return self.votes[nodes] / self.votes[nodes].sum(axis=1, keepdims=True)

    def score_pairs(self, pairs):
        return self.links[pairs[:, 0]].multiply(self.links[pairs[:, 1]]).sum(axis=1)

def vectors(graph):
    return graph.adjacency.toarray()
"""


def test_a_users_class_learns_from_training_labels_and_edges(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    scores = nrlflow.compare(
        EDGES, labels=TRUTH, methods={"mine": {"model": f"{tmp_path}/mine.py:Neighbours"}}
    )
    scores = scores.set_index(["task", "protocol", "metric", "train_ratio", "method"])["mean"].unstack()
    assert scores.loc[("classification", "cross_validation", "accuracy", 0.9), "mine"] > 0.75
    links = scores.loc[["link_prediction", "recommendation"]]
    assert links["mine"].tolist() == links["common_neighbours"].tolist()


def test_a_saved_plugin_needs_its_code_no_more(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    model = nrlflow.fit(EDGES, "own", function=f"{tmp_path}/mine.py:vectors")
    model.save(tmp_path / "model.npz")
    expected = model.recommend()
    (tmp_path / "mine.py").unlink()
    pd.testing.assert_frame_equal(nrlflow.Model.load(tmp_path / "model.npz").recommend(), expected)


def test_a_grid_search_trains_once_for_each_setting(monkeypatch):
    trained, embed = [], api.embed
    monkeypatch.setattr(
        api, "embed", lambda *given, **params: trained.append(params["q"]) or embed(*given, **params)
    )
    pipeline = make_pipeline(nrlflow.NodeVectors(EDGES, "node2vec", dim=8), LogisticRegression())
    search = GridSearchCV(pipeline, {"nodevectors__q": [0.5, 2]}, cv=3).fit(TRUTH.index.to_frame(), TRUTH)
    assert trained == [0.5, 2] and search.best_score_ > 0.7
    expected = embed(EDGES, "node2vec", dim=8, q=search.best_params_["nodevectors__q"])
    assert np.array_equal(search.best_estimator_[0].transform([7, "3"]), [expected[7], expected[3]])


def test_help_names_the_methods_and_dir_the_public_names():
    assert "prone" in nrlflow.embed.__doc__ and "label_spreading" in nrlflow.fit.__doc__
    assert dir(nrlflow) == sorted(nrlflow.__all__) and all(
        getattr(nrlflow, name).__doc__ for name in dir(nrlflow)
    )
