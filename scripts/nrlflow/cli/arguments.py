"""The arguments of `nrlflow run`. Each key of the configuration that concerns the user's graph is a flag."""

import argparse
import os
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml

from nrlflow.errors import InputError, nearest
from nrlflow.graph.readers.options import ReadOptions
from nrlflow.home import read_yaml
from nrlflow.pipeline.sources import FILES
from nrlflow.pipeline.workflow import CHOICES, Config

FLAGGED = [*FILES[1:], *CHOICES, "allow_large", *ReadOptions.model_fields]
LISTS = {"methods": "NAME", "tasks": "NAME", "columns": "ROLE=COLUMN", "missing_labels": "TEXT"}
EXAMPLES = """\
examples:
  nrlflow run edges.csv --labels labels.csv --features features.csv
  nrlflow run ratings.csv --bipartite --names movies.csv --tasks recommendation
  nrlflow run calls.csv --directed --columns source=caller target=callee weight=minutes
  nrlflow run edges.csv --methods node2vec prone --set methods.node2vec.q=0.5"""


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def parse(arguments: list[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
    """The options of the command itself, and the workflow's configuration."""
    parser, flags = _parser()
    args, unknown = parser.parse_known_args(list(_unambiguous(arguments, flags)))
    for word in unknown[:1]:
        if word.startswith("-"):
            hint = nearest(word.partition("=")[0], flags, "nrlflow run --help lists the options.")
        else:
            hint = (
                f"write --set {word}" if "=" in word else "run takes one edge file. Labels follow --labels."
            )
        raise InputError(f"unknown argument {word!r}; {hint}")
    config = _read_config(args.configfile) if args.configfile else {}
    for key in ["edges", *FLAGGED]:
        if (value := getattr(args, key)) is not None:
            config[key] = _from_list(key, value) if key in LISTS else value
    for setting in args.set:
        _set(config, setting)
    if not config.get("edges"):
        raise InputError("run needs a file of edges, as in nrlflow run edges.csv. See nrlflow run --help.")
    return args, config


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        raise InputError(f"{message}. See nrlflow run --help.")


def _parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.Action]]:
    parser = _Parser(
        prog="nrlflow run",
        usage="nrlflow run EDGES [options]",
        description="Compare methods on your graph, and answer with the best of them.",
        epilog=EXAMPLES,
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=34),
    )
    files, work = parser.add_argument_group("your files"), parser.add_argument_group("what to run")
    how = parser.add_argument_group("how to run")
    reading = parser.add_argument_group("how to read the files (by default, as they show)")
    files.add_argument("edges", nargs="?", metavar="EDGES", help=Config.model_fields["edges"].description)
    actions = []
    for key in FLAGGED:
        group = files if key in FILES else reading if key in ReadOptions.model_fields else work
        text = Config.model_fields[key].description or ""
        actions.append(group.add_argument(flag(key), help=text.replace("%", "%%"), **_shape(key)))
    actions += [
        work.add_argument(
            "--set",
            "--config",
            nargs="+",
            action="extend",
            default=[],
            metavar="KEY=VALUE",
            help="any key of the configuration, such as bipartite=true or methods.line.dim=64",
        ),
        work.add_argument("--configfile", type=Path, metavar="FILE", help="such keys in a YAML file"),
        how.add_argument("--out", type=Path, metavar="DIR", help="by default results/<the file's stem>"),
        how.add_argument("--cores", "-c", type=_cores, metavar="N", help="by default all"),
        how.add_argument(
            "--dry-run", "-n", action="store_true", help="only say what would run, and how long"
        ),
        how.add_argument("--verbose", action="store_true", help="show Snakemake's output, and no bar"),
    ]
    return parser, {name: action for action in actions for name in action.option_strings}


def _cores(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"give a number from 1, or all, not {text!r}")
    return None if text == "all" else int(text)


def _shape(key: str) -> dict[str, Any]:
    """How argparse takes a key's value, which stays text for the configuration to check."""
    if key in LISTS:
        return {"nargs": "*", "action": "extend", "metavar": LISTS[key]}
    field = Config.model_fields[key]
    kinds = list(_alternatives(field.annotation))
    if bool in kinds:
        return {
            "action": "store_true" if field.default is False else argparse.BooleanOptionalAction,
            "default": None,
        }
    words = [kind for kind in kinds if isinstance(kind, str)]
    plain = "FILE" if key in FILES else "TEXT" if str in kinds else "N"
    return {"metavar": f"{{{','.join(words)}}}" if words else plain}


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The types and literal values that an annotation allows."""
    origin = get_origin(annotation)
    if origin in (Union, types.UnionType, Literal, Annotated):
        for each in get_args(annotation)[: 1 if origin is Annotated else None]:
            yield from _alternatives(each)
    else:
        yield annotation


def _unambiguous(arguments: list[str], flags: dict[str, argparse.Action]) -> Iterator[str]:
    """Keep a path with a leading dash a path, and take `--bipartite true` as well as `--bipartite`."""
    words = list(arguments)
    while words:
        word = words.pop(0)
        name, equals, value = word.partition("=")
        if word == "--":
            yield from (word, *words)
            return
        if name not in flags:
            yield os.path.join(".", word) if word.startswith("-") and os.path.isfile(word) else word
        elif flags[name].nargs is None and not equals and words and words[0] not in flags:
            yield f"{name}={words.pop(0)}"
        elif flags[name].dest in FLAGGED and flags[name].nargs == 0 and not name.startswith("--no-"):
            if not equals and words and words[0].lower() in ("true", "false"):
                value = words.pop(0)
            yield f"--set={flags[name].dest}={value}" if value else word
        else:
            yield word


def _from_list(key: str, words: list[str]) -> Any:
    if key == "missing_labels":
        return words
    if len(words) == 1 and words[0].startswith(("[", "{")):
        return _value(key, words[0])
    if key == "columns" and all("=" in word for word in words):
        return {role: _value(key, column) for role, column in (word.split("=", 1) for word in words)}
    return words if key == "columns" else [name for word in words for name in word.split(",") if name]


def _set(config: dict[str, Any], setting: str) -> None:
    """A key with dots reaches into a method or the columns. Naming a method there also has it run."""
    key, equals, text = setting.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, not {setting!r}. Put the edge file before it.")
    *outer, last = path = key.split(".")
    for name in outer:
        inner = config.get(name) or {}
        if name == "methods" and not isinstance(inner, dict):
            inner = {method: {} for method in (inner if isinstance(inner, list) else [inner])}
        if not isinstance(inner, dict):
            raise InputError(f"--set {key}: {name} already has the value {inner!r}. Give it in one way.")
        config[name] = config = inner
    config[last] = _value(path[0], text)


def _value(key: str, text: str) -> Any:
    """Paths and headings stay text, whatever YAML would make of them."""
    if key in FILES or not (key in ("methods", "tasks") or text.startswith(("[", "{"))):
        return text
    try:
        return yaml.load(text, yaml.SafeLoader if key in ("methods", "tasks") else yaml.BaseLoader)
    except yaml.YAMLError:
        raise InputError(
            f"{key}: {text!r} is not YAML. Write a list as [a, b] and settings as {{a: 1}}."
        ) from None


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = read_yaml(path) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must have lines of the form key: value.")
    if "studies" in config:
        raise InputError(f"{path} has studies of its own. Run those with nrlflow --configfile {path}.")
    return config
