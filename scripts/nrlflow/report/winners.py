"""The models behind a study's answers: what was scored, now on the whole graph and with all labels."""

from pathlib import Path

from nrlflow.embedding import Embedding
from nrlflow.files import load_arrays
from nrlflow.graph.dataset import Dataset
from nrlflow.models.model import Model
from nrlflow.models.registry import find_model
from nrlflow.report.manifest import ScoreResult
from nrlflow.report.results import Results
from nrlflow.result_files import EMBEDDING, TUNED, chosen_settings
from nrlflow.threads import thread_count


def scored_row(results: Results, dataset: str, label: str, task_name: str) -> ScoreResult:
    rows = (row for row in results.manifest.scores if row.job)
    return next(row for row in rows if (row.dataset, row.method, row.name) == (dataset, label, task_name))


def whole_model(results: Results, data: Dataset, row: ScoreResult) -> Model:
    """As `nrlflow.fit` gives it, but from the vectors and the tuning that the study has already."""
    kind = find_model(results.methods[row.method].name)
    params = kind.params.model_validate(chosen_settings(row.candidates, next(iter(row.choices), None)))
    trained = [
        each.candidates
        for each in results.manifest.embeddings
        if each.dataset == row.dataset and each.method == row.method
    ]
    model = kind.build(data, params, results.study.seed, _vectors(trained))
    model.threads = thread_count()
    if row.job and row.task == "recommendation" and row.task in model.tunes:
        if data.held_out_edges is not None:
            model.learned[row.task] = model.tune(row.task, scorer=row.protocol["scorer"])
        else:
            model.learned[row.task] = load_arrays(Path(row.job.path, TUNED))
    return model


def _vectors(folders: list[str]) -> Embedding | None:
    return Embedding.load(Path(folders[0], EMBEDDING)) if folders else None
