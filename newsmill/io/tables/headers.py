"""The names of a table's columns, as people write them."""

from collections.abc import Callable

IsKnownColumn = Callable[[str], bool]
HEADER_SEARCH_LINES = 20


def column_key(name: str) -> str:
    return name.strip().lower()


def require_distinct(header: list[str], is_known_column: IsKnownColumn, place: str) -> None:
    known = [column_key(name) for name in header if is_known_column(name)]
    if len(known) > len(set(known)):
        raise ValueError(f"the header {place} names a column twice")
