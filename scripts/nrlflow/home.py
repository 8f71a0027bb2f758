"""Where the workflow's own files are: inside the installed package, or around it in a checkout."""

import os
from pathlib import Path
from typing import Any

import yaml

_package = Path(__file__).resolve().parent
WORKFLOW = _package / "workflow" if (_package / "workflow").is_dir() else _package.parent.parent
STUDIES = WORKFLOW / "studies"


def shipped_studies() -> list[str]:
    return [path.stem for path in sorted(STUDIES.glob("*.yaml")) if path.stem != "datasets"]


def lend_library_to_jobs() -> None:
    """Make the processes that this one starts import the library of this checkout, if it is one."""
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(WORKFLOW / "scripts"), os.environ.get("PYTHONPATH")])
    )


def read_yaml(path: Path) -> Any:
    return yaml.safe_load(path.read_bytes())
