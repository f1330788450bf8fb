"""The settings that name a local file, which may be relative to the recipe's folder or to the current one."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

SAMPLE_INPUT = "sample:"
YAML_SUFFIXES = (".yaml", ".yml")


def shipped(kind: str) -> dict[str, Path]:
    """The YAML files of a folder of conf/, by name."""
    return {path.stem: path for path in sorted(Path(str(files("newsmill.conf") / kind)).glob("*.yaml"))}


def absolute(path: str, folder: Path = Path()) -> str:
    return str(folder.resolve() / Path(path).expanduser())


def map_paths(values: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """A copy of a recipe's values, or of a part of them, with `change` applied to each path."""
    changed = dict(values)
    if isinstance(sites := values.get("sites"), list):
        changed["sites"] = [change(site) if str(site).endswith(YAML_SUFFIXES) else site for site in sites]
    if isinstance(inputs := values.get("inputs"), list):
        changed["inputs"] = [
            name if name == SAMPLE_INPUT or "://" in name else change(name) for name in map(str, inputs)
        ]
    if isinstance(labels := values.get("labels"), dict):
        changed["labels"] = labels = dict(labels)
        if isinstance(name := labels.get("category_map"), str) and name not in shipped("categories"):
            labels["category_map"] = change(name)
        if isinstance(name := labels.get("genders_file"), str) and "://" not in name:
            labels["genders_file"] = change(name)
        if isinstance(names := labels.get("files"), list):
            labels["files"] = [name if "://" in name else change(name) for name in map(str, names)]
    if isinstance(filters := values.get("filters"), dict) and isinstance(own := filters.get("reject"), dict):
        in_files = {
            reason: entry | {"file": change(entry["file"])} for reason, entry in filters_in_files(values).items()
        }
        changed["filters"] = filters | {"reject": own | in_files}
    return changed


def filters_in_files(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The entries of `filters.reject` that name a Python file. The values need not be valid."""
    filters = values.get("filters")
    own = filters.get("reject") if isinstance(filters, dict) else None
    entries = own.items() if isinstance(own, dict) else ()
    return {
        reason: entry for reason, entry in entries if isinstance(entry, dict) and isinstance(entry.get("file"), str)
    }
