import re
import tomllib

import pytest

from nrlflow.errors import InputError
from nrlflow.home import read_yaml
from nrlflow.pipeline.job import with_upstream
from nrlflow.pipeline.workflow import PAPERS, Workflow
from nrlflow.train.registry import method_names
from workflow_runner import ROOT


def plan(config=None, **study):
    return Workflow({"studies": {"s": {"datasets": ["karate"], **study}}, **(config or {})}).plan("s")


def keys(planned):
    return {job.key for job in with_upstream(planned.targets())}


@pytest.mark.parametrize("paper", PAPERS)
def test_each_paper_plans_without_its_opt_in_data(paper):
    planned = Workflow({}).plan(paper)
    downloads = [job.spec for job in with_upstream(planned.targets()) if job.rule == "download"]
    assert downloads and all(spec["checksum"].startswith("sha256:") for spec in downloads)
    assert planned.study.is_paper and planned.study.claims


def test_opting_in_runs_the_held_back_cells():
    def waiting(config):
        return {row.dataset for row in Workflow(config).plan("deepwalk").scores if not row.job}

    assert waiting({}) == {"flickr", "youtube"}
    assert waiting({"opt_in": ["flickr"]}) == {"youtube"}


def test_the_demo_has_every_method_and_needs_no_download():
    demo = Workflow({}).plan("demo")
    assert {compared.name for compared in demo.compared} >= set(method_names())
    assert "download" not in {job.rule for job in with_upstream(demo.targets())}


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"metods": []}, "s: unknown key 'metods'; did you mean 'methods'?"),
        ({"methods": ["DeepWalk"]}, "unknown method 'DeepWalk'; did you mean 'deepwalk'?"),
        ({"methods": {"deepwalk": {"dims": 8}}}, "methods.deepwalk: unknown key 'dims'; did you mean 'dim'?"),
        ({"methods": {"deepwalk": {"dim": 0}}}, "methods.deepwalk.dim: Input should be greater"),
        ({"tasks": ["clasification"]}, "did you mean 'classification'?"),
        (
            {"tasks": [{"task": "classification", "repeat": 2}]},
            "unknown key 'repeat'; did you mean 'repeats'?",
        ),
        ({"datasets": ["kararte"]}, "unknown data set 'kararte'; did you mean 'karate'?"),
        ({"datasets": ["../x"]}, "String should match pattern"),
        ({"experiments": [{"name": "clasification", "text": "."}]}, "unknown task 'clasification'"),
        ({"experiments": [{"name": "a", "text": "."}] * 2}, "two are named 'a'"),
        ({"methods": ["cane"]}, "needs node text"),
        ({"datasets": ["les_miserables"], "tasks": ["classification"]}, "has no labels"),
    ],
)
def test_mistakes_get_one_line(study, message):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        plan(**study)
    assert "\n" not in str(error.value)


def test_parameters_and_not_labels_name_a_job():
    assert keys(plan(methods=["deepwalk"])) == keys(
        plan(methods={"Mine": {"method": "deepwalk", "dim": 128}})
    )
    assert keys(plan(methods=["deepwalk"])) < keys(plan(methods=["deepwalk", "prone"]))


@pytest.mark.parametrize("method", ["node2vec+neu", "sns"])
def test_link_tasks_train_and_search_on_the_training_graph_alone(method):
    methods = {method: {"search": {"dim": [4, 8]}}}
    [scores] = (
        row.job for row in plan(methods=methods, tasks=["link_prediction"]).scores if row.method == method
    )
    for number in range(3):
        split = scores.inputs.splits[number]
        for job in with_upstream([scores.inputs.embeddings[number]]):
            if job.key != split.key and job.rule != "graph":
                assert split.key in {
                    each.key for each in with_upstream([job.inputs.data.get("graph") or job.inputs.splits[0]])
                }
                assert "labels" not in job.inputs.data


def test_ready_made_vectors_never_meet_a_link_task(tmp_path):
    (tmp_path / "v.txt").write_text("0 1.0\n")
    methods = {"mine": {"vectors": str(tmp_path / "v.txt")}}
    assert {row.task.entry.task for row in plan(methods=methods).scores if row.method == "mine"} == {
        "classification"
    }
    with pytest.raises(InputError, match="have seen the edges"):
        plan(methods=methods, tasks=["link_prediction"])


def test_the_conda_environment_agrees_with_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = {name for name in project["dependencies"] if not name.startswith("snakemake")}
    listed = {name.replace("-base", "") for name in read_yaml(ROOT / "envs/nrlflow.yaml")["dependencies"]}
    assert listed == wanted | {"python" + project["requires-python"]}
