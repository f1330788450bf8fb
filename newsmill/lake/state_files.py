"""Reading `state.json`, and the numbered copies from which a lost or damaged one is restored."""

import json
from collections.abc import Iterator

from fsspec import AbstractFileSystem

from newsmill.errors import NewsmillError
from newsmill.lake.state import FORMAT_VERSION, State

STATE_FILE, COPIES = "state.json", "states"
KEPT_COPIES = 20


class LostStateError(NewsmillError):
    """The lake has tables, and nothing says which of their versions were published."""


def copy_name(number: int) -> str:
    return f"{COPIES}/{number:010}.json"


class StateFiles:
    def __init__(self, fs: AbstractFileSystem, location: str) -> None:
        self._fs, self._location = fs, location

    def newest(self) -> tuple[State, bool]:
        """The last published state, and whether `state.json` has to be restored to hold it."""
        self._fs.invalidate_cache()
        current, numbers = self._read(STATE_FILE), self.copy_numbers()
        if current and current.number >= max(numbers, default=0):
            return current, False
        # An older copy will not do: it would hide the pages that were added since.
        if numbers and (copy := self._read(copy_name(max(numbers)))):
            return copy, True
        if self._fs.glob(f"{self._location}/tables/*/_delta_log"):
            raise LostStateError(
                f"{self._location}/{STATE_FILE} is missing or damaged, and the lake has no sound copy of it. "
                "The tables are untouched. Restore the file from a backup, or rebuild it with `newsmill recover`."
            )
        if self._fs.exists(f"{self._location}/{STATE_FILE}"):
            raise NewsmillError(f"{self._location}/{STATE_FILE} is not a lake's state file. Choose another folder.")
        return State(), False

    def sound_copies(self) -> Iterator[State]:
        """Newest first."""
        return filter(None, (self._read(copy_name(number)) for number in sorted(self.copy_numbers(), reverse=True)))

    def copy_numbers(self) -> list[int]:
        folder = f"{self._location}/{COPIES}"
        paths = self._fs.ls(folder, detail=False) if self._fs.isdir(folder) else []
        names = (path.rpartition("/")[2].removesuffix(".json") for path in paths)
        return [int(name) for name in names if name.isdecimal()]

    def _read(self, name: str) -> State | None:
        """None if the file is missing or damaged."""
        try:
            record = json.loads(self._fs.cat_file(f"{self._location}/{name}"))
            if record["format"] > FORMAT_VERSION:
                raise NewsmillError(
                    f"{self._location} has format {record['format']}, and this release reads up to {FORMAT_VERSION}. "
                    "Upgrade newsmill."
                )
            # Every release has written all of these, so a record without them is not an empty lake.
            return State.model_validate(record) if {"tables", "stages"} <= record.keys() else None
        except NotADirectoryError as error:
            raise NewsmillError(f"{self._location} is a file. --lake takes a folder.") from error
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
