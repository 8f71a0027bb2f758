"""Imports go one way through the library's layers."""

import ast

from nrlflow.fingerprint import PACKAGE

LAYERS = [
    "errors files fingerprint home jit limits machine progress published settings threads",
    "graph embedding recipe metrics",
    "split walks proximity graphlets text",
    "train enhancement",
    "models",
    "evaluate",
    "answers analyses study result_files",
    "report",
    "pipeline",
    "__init__ api cache cli transformer",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}
MODULES = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}


def imported(path):
    """Also what is imported inside functions, or only for type checking."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_module_has_a_layer():
    assert set(MODULES.values()) - HEIGHT.keys() == set()


def test_no_module_imports_from_a_higher_layer():
    top = len(LAYERS) - 1  # where the names are that `nrlflow` itself offers
    upward = {
        f"{path.relative_to(PACKAGE)} imports {'.'.join(name[:2])}"
        for path, own in MODULES.items()
        for name in imported(path)
        if name[0] == "nrlflow" and HEIGHT.get("".join(name[1:2]), top) > HEIGHT.get(own, top)
    }
    assert sorted(upward) == []


def test_only_the_command_imports_snakemake():
    assert {own for path, own in MODULES.items() for name in imported(path) if name[0] == "snakemake"} <= {
        "cli"
    }
