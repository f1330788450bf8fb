"""Fine-tunes an encoder on a dataset folder: tokenise once, then run the ranks."""

import tempfile
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.files import filesystem
from newsmill.lake.runs import Outcome
from newsmill.lake.schemas import SPLITS
from newsmill.metrics import require_classes
from newsmill.recipe.model import Training
from newsmill.training.data import labelled_batches, tokenize
from newsmill.training.launch import choose_backend, run_ranks
from newsmill.training.models import SCRATCH, load_classifier, load_tokenizer, quiet_transformers, save_scratch_encoder
from newsmill.training.plan import Plan
from newsmill.training.rank import OUTCOME_FILE, train_rank


def finetune(dataset: str, task: str, text: str, settings: Training, ranks: int, target: str) -> Outcome:
    """Writes `model/` and `predictions/` under `target`."""
    quiet_transformers()
    backend = choose_backend(settings.backend, ranks)
    train = f"{dataset}/train"
    labels = sorted(
        {label for batch in labelled_batches(train, task, text) for label in batch["label"].unique().to_pylist()}
    )
    require_classes(task, text, labels)

    with tempfile.TemporaryDirectory(prefix="newsmill-") as folder:
        work, model = Path(folder), settings.model
        if model == SCRATCH:
            texts = (row for batch in labelled_batches(train, task, text) for row in batch["text"].to_pylist())
            save_scratch_encoder(texts, work / SCRATCH, settings.max_tokens, settings.seed)
            model, settings = str(work / SCRATCH), settings.model_copy(update={"freeze_embeddings": False})
        plan = Plan(work=work, model=model, labels=labels, backend=backend, settings=settings)
        tokenizer = load_tokenizer(model, settings.max_tokens)
        _check_weights(plan)
        for split in SPLITS:
            tokenize(labelled_batches(f"{dataset}/{split}", task, text), tokenizer, work / split)
        if backend == "single":
            train_rank(plan)
        else:
            run_ranks(plan, ranks)
        tokenizer.save_pretrained(plan.output / "model")
        _copy_files(plan.output, target)
        return Outcome.model_validate_json((work / OUTCOME_FILE).read_bytes())


def _check_weights(plan: Plan) -> None:
    """Download once, and fail before the long tokenising rather than on every rank after it."""
    try:
        load_classifier(plan.model, plan.labels)
    except (OSError, ValueError) as error:
        raise NewsmillError(f"Cannot load {plan.model!r} as a classifier: {str(error).splitlines()[0]}") from error


def _copy_files(folder: Path, target: str) -> None:
    fs, root = filesystem(target)
    for file in filter(Path.is_file, folder.rglob("*")):
        path = f"{root}/{file.relative_to(folder).as_posix()}"
        fs.makedirs(path.rpartition("/")[0], exist_ok=True)
        fs.put_file(str(file), path)
