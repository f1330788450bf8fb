"""Failures that the user can act on."""

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


class NewsmillError(Exception):
    """The message names the cause and the remedy; the command line prints it without a traceback."""


class UntrainableTaskError(NewsmillError):
    """A task has too few labels or rows. The recipe's other tasks can still be trained."""
