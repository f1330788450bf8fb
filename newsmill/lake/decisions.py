"""`leaks.yaml`, in which the user overrules the audit, kept in step with the `leaks` table."""

from collections.abc import Iterable
from typing import get_args

import pyarrow as pa
import yaml

from newsmill.dataset.masks import Action
from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.lake import schemas
from newsmill.lake.lake import Lake
from newsmill.lake.state import StageRecord
from newsmill.rows import Row

FILE = "leaks.yaml"
HEADER = """\
# What to do with each phrase when the dataset is written: mask (with [SOURCE]), remove or keep.
# Change an action or add a line, then run `newsmill leaks --apply`. Your decisions outlast every later audit;
# delete the line to take one back. Case, spacing and the values of numbers do not matter, and ¶ is the edge of a line.
# In a template, <s> and </s> are the edges of a sentence, <...> is any words, and case does matter.
"""


def user_decisions(lake: Lake) -> list[Row]:
    return [row for row in lake.read_rows("leaks") if row["decided_by"] == "user"]


def applied_decisions(lake: Lake) -> list[Row]:
    return [row for row in lake.read_rows("leaks") if row["applied"]]


def take_edits(lake: Lake) -> None:
    """What the file says differently from the table is the user's decision."""
    edited = _read_file(lake)
    taken = lake.state.stages.get("decisions")
    if edited is None or (taken and taken.inputs == fingerprint(edited)):
        return
    with lake.writing():
        rows = [row for row in lake.read_rows("leaks") if row["phrase"] in edited or row["decided_by"] != "user"]
        listed, own = _actions(rows), {"decided_by": "user", "applied": True}
        rows += [{"phrase": phrase, "action": None} for phrase in edited.keys() - listed.keys()]
        changed = {phrase: action for phrase, action in edited.items() if listed.get(phrase) != action}
        rows = [row | own | {"action": changed[row["phrase"]]} if row["phrase"] in changed else row for row in rows]
        lake.write_rows("leaks", pa.Table.from_pylist(rows, schemas.LEAKS))
        lake.publish("leaks", stages={"decisions": StageRecord(inputs=fingerprint(edited), summary={})})


def publish_audit(lake: Lake, proposals: Iterable[Row], record: StageRecord) -> None:
    """The table goes first. If the file is then left stale, its fingerprint shows that it holds no new edits."""
    own = user_decisions(lake)
    decided = {row["phrase"] for row in own}
    rows = own + [row | {"applied": record.summary["applied"]} for row in proposals if row["phrase"] not in decided]
    lake.write_rows("leaks", pa.Table.from_pylist(rows, schemas.LEAKS))
    lake.publish("leaks", stages={"leaks": record})
    lake.replace_file(FILE, _as_file(rows).encode())
    lake.publish(stages={"decisions": StageRecord(inputs=fingerprint(_actions(rows)), summary={})})


def _actions(rows: Iterable[Row]) -> dict[str, str]:
    """One class's topic word may be another's giveaway, and then it goes."""
    return {row["phrase"]: row["action"] for row in sorted(rows, key=lambda row: row["action"] != "keep")}


def _as_file(rows: list[Row]) -> str:
    lines, actions, section = [HEADER], _actions(rows), None
    for row in rows:
        if actions.get(row["phrase"]) != row["action"]:
            continue
        title = "Your decisions" if row["decided_by"] == "user" else f"{row['task']}: {_quoted(row['label'])}"
        lines += [f"\n# {title}\n"] if title != section else []
        note = f"  # {row['reason']}, in {row['documents']} articles" if row["documents"] else ""
        lines.append(f"{_quoted(row['phrase'])}: {actions.pop(row['phrase'])}{note}\n")
        section = title
    return "".join(lines)


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=1 << 30).strip()


def _read_file(lake: Lake) -> dict[str, str] | None:
    path = lake.path(FILE)
    lake.fs.invalidate_cache()
    if not lake.fs.exists(path):
        return None
    try:
        # This loader reads everything as text, so that the phrase "no" does not become false.
        content = yaml.load(lake.fs.cat_file(path), yaml.BaseLoader) or {}
    except yaml.reader.ReaderError as error:
        raise NewsmillError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except yaml.YAMLError as error:
        raise NewsmillError(f'Cannot read {path}. Write each line as "phrase": action. {error}') from error
    if not isinstance(content, dict):
        raise NewsmillError(f'Write each line of {path} as "phrase": action.')
    for phrase, action in content.items():
        if str(action).lower() not in get_args(Action) or not phrase.strip():
            raise NewsmillError(f"In {path}, {phrase!r} has the action {action!r}. Write mask, remove or keep.")
    return {phrase: action.lower() for phrase, action in content.items()}
