"""Paths as a Python program gives them: one or several, as text or as `Path`."""

import os
from collections.abc import Sequence

Location = str | os.PathLike[str]
Locations = Location | Sequence[Location]


def as_paths(locations: Locations) -> list[str]:
    return [os.fspath(path) for path in ([locations] if isinstance(locations, str | os.PathLike) else locations)]


def as_path(location: Location | None) -> str | None:
    return None if location is None else os.fspath(location)


def are_paths(value: object) -> bool:
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, str | os.PathLike) for item in items)
