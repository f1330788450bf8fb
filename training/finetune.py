"""Trains a transformer on a dataset folder: tokenise once, search if asked, run the ranks, and store the results."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.lake.runs import Outcome
from newsmill.recipe.model import Training
from newsmill.training.data import SUMMARY_FILE, read_targets, rows_with_text, write_tokens
from newsmill.training.encoding import Encoder
from newsmill.training.launch import choose_backend, run_plan
from newsmill.training.models import SCRATCH, load_model, load_tokenizer, quiet_transformers, save_scratch_encoder
from newsmill.training.plan import ObjectiveName, Plan, Report
from newsmill.training.results import store_results


@dataclass(frozen=True)
class Job:
    dataset: str
    text: str
    objective: ObjectiveName
    classes: Mapping[str, Sequence[str]]
    """Each task's. Empty for masked language modelling."""
    settings: Training
    ranks: int
    targets: Mapping[str, str]
    """The run's folder for each task."""
    work: Path
    """Outlives a killed run, which then goes on from its checkpoint."""
    token_cache: Path

    @property
    def folders(self) -> dict[str, str]:
        names = {"train": self.settings.train_set, "validation": "validation"}
        # Decoding is slow, so a generative model is scored on the small test set, as GPT-3 was.
        names |= {"classify": {"test": "test"}, "generate": {"test": "test_small"}, "mlm": {}}[self.objective]
        return {split: f"{self.dataset}/{name}" for split, name in names.items()}


def train(job: Job) -> dict[str, Outcome]:
    """Writes `model/` and `predictions/` for each task."""
    quiet_transformers()
    plan = _prepared(job)
    details = json.loads((plan.tokens / SUMMARY_FILE).read_bytes())
    del details["sizes"]
    print(
        f"{details['characters_per_token']:.2f} characters a token; "
        f"{details['share_cut']:.0%} of the articles are cut.",
        file=sys.stderr,
    )

    validated = plan
    if job.settings.search or job.settings.retrain:
        validated, details["search"] = _search(plan, job.ranks)
        hours = job.settings.budget_hours and job.settings.budget_hours / 2
        plan = plan.model_copy(update={"settings": validated.settings.model_copy(update={"budget_hours": hours})})
    report = _report(plan, job.ranks)
    if report.divergence:
        shutil.rmtree(job.work)
        raise NewsmillError(f"{report.divergence} Lower training.learning_rate.")
    # A model that has learnt from the validation rows cannot be scored on them. Its trial stands in.
    return store_results(
        job.folders, job.text, job.targets, plan, validated if job.settings.retrain else plan, details | report.details
    )


def _prepared(job: Job) -> Plan:
    settings, model = job.settings, job.settings.model
    backend = choose_backend(settings, job.ranks)
    job.work.mkdir(parents=True, exist_ok=True)
    if model == SCRATCH:
        model = str(job.work / SCRATCH)
        save_scratch_encoder(chain.from_iterable(_texts(job, "train")), Path(model), settings.max_tokens, settings.seed)
    elif settings.launcher and Path(model).is_dir():
        model = _shared_copy(Path(model), job.work / "start")
    if settings.model == SCRATCH or job.objective == "mlm":
        settings = settings.model_copy(update={"freeze_embeddings": False})
    tokenizer = load_tokenizer(model, settings)
    if job.objective == "mlm" and tokenizer.mask_token_id is None:
        raise NewsmillError(
            f"{settings.model} has no mask token, so it cannot be pretrained this way. Choose an encoder."
        )

    shaping = (job.objective, job.text, settings.truncation, tokenizer.model_max_length, list(job.folders.values()))
    tokens = job.token_cache / fingerprint(*shaping, tokenizer.backend_tokenizer.to_str())[:12]
    if not (tokens / SUMMARY_FILE).exists():
        # Download once, and fail before the long tokenising rather than on every rank after it.
        load_model(model, job.objective, max(2, sum(map(len, job.classes.values()))))
        encoder = Encoder(tokenizer)
        write_tokens(tokens, {split: _encoded(job, split, encoder) for split in job.folders}, encoder.tally)
    targets = job.work / "targets.npz" if job.classes else None
    if targets:
        rows = read_targets(job.folders.values(), job.text, job.classes)
        if settings.recency and np.isnan(rows["days"]).all():
            raise NewsmillError(
                "Sampling by recency needs dates, and no article has one. Use --set training.recency=0."
            )
        np.savez(targets, **rows)
    first_target = next(iter(job.targets.values()))
    logs = (job.work if "://" in first_target else Path(first_target)) / "tensorboard"
    classes = {task: list(labels) for task, labels in job.classes.items()}
    return Plan(
        work=job.work / "final",
        tokens=tokens,
        targets=targets,
        logs=logs,
        objective=job.objective,
        model=model,
        classes=classes,
        backend=backend,
        settings=settings,
    )


def _shared_copy(model: Path, copy: Path) -> str:
    """Other hosts may see the work folder alone. A model from a remote lake lies in this host's temporary one."""
    copy.mkdir(exist_ok=True)
    for file in filter(Path.is_file, model.iterdir()):
        shutil.copyfile(file, copy / file.name)
    return str(copy)


def _texts(job: Job, split: str) -> Any:
    return (batch[job.text].to_pylist() for batch in rows_with_text(job.folders[split], job.text))


def _encoded(job: Job, split: str, encoder: Encoder) -> Any:
    if job.objective == "mlm":
        return encoder.packed(chain.from_iterable(_texts(job, split)))
    if job.objective == "generate":
        return chain.from_iterable(map(encoder.prompts, _texts(job, split)))
    return chain.from_iterable(encoder.articles(texts, job.settings.truncation) for texts in _texts(job, split))


def _search(plan: Plan, ranks: int) -> tuple[Plan, list[dict[str, Any]]]:
    """The best trial, and what became of each. Together they get half of any budget."""
    candidates = [trial.model_dump(exclude_none=True) for trial in plan.settings.search] or [{}]
    hours = plan.settings.budget_hours and plan.settings.budget_hours / 2 / len(candidates)
    trials, outcomes = [], []
    for number, changes in enumerate(candidates, 1):
        settings = plan.settings.model_copy(update=changes | {"budget_hours": hours})
        place = {"work": plan.work.with_name(f"trial-{number}"), "logs": plan.logs / f"trial-{number}"}
        trial = plan.model_copy(update={"settings": settings, "is_trial": True, **place})
        report = _report(trial, ranks)
        outcomes.append({"settings": changes, "diverged": bool(report.divergence), "validation": report.quality})
        print(
            f"Trial {number} of {len(candidates)}, {changes}: {report.divergence or f'validation {report.quality}'}",
            file=sys.stderr,
        )
        if not report.divergence:
            trials.append((report.quality or 0, trial))
    if not trials:
        raise NewsmillError("Every trial of the search diverged. Put lower learning rates in training.search.")
    return max(trials, key=lambda pair: pair[0])[1], outcomes


def _report(plan: Plan, ranks: int) -> Report:
    if not plan.report_file.exists():
        run_plan(plan, ranks)
    return Report.model_validate_json(plan.report_file.read_bytes())
