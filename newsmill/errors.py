"""Failures that the user can act on."""


class NewsmillError(Exception):
    """The message names the cause and the remedy; the command line prints it without a traceback."""


class UntrainableTaskError(NewsmillError):
    """A task has too few labels or rows. The recipe's other tasks can still be trained."""
