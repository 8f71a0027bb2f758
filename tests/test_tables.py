import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from nrlflow.errors import InputError
from nrlflow.report.cells import Cell, ScoreTable, score_cells
from nrlflow.report.markup import latex, markdown
from nrlflow.report.paper_table import paper_tables
from nrlflow.report.tables import score_tables
from nrlflow.study import Study
from workflow_runner import needs

ODD_NAMES = [
    r"a_b&c|\input{x}<i>",
    "[1] 50% of $5 #2 ~^",
    '*"q" `r` a--b',
    "}{ \\",
    "Misérables Ångström Dvořák İ ß ø ł e\u0301",
    "α=0.5 ω ο Ω R² ±×†–—’",  # noqa: RUF001
    "蛋白质 Москва 🙂 ą þ « ế",
    "tab\tline\nbreak\x00\x7f\u200b\u202e",
]
PUBLISHED = {
    "dataset": "a",
    "task": "classification",
    "metric": "accuracy",
    "method": "Net",
    "source": "a README",
}


def scores(values, **shared):
    """`values` has each method's scores, by seed and split."""
    rows = [
        (method, seed, split, value)
        for method, runs in values.items()
        for (seed, split), value in np.ndenumerate(np.atleast_2d(runs))
    ]
    about = {"dataset": "a", "name": "classification", "task": "classification", "metric": "accuracy"}
    about |= {"negatives": "", "train_ratio": 0.5}
    return pd.DataFrame(rows, columns=["method", "seed", "split", "value"]).assign(**about | shared)


def results(*frames, failed=(), **study):
    study = Study.parse({"datasets": ["a", "b"], **study}, "study")
    return SimpleNamespace(splits=pd.concat(frames, ignore_index=True), study=study, failed_scores=failed)


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_winners_and_ties_are_marked_apart():
    best = [0.5, 0.7, 0.9]
    values = {"best": best, "same": best, "steady": [0.49, 0.689, 0.891], "noisy": [0.8, 0.3, 0.7]}
    marks = {method: cell.mark for method, cell in score_cells(scores(values)).items()}
    assert marks == {"best": "winner", "same": "winner", "steady": "", "noisy": "tie"}
    assert score_cells(scores(values, metric="mae"))["noisy"].mark == "winner"


@pytest.mark.parametrize("seed", range(10))
def test_means_with_different_marks_never_look_alike(seed):
    rng = np.random.default_rng(seed)
    values = 0.9 + rng.normal(0, 0.01, 5) + rng.normal(0, 3e-4, (4, 1)) + rng.normal(0, 1e-4, (4, 5))
    cells = score_cells(scores(dict(zip("abcd", values, strict=True)))).values()
    shown = {(cell.text.split()[0], cell.mark) for cell in cells}
    assert len(shown) == len(dict(shown))


def test_digits_are_added_only_where_they_are_needed():
    assert score_cells(scores({"x": 0.9, "y": 0.8}))["y"].text == "0.800"
    assert score_cells(scores({"x": 0.90004, "y": 0.90001}))["y"].text == "0.90001"
    assert score_cells(scores({"x": 0.000123456}, metric="mae"))["x"].text == "0.000123"


def test_the_deviation_is_over_seeds_if_there_are_several():
    [table] = paper_tables(results(scores({"x": [[0.1, 0.5], [0.3, 0.7]]}), seeds=2))
    assert texts(table) == [["x", f"0.400 ± {np.std([0.3, 0.5], ddof=1):.3f}"]] and "2 seeds" in table.note
    [table] = paper_tables(results(scores({"x": [0.1, 0.5]})))
    assert (
        texts(table) == [["x", f"0.300 ± {np.std([0.1, 0.5], ddof=1):.3f}"]] and "over splits" in table.note
    )


def test_cross_validation_is_the_last_share_and_decides_the_papers_column():
    folded = scores({"x": 0.8}, negatives="cross_validation", train_ratio=0.9)
    study = results(folded, scores({"x": 0.7}, train_ratio=0.9), scores({"x": 0.6}))
    [table], [paper] = score_tables(study), paper_tables(study)
    assert table.header == ["method", "50%", "90%", "cross-validated"]
    assert texts(table) == [["x", "0.600", "0.700", "0.800"]] and texts(paper) == [["x", "0.800"]]


def test_published_scores_stand_beside_ours_with_their_sources():
    published = [
        PUBLISHED | {"value": 0.9678, "note": "Ours differ."},
        PUBLISHED | {"dataset": "b", "metric": "auc", "value": 0.85, "second_hand": True},
    ]
    failed = [SimpleNamespace(dataset="b", name="classification", method="z")]
    frames = scores({"x": 0.6, "y": 0.7}), scores({"x": 0.9}, dataset="b", metric="auc")
    [table] = paper_tables(results(*frames, failed=failed, best_published=published))
    assert table.header == ["method", "a, Accuracy", "b, AUC"]
    assert texts(table) == [
        ["x", "0.6000", "0.900"],
        ["y", "0.7000", "–"],
        ["z", "–", "failed"],
        ["best published", "0.9678", "0.85†"],
    ]
    assert {"Best published on b: Net, in a README†.", "Ours differ."} < set(table.footnotes)


def test_a_published_score_needs_its_data_set_in_the_study():
    with pytest.raises(InputError, match="best_published: unknown data set 'c'"):
        results(scores({"x": 0.6}), best_published=[PUBLISHED | {"dataset": "c", "value": 1}])


def test_names_stay_text_in_latex_and_markdown():
    table = ScoreTable(
        "t", "t", ["method", "x", "y"], [[Cell(ODD_NAMES[0]), Cell("1", "winner"), Cell("2", "tie")]]
    )
    name = r"a\_b\&c\textbar{}\textbackslash{}input\{x\}\textless{}i\textgreater{}"
    assert name + r" & \textbf{1} & \underline{2} \\" in latex(table)
    assert r"| a\_b\&c\|\\input{x}\<i\> | **1** | <ins>2</ins> |" in markdown(table)


@needs(shutil.which("pdflatex"), "pdflatex")
@pytest.mark.parametrize("preamble", ["", r"\usepackage{graphicx}"])
def test_the_latex_compiles(tmp_path, preamble):
    values = {name: [0.5 + row / 100, 0.6, 0.7 - row / 200] for row, name in enumerate(ODD_NAMES)}
    published = [PUBLISHED | {"value": 0.9, "source": " ".join(ODD_NAMES), "second_hand": True}]
    frames = [scores(values, dataset=name) for name in ["a", *ODD_NAMES]]
    study = results(*frames, scores(values, name="b", metric="r2"), best_published=published)
    tables = "\n".join(map(latex, [*score_tables(study), *paper_tables(study)]))
    document = rf"\documentclass{{article}}{preamble}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0 and (tmp_path / "paper.pdf").exists(), run.stdout
    assert not preamble or r"Overfull \hbox" not in run.stdout
