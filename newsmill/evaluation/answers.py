"""Reads people's filled sheets and outside predictions, as rows like those of the `annotations` table."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from newsmill.dataset.metrics import NO_ANSWER
from newsmill.errors import NewsmillError
from newsmill.folding import fold
from newsmill.io.tables.headers import column_key
from newsmill.io.tables.tabular import json_rows, read_rows
from newsmill.udfs.imported_values import to_text

ANSWER_COLUMNS = ("prediction", "answer")


def read_answers(path: str, encoding: str, tasks: Sequence[str]) -> list[dict[str, Any]]:
    """The file has `id`, and a column for each task or one of answers. It may have `task`, `rater` and `truth`."""
    answers: dict[tuple[str, str, str], dict[str, Any]] = {}
    for place, values in read_rows(path, encoding, lambda name: column_key(name) in ("id", *ANSWER_COLUMNS, *tasks)):
        row = {column_key(name): value for name, value in values.items()}
        for task, answer in _answers_in(row, tasks, path):
            if not (row_id := to_text(row.get("id"))):
                raise NewsmillError(f"{path}, {place} has an answer but no id.")
            rater = to_text(row.get("rater")) or _rater(path)
            found = {
                "id": row_id,
                "task": task,
                "rater": rater,
                "answer": answer,
                "truth": to_text(row.get("truth")),
                "place": f"{path}, {place}",
            }
            if fold(answers.setdefault((rater, task, row_id), found)["answer"]) != fold(answer):
                raise NewsmillError(f"{path}, {place} gives the id {row_id} a second, different {task}. Remove one.")
    if not answers:
        raise NewsmillError(
            f"{path} holds no answers. It needs `id`, and `prediction` or a column for one of: {', '.join(tasks)}."
        )
    return list(answers.values())


def read_completions(path: str, tasks: Sequence[str], parse: Callable[[str], list[str] | None]) -> list[dict[str, Any]]:
    """Lines with `id` and `completion`, or as OpenAI's batch service returns them. An unreadable one is no answer."""
    rows = []
    for place, line in json_rows(path):
        if not (row_id := to_text(line.get("id") if "custom_id" not in line else line["custom_id"])):
            raise NewsmillError(f"{path}, {place} has no `id` or `custom_id`.")
        try:
            text = (
                line["completion"]
                if "completion" in line
                else line["response"]["body"]["choices"][0]["message"]["content"]
            )
        except (LookupError, TypeError):
            text = None
        labels = parse(str(text or "")) or [NO_ANSWER] * len(tasks)
        origin = {"id": row_id, "rater": _rater(path), "place": f"{path}, {place}"}
        rows += [origin | {"task": task, "answer": label} for task, label in zip(tasks, labels, strict=True)]
    if not rows:
        raise NewsmillError(f"{path} holds no completions.")
    return rows


def with_class_spellings(
    rows: Sequence[dict[str, Any]], classes: Mapping[str, Collection[str]], *, strict: bool
) -> list[dict[str, Any]]:
    """Case, accents and punctuation are forgiven. Anything else is an error if `strict`, or else just wrong."""
    spellings = {
        task: {fold(label): label for label in labels} | {label: label for label in labels}
        for task, labels in classes.items()
    }
    respelt = []
    for row in rows:
        known = spellings[row["task"]]
        label = known.get(row["answer"]) or known.get(fold(row["answer"]))
        if strict and not label:
            raise NewsmillError(
                f"{row['place']}: {row['answer']!r} is no class of {row['task']}. "
                f"Choose from: {', '.join(sorted(classes[row['task']]))}."
            )
        respelt.append(row | {"answer": label or row["answer"]})
    return respelt


def _rater(path: str) -> str:
    return PurePath(path.removesuffix(".gz")).stem


def _answers_in(row: dict[str, Any], tasks: Sequence[str], path: str) -> Iterator[tuple[str, str]]:
    given = {task: row.get(task) for task in tasks}
    if column := next((name for name in ANSWER_COLUMNS if name in row), None):
        if not (named := to_text(row.get("task"))) and len(tasks) > 1 and to_text(row[column]):
            raise NewsmillError(f"Say with --task what {path} predicts: one of {', '.join(tasks)}.")
        given = {(named or tasks[0]).lower(): row[column]}
    for task, value in given.items():
        # A dash or a question mark is how people skip a row.
        if (answer := to_text(value)) and re.search(r"\w", answer):
            yield task, answer
