"""Hashes of code and settings, which name cached results so that none goes stale."""

import ast
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_hash(module: str) -> str:
    """Hash a module and all of the library that it imports. Comments and docstrings do not count."""
    return digest({name: _parse(name)[0] for name in imported_modules(module)})


def imported_modules(module: str) -> set[str]:
    """The modules that `code_hash` covers: this one, its packages, and so on for all that they import."""
    found: set[str] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += _parse(name)[1]
    return found


def loaded_code_hash(module: str) -> str | None:
    """The hash of the code that this process runs, or None if a file of it was saved after start-up.

    Python may have imported such a file before or after the change, so no hash is known to fit.
    """
    try:
        result = code_hash(module)
        unchanged = all(_stamp(path) == _STAMPS.get(path) for path in map(_source, imported_modules(module)))
    except (OSError, SyntaxError):
        return None
    return result if unchanged else None


def _source(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if (path / "__init__.py").is_file() else path.with_suffix(".py")


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    """The hash of one file, and the library's modules that importing or running it may load."""
    tree = ast.parse(_source(module).read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    # The top package loads the whole public interface on demand, which no job or kernel asks it to do.
    imports = _imports(tree.body if module == "nrlflow" else ast.walk(tree))
    names = [module.rpartition(".")[0], *imports]
    ours = [name for name in names if name.partition(".")[0] == "nrlflow" and _source(name).is_file()]
    return digest(ast.dump(tree)), ours


def _imports(nodes: Iterable[ast.AST]) -> list[str]:
    names: list[str] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


_STAMPS = {path: _stamp(path) for path in PACKAGE.rglob("*.py") if path.is_file()}
