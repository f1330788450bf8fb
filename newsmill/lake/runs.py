"""A trained model's folder under `runs/`, and its rows in `metrics`."""

from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
from pydantic import BaseModel

from newsmill.hashing import fingerprint
from newsmill.lake import schemas
from newsmill.lake.lake import Lake
from newsmill.metrics import Scores

RESULT_FILE = "result.json"
SCORED_SPLITS = ("validation", "test")


class Outcome(BaseModel):
    """What training found. A split without labelled rows has no scores."""

    validation: Scores | None
    test: Scores | None
    details: dict[str, Any]


class RunResult(Outcome):
    run: str
    kind: str
    task: str
    text: str
    dataset: str
    model: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """Named after all that decides its result, so a run never overwrites another and is never trained twice."""

    lake: Lake
    kind: Literal["baseline", "finetune"]
    task: str
    text: str
    dataset: str
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.task}-{fingerprint(self.text, self.dataset, self.settings)[:8]}"

    def path(self, *parts: str) -> str:
        return self.lake.path("runs", self.name, *parts)

    def stored_result(self) -> RunResult | None:
        if not self.lake.fs.exists(self.path(RESULT_FILE)):
            return None
        result = RunResult.model_validate_json(self.lake.fs.cat_file(self.path(RESULT_FILE)))
        # The lake may have been moved since.
        return result.model_copy(update={"model": self.path("model")})

    def finish(self, outcome: Outcome) -> RunResult:
        identity: dict[str, Any] = {"run": self.name, "kind": self.kind, "task": self.task, "dataset": self.dataset}
        rows = [
            identity | scores.model_dump() | {"split": split, "predictions": f"runs/{self.name}/predictions/{split}"}
            for split in SCORED_SPLITS
            if (scores := getattr(outcome, split))
        ]
        self.lake.write_rows("metrics", pa.Table.from_pylist(rows, schemas.METRICS), replacing=f"run = '{self.name}'")
        result = RunResult(
            **identity, **dict(outcome), text=self.text, model=self.path("model"), settings=self.settings
        )
        self.lake.replace_file(f"runs/{self.name}/{RESULT_FILE}", result.model_dump_json(indent=1).encode())
        return result
