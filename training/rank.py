"""What each rank runs: train, predict, and on rank 0 write the model, predictions and scores."""

import os
import sys
import threading
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import torch

from newsmill.errors import NewsmillError
from newsmill.lake.runs import SCORED_SPLITS, Outcome
from newsmill.training.backends import connect
from newsmill.training.data import Examples
from newsmill.training.loop import Trainer
from newsmill.training.models import load_classifier, quiet_transformers
from newsmill.training.plan import Plan

OUTCOME_FILE = "outcome.json"


def train_rank(plan: Plan) -> None:
    quiet_transformers()
    backend = connect(plan.backend, plan.work)
    # The same seed gives every rank the same new head; after that each draws its own dropout.
    torch.manual_seed(plan.settings.seed)
    trainer = Trainer(load_classifier(plan.model, plan.labels), backend, plan.settings)
    torch.manual_seed(plan.settings.seed + 1 + backend.rank)
    splits = {split: Examples(plan.work / split, plan.labels) for split in ("train", *SCORED_SPLITS)}
    steps = trainer.fit(splits["train"], splits["validation"])
    predictions = {split: trainer.predict(splits[split]) for split in SCORED_SPLITS}
    backend.close()
    if backend.rank > 0:
        return

    trainer.model.save_pretrained(plan.output / "model")
    for split, predicted in predictions.items():
        folder = plan.output / "predictions" / split
        folder.mkdir(parents=True)
        table = (
            splits[split].index.select(["id", "label"]).append_column("prediction", [pa.array(predicted, pa.string())])
        )
        pq.write_table(table, folder / "predictions.parquet")
    details = {
        "backend": plan.backend,
        "ranks": backend.ranks,
        "device": backend.device.type,
        "steps": steps,
        "labels": plan.labels,
        "training_rows": len(splits["train"]),
    }
    scores = {split: trainer.scores(splits[split], predicted) for split, predicted in predictions.items()}
    (plan.work / OUTCOME_FILE).write_text(Outcome(**scores, details=details).model_dump_json(), encoding="utf-8")


def _exit_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_launcher, daemon=True).start()
    try:
        train_rank(Plan.model_validate_json(Path(sys.argv[1]).read_bytes()))
    except NewsmillError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
