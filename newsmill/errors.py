"""Failures that the user can act on."""

from typing import Any

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


class NewsmillError(Exception):
    """The message names the cause and the remedy; the command line prints it without a traceback."""


class UntrainableTaskError(NewsmillError):
    """A task has too few labels or rows. The recipe's other tasks can still be trained."""


class IncompleteDownloadError(NewsmillError):
    """A server failed. What was done is saved, and the same command goes on from there."""

    result: dict[str, Any] | None = None
    """What the call would have returned, where it got that far."""


class UnreadFilesError(IncompleteDownloadError):
    """Some of the inputs could not be read. The others are in the lake."""


def is_the_users_to_fix(error: Exception) -> bool:
    """Ours, the operating system's, or AWS's complaint about credentials: its message says all there is to say."""
    return isinstance(error, NewsmillError | OSError) or type(error).__module__.startswith("botocore")
