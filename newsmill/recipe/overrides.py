"""`--set key=value`: reading one, and keeping a list of them that means the same later and in another folder."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from newsmill.errors import NewsmillError
from newsmill.recipe.paths import absolute, map_paths


def key_of(override: str) -> str:
    return override.partition("=")[0]


def section_of(override: str) -> str:
    return key_of(override).partition(".")[0]


def parse_override(override: str) -> dict[str, Any]:
    """The part of a recipe that it stands for."""
    *outer_keys, last_key = _keys_of(override)
    part = {last_key: _value_of(override)}
    for key in reversed(outer_keys):
        part = {key: part}
    return part


def as_override(key: str, value: object) -> str:
    """What `--set` would take for this value."""
    return f"{key}={json.dumps(value, ensure_ascii=False, default=_as_json)}"


def without_superseded(overrides: Sequence[str]) -> list[str]:
    """In their order. A mapping is merged into what came before, so it supersedes only an equal one."""
    kept: list[str] = []
    for override in overrides:
        if isinstance(_value_of(override), dict):
            kept = [earlier for earlier in kept if earlier != override]
        else:
            kept = [earlier for earlier in kept if key_of(earlier) != key_of(override)]
        kept.append(override)
    return kept


def named_paths(override: str) -> list[Path]:
    paths: list[Path] = []

    def note(path: str) -> str:
        paths.append(Path(absolute(path)))
        return path

    map_paths(parse_override(override), note)
    return paths


def with_absolute_paths(override: str) -> str:
    return (
        with_value_from(map_paths(parse_override(override), absolute), override) if named_paths(override) else override
    )


def with_value_from(values: dict[str, Any], override: str) -> str:
    """An override of the same key, with the value that it has in these values of a recipe."""
    value: Any = values
    for key in _keys_of(override):
        value = (value or {}).get(key)
    return as_override(key_of(override), value)


def _keys_of(override: str) -> list[str]:
    """From the section inwards. Spark's own keys hold dots, which do not nest."""
    return key_of(override).split(".", maxsplit=1 if section_of(override) == "spark" else -1)


def _as_json(value: object) -> object:
    """For what JSON lacks: sets, mappings of other types, NumPy's values, dates and paths."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _value_of(override: str) -> Any:
    _, equals, text = override.partition("=")
    if not equals:
        raise NewsmillError(f"--set {override}: write key=value, such as filters.min_content_length=300.")
    try:
        return yaml.safe_load(text)
    except (ValueError, yaml.YAMLError) as error:
        raise NewsmillError(f"--set {override}: the value is not valid YAML. Put it in quotes.") from error
