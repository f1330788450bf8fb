"""The generative comparison's text: the start of an article goes in, and all its labels come out on one line."""

import re
from collections.abc import Mapping, Sequence

PROMPT_CHARACTERS = 1400
END_OF_PROMPT = "\n\n###\n"


def completion_of(labels: Sequence[str]) -> str:
    return " ".join(labels)


class CompletionParser:
    def __init__(self, classes: Mapping[str, Sequence[str]]) -> None:
        """`classes` are each task's, in the order in which the completion names the tasks."""
        self._classes = [{label.lower(): label for label in labels} for labels in classes.values()]
        # Labels may hold spaces, so the line is matched against the known classes instead of being split.
        self._pattern = re.compile(r"\s+".join(f"({'|'.join(map(re.escape, labels))})" for labels in self._classes))

    def __call__(self, completion: str) -> list[str] | None:
        """One label for each task, or None if the first line is anything else."""
        match = self._pattern.fullmatch(completion.strip().partition("\n")[0].strip().lower())
        return [labels[found] for labels, found in zip(self._classes, match.groups(), strict=True)] if match else None
