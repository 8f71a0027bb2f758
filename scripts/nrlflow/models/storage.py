"""A model as one npz file, without pickle.

Format 1 has the entry `model`, which is JSON with `format`, `method`, `params`, `seed` and `read_options`.
The other entries are named `data/…` for the data set, `vectors/…` and `exported/…` for embeddings, and
`<task>/…` for what was learned for each task so far.
"""

import json
import os
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np

from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.files import load_arrays, save_arrays
from nrlflow.graph.dataset import Dataset
from nrlflow.models.model import Model
from nrlflow.models.predictor import LINK_TASKS
from nrlflow.models.registry import GIVEN_VECTORS, PLUGIN, find_model
from nrlflow.train.registry import OWN

FORMAT = 1
UNTUNED = {"untuned": np.array(True)}  # stands for an empty state, which would leave no entry


def save(model: Model, path: str | os.PathLike[str]) -> None:
    name, params, learned = model.kind.name, model.params.model_dump(mode="json"), dict(model.learned)
    if name == PLUGIN:
        raise InputError("A model of your own class cannot be saved without its code. Save its answers.")
    if _runs_own_code(name, params):
        if not name.startswith(OWN):
            raise InputError("A model with parts of your own cannot be saved without their code.")
        # Opening a file must never run code that it names, so all that needs the code is learned now.
        learned = {task: model.tune(task) for task in LINK_TASKS - learned.keys()} | learned
        name, params, model.trained = GIVEN_VECTORS, {}, model.vectors
    about = {"format": FORMAT, "method": name, "params": params, "seed": model.seed}
    about["read_options"] = model.read_options
    groups = {task: state or UNTUNED for task, state in learned.items()}
    groups["data"] = {key: array for part in model.data.parts().values() for key, array in part.items()}
    for group, embedding in (("vectors", model.trained), ("exported", model.exported)):
        groups[group] = {"vectors": embedding.vectors, **embedding.state} if embedding else {}
    arrays = {f"{group}/{key}": array for group, entries in groups.items() for key, array in entries.items()}
    save_arrays(os.fspath(path), {"model": np.array(json.dumps(about)), **arrays})


def load(path: str | os.PathLike[str]) -> Model:
    arrays: dict[str, np.ndarray] = {}
    with suppress(BadZipFile, EOFError, TypeError, ValueError):
        arrays = load_arrays(os.fspath(path))
    if "model" not in arrays:
        hint = " It holds vectors, which Embedding.load reads." if "vectors" in arrays else ""
        raise InputError(f"{path} is not a whole saved model.{hint}")
    about = json.loads(str(arrays.pop("model")))
    if about["format"] > FORMAT:
        raise InputError(f"{path} has format {about['format']}, from a later nrlflow. Upgrade to open it.")
    if _runs_own_code(about["method"], about["params"]):
        raise InputError(f"{path} names code to run, which no saved model does.")
    groups: dict[str, dict[str, np.ndarray]] = {}
    for name, array in arrays.items():
        group, _, key = name.partition("/")
        groups.setdefault(group, {})[key] = array
    data, kind = Dataset.from_parts(groups.pop("data")), find_model(about["method"])
    vectors, exported = (
        Embedding(data.graph.ids, state.pop("vectors"), state) if (state := groups.pop(group, None)) else None
        for group in ("vectors", "exported")
    )
    model = kind.build(data, kind.params.parse(about["params"], str(path)), about["seed"], vectors)
    model.exported, model.read_options = exported, about["read_options"]
    model.learned = {task: {} if state.keys() == UNTUNED.keys() else state for task, state in groups.items()}
    return model


def _runs_own_code(name: str, params: dict[str, object]) -> bool:
    parts = params.get("parts")
    return any(each.startswith(OWN) for each in [name, *(parts if isinstance(parts, dict) else ())])
