"""Read a user's own files."""

import json

from nrlflow.graph.audit import audit
from nrlflow.graph.read import read_dataset
from nrlflow.pipeline.steps.step import Step
from nrlflow.result_files import AUDIT, DATA


def run(order: Step) -> None:
    spec = order.spec
    data = read_dataset(**spec["files"], **spec["options"]).simplified(**spec["view"])
    data.save(order.output / DATA)
    (order.output / AUDIT).write_text(json.dumps({"arcs": data.size.arcs, **audit(data)}))
