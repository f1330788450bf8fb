"""`baseline`, `pretrain` and `finetune`: which runs a command asks for, and training those that the lake lacks."""

import importlib.util
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import platformdirs
from fsspec.implementations.local import LocalFileSystem

from newsmill.cli.pipeline import Pipeline
from newsmill.dataset.rows import read_batches
from newsmill.errors import NewsmillError, UntrainableTaskError
from newsmill.io.files import local_folder
from newsmill.hashing import fingerprint
from newsmill.lake.lease import Lease
from newsmill.lake.runs import Outcome, Run, RunKind, RunResult, stored_result
from newsmill.dataset.metrics import require_classes
from newsmill.recipe.model import Baseline, Training

Results = Iterator[RunResult | UntrainableTaskError]
MIN_LANGUAGE_ROWS = 200


def baselines(pipeline: Pipeline, tasks: Sequence[str], settings: Baseline, text: str = "content") -> Results:
    lake, dataset, identity = pipeline.lake, pipeline.split(), settings.model_dump(mode="json")
    language = "en"
    if settings.stop_words or settings.tokenizer == "moses":
        language = identity["language"] = pipeline.recipe.language or _usual_language(
            lake.path("datasets", dataset, "train"), text
        )
    runs = {task: Run(lake, "baseline", task, text, dataset, identity) for task in tasks}
    results: dict[str, Any] = {task: stored_result(lake, run.name) for task, run in runs.items()}
    if missing := [runs[task] for task in tasks if not results[task]]:
        from newsmill.jobs.baseline import baseline

        for run, outcome in baseline.run(pipeline.tables().spark, missing, settings, language):
            results[run.task] = run.finish(outcome) if isinstance(outcome, Outcome) else outcome
    yield from results.values()


def finetuned(
    pipeline: Pipeline, tasks: Sequence[str], settings: Training, text: str = "content", ranks: int = 1
) -> Results:
    folder, classes = pipeline.lake.path("datasets", pipeline.split(), settings.train_set), {}
    for task in tasks:
        try:
            batches = (batch.drop_null() for batch in read_batches(folder, [text], [task]))
            classes[task] = sorted({label for batch in batches for label in batch[task].unique().to_pylist()})
            require_classes(task, text, classes[task])
        except UntrainableTaskError as error:
            classes.pop(task, None)
            yield error
    together = [classes] if settings.multitask or settings.generative else [{task: classes[task]} for task in classes]
    for group in filter(None, together):
        yield from _transformer_runs(
            pipeline, "generative" if settings.generative else "finetune", group, settings, text, ranks
        )


def pretrained(pipeline: Pipeline, settings: Training, text: str = "content", ranks: int = 1) -> RunResult:
    own = settings.for_pretraining() if settings.pretraining else settings.model_copy(update={"retrain": False})
    [result] = _transformer_runs(pipeline, "pretrain", {}, own, text, ranks)
    return result


def reporting_skips(results: Results, *, required: bool = False) -> Iterator[RunResult]:
    """A task that cannot be trained is reported, and does not stop the others."""
    errors, trained = [], False
    for result in results:
        if isinstance(result, RunResult):
            trained = True
            yield result
        else:
            errors.append(str(result))
    if required and not trained:
        raise NewsmillError("\n".join(errors))
    for error in errors:
        print(f"Skipped: {error}", file=sys.stderr)


def _transformer_runs(
    pipeline: Pipeline, kind: RunKind, classes: dict[str, list[str]], settings: Training, text: str, ranks: int
) -> list[RunResult]:
    lake, dataset = pipeline.lake, pipeline.split()
    identity = settings.model_dump(mode="json", exclude=Training.OPERATIONAL) | {"ranks": ranks}
    if len(classes) > 1:
        identity["tasks"] = list(classes)
    if Path(settings.model).is_dir():
        identity["model_changed"] = max((file.stat().st_mtime for file in Path(settings.model).iterdir()), default=0)
    runs = [Run(lake, kind, task, text, dataset, identity) for task in classes or ["mlm"]]
    if len(stored := list(filter(None, (stored_result(lake, run.name) for run in runs)))) == len(runs):
        return stored
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "tensorboardX"))):
        raise NewsmillError('Training transformers needs torch. In the checkout: pip install ".[train]"')
    from newsmill.training.finetune import Job, train

    root = work_folder(pipeline, settings)
    work = root / runs[0].name
    with ExitStack() as held:
        if settings.pretraining:
            start = held.enter_context(local_folder(pretrained(pipeline, settings, text, ranks).model))
            settings = settings.model_copy(update={"model": start})
        root.mkdir(parents=True, exist_ok=True)
        held.enter_context(Lease(LocalFileSystem(), f"{work}.lease").held())
        objective: Any = {"finetune": "classify", "generative": "generate", "pretrain": "mlm"}[kind]
        targets = {run.task: run.path() for run in runs}
        outcomes = train(
            Job(
                lake.path("datasets", dataset),
                text,
                objective,
                classes,
                settings,
                ranks,
                targets,
                work,
                root / "tokens",
            )
        )
        results = [run.finish(outcomes[run.task]) for run in runs]
        shutil.rmtree(work)
    return results


def work_folder(pipeline: Pipeline, settings: Training) -> Path:
    """Tokens and checkpoints need a real file system."""
    lake = pipeline.lake
    if lake.is_local and not settings.work_folder:
        return Path(lake.path("_training"))
    root = Path(settings.work_folder or platformdirs.user_cache_path("newsmill") / "training").expanduser()
    return root.resolve() / fingerprint(lake.location)[:8]


def _usual_language(folder: str, text: str) -> str:
    """Moses and the stop words need one, also where the recipe names none."""
    from newsmill.io.language_model import language_model_path
    from newsmill.udfs.text.language import measure_language

    model = str(language_model_path())
    texts: list[str] = next((batch[text].drop_null().to_pylist() for batch in read_batches(folder, [text])), [])
    found = Counter(measure_language(text, model).language for text in texts[:MIN_LANGUAGE_ROWS])
    return next((language for language, _ in found.most_common() if language), "en")
