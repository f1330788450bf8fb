"""Articles a second, beside the Hugging Face Trainer. Needs no Spark or data, and without --model no network.

On a GPU: python benchmarks/training.py
On a CPU: add --model sentence-transformers/all-MiniLM-L6-v2 --batch-size 4 --steps 20 --warmup 1 --no-compile
"""

import argparse
import copy
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
import transformers
from table import record

from newsmill.recipe.model import Training
from newsmill.training.backends import connect
from newsmill.training.data import Examples, write_tokens
from newsmill.training.loop import Trainer
from newsmill.training.objectives.classify import Classification
from newsmill.training.packed import padded
from newsmill.training.supervision import Supervised

LENGTH_DECILES = (28, 251, 356, 434, 506, 603, 724, 868, 1088, 1592, 9669)
"""Of 1,461 Czech articles of 2021 under XLM-R's tokeniser. Longer ones are cut at 512."""
CLASSES, H100_FLOPS = 25, 989e12


def now():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    elif torch.get_num_threads() == 1:
        # One thread's own time leaves out whatever else the machine is doing.
        return time.process_time()
    return time.perf_counter()


def ours(model, examples, batches, args, work):
    settings = Training(
        batch_size=args.batch_size,
        micro_batch_size=args.batch_size,
        warmup=0,
        compile=False if args.no_compile else "auto",
    )
    backend = connect("single", work)
    objective = Classification(model.to(backend.device), None, examples, {"task": range(CLASSES)}, settings)
    trainer, losses = Trainer(objective, backend, Supervised(work, 0), print), []
    for step, batch in enumerate(batches):
        if step == args.warmup:
            start = now()
        losses.append(trainer.step(batch, step / len(batches)))
    return now() - start, torch.stack(losses).tolist()


def theirs(model, examples, batches, args, work, compiled):
    marks, losses = [], []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, _, state, control, **others):
            if state.global_step in (args.warmup, len(batches)):
                marks.append(now())

    class Recording(transformers.Trainer):
        def training_step(self, *inputs, **options):
            losses.append(super().training_step(*inputs, **options))
            return losses[-1]

    def collate(rows):
        return padded([examples.ids(row) for row in rows], model.config.pad_token_id, torch.device("cpu")) | {
            "labels": torch.tensor(examples.targets[rows, 0])
        }

    model.base_model.embeddings.requires_grad_(False)
    options = transformers.TrainingArguments(
        str(work),
        per_device_train_batch_size=args.batch_size,
        num_train_epochs=1,
        learning_rate=3e-5,
        bf16=torch.cuda.is_available(),
        torch_compile=compiled,
        train_sampling_strategy="sequential",
        save_strategy="no",
        logging_strategy="no",
        report_to=[],
        disable_tqdm=True,
        remove_unused_columns=False,
    )
    Recording(model, options, collate, np.concatenate(batches).tolist(), callbacks=[Clock]).train()
    return marks[1] - marks[0], torch.stack(losses).tolist()


def starting_model(args):
    options = {"num_labels": CLASSES, "hidden_dropout_prob": args.dropout, "attention_probs_dropout_prob": args.dropout}
    classifier = transformers.AutoModelForSequenceClassification
    torch.manual_seed(0)
    if args.model:
        return classifier.from_pretrained(args.model, attn_implementation="sdpa", **options)
    config = transformers.RobertaConfig(
        num_hidden_layers=args.layers, max_position_embeddings=514, type_vocab_size=1, **options
    )
    return classifier.from_config(config, attn_implementation="sdpa")


def main():
    parser = argparse.ArgumentParser()
    for flag, default in (("--batch-size", 48), ("--steps", 100), ("--warmup", 20), ("--layers", 12)):
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--model", help="an encoder of the BERT family, in place of an untrained RoBERTa-base shape")
    parser.add_argument("--rounds", type=int, default=3, help="the sides take turns, and each one's median counts")
    parser.add_argument("--no-compile", action="store_true")
    parser.add_argument(
        "--dropout", type=float, default=0.1, help="with 0, the loss curves must be equal, and not only alike"
    )
    args = parser.parse_args()

    rng, count = np.random.default_rng(0), args.batch_size * (args.warmup + args.steps)
    # Evenly spread over the distribution within each batch, so that a short run is as typical as a long one.
    places = np.concatenate(
        [(rng.permutation(args.batch_size) + rng.random()) / args.batch_size for _ in range(args.warmup + args.steps)]
    )
    lengths = np.interp(places, np.linspace(0, 1, 11), LENGTH_DECILES).clip(max=512).astype(int)
    model = starting_model(args)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        write_tokens(
            work,
            {"train": (rng.integers(5, model.config.vocab_size, length).tolist() for length in lengths)},
            dict.fromkeys(("characters", "tokens", "cut", "rows"), 0),
        )
        np.savez(
            work / "targets.npz", targets=(CLASSES * rng.random((count, 1)) ** 3).astype(int), days=np.zeros(count)
        )
        shared = (
            Examples(work, work / "targets.npz"),
            np.split(np.arange(count), args.warmup + args.steps),
            args,
            work,
        )
        sides = {"newsmill": ours, "the Trainer": partial(theirs, compiled=False)}
        if not args.no_compile:
            sides["the Trainer with torch_compile"] = partial(theirs, compiled=True)
        times, losses = {side: [] for side in sides}, {}
        for _, (side, train) in product(range(args.rounds), sides.items()):
            seconds, losses[side] = train(copy.deepcopy(model), *shared)
            times[side].append(seconds)
            print(f"{side}: {1000 * seconds / args.steps:.1f} ms a step", file=sys.stderr)

    seconds = np.median(times.pop("newsmill"))
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU"
    articles, timed_lengths = args.batch_size * args.steps, lengths[args.batch_size * args.warmup :]
    # What the plain model does for the real tokens, forward and backward.
    layers, width = model.config.num_hidden_layers, model.config.hidden_size
    flops = layers * (72 * width**2 * timed_lengths + 12 * width * timed_lengths**2).sum() / seconds
    utilisation = f", {flops / H100_FLOPS:.0%} of the peak" if "H100" in device else ""
    for side, own in times.items():
        record(
            f"Fine-tuning on {device}, against {side}",
            f"{articles / seconds:.4g} articles/s, {flops / 1e12:.3g} TFLOP/s{utilisation}; "
            f"mean loss {np.mean(losses['newsmill']):.4f}",
            f"{articles / np.median(own):.4g} articles/s; mean loss {np.mean(losses[side]):.4f}",
            f"{np.median(own) / seconds:.2f}x",
        )


if __name__ == "__main__":
    main()
