"""What the commands that train, score and use models do with their arguments."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsmill.cli.context import open_pipeline, recipe_inputs
from newsmill.cli.output import print_result
from newsmill.errors import NewsmillError
from newsmill.recipe.loading import experiment_overrides

if TYPE_CHECKING:
    from newsmill.cli.pipeline import Pipeline
    from newsmill.lake.runs import RunResult

SETTING_FLAGS = ("model", "train_set", "max_steps", "launcher", "multitask")


def train(args: Namespace) -> None:
    from newsmill.cli.status import format_result

    section = "baseline" if args.command == "baseline" else "training"
    experiment = experiment_overrides(args.experiment, section) if args.experiment else []
    flags = [f"{section}.{name}={json.dumps(value)}" for name in SETTING_FLAGS if (value := getattr(args, name, None))]
    with open_pipeline(args, before=experiment, after=flags) as pipeline:
        pipeline.ingest(recipe_inputs(pipeline, args.command))
        pipeline.split()
        if pipeline.lacks_audit():
            print(
                "The dataset has not been audited, so leaks may flatter the scores. "
                "`newsmill leaks --apply` does that.",
                file=sys.stderr,
            )
        results = []
        for result in _trained(pipeline, args):
            results.append(result)
            if args.json or not args.four_settings:
                print(result.model_dump_json() if args.json else format_result(result), flush=True)
        if args.four_settings and not args.json:
            from newsmill.cli.evaluate import print_four_settings

            print_four_settings(pipeline.lake, results)


def evaluate(args: Namespace) -> None:
    from newsmill.cli.evaluate import evaluate

    if not args.lake:
        return evaluate(args, None, [args.task] if args.task else [])
    with open_pipeline(args, must_exist=True) as pipeline:
        tasks = pipeline.recipe.tasks
        return evaluate(args, pipeline.lake, [args.task] if args.task and not args.completions else tasks)


def annotate(args: Namespace) -> None:
    from newsmill.cli import evaluate
    from newsmill.cli.parser import build_parser

    with open_pipeline(args, must_exist=True) as pipeline:
        if not args.read:
            pipeline.split()
            result = evaluate.write_sheet(pipeline.lake, pipeline.recipe.tasks, args.text, Path(args.output))
            return print_result(
                result,
                "Wrote {rows} articles to {sheet}. Give each rater a copy under their own name.".format_map,
                args.json,
            )
        evaluate.read_sheets(pipeline.lake, pipeline.recipe.tasks, args.read, args.encoding)
        defaults = build_parser().parse_args(["evaluate", "--subset", "test_human"])
        return evaluate.evaluate(Namespace(**vars(defaults) | vars(args)), pipeline.lake, pipeline.recipe.tasks)


def predict(args: Namespace) -> None:
    from newsmill.app.predictor import Predictor
    from newsmill.cli import predict

    with open_pipeline(args, must_exist=True) as pipeline:
        predictor = Predictor(pipeline.lake, args.run, args.task)
        table = args.table or (args.files[0] if _is_one_delta_table(args.files) else None)
        if table:
            return predict.predict_table(pipeline, predictor, table, dict(args.column), args.output)
        articles = predict.read_articles(
            args.files, predictor.text_fields, dict(args.column), args.encoding, pipeline.recipe
        )
        return predict.write_predictions(predictor, articles, args.output)


def serve(args: Namespace) -> None:
    try:
        from newsmill.app import server
    except ImportError as error:
        raise NewsmillError('The app needs Gradio. In the checkout: pip install ".[app]"') from error
    with open_pipeline(args, must_exist=True) as pipeline:
        server.serve(server.Service(pipeline.lake, pipeline.recipe, args.run), args.host, args.port)


def _is_one_delta_table(paths: list[str]) -> bool:
    return len(paths) == 1 and Path(paths[0], "_delta_log").is_dir()


def _trained(pipeline: "Pipeline", args: Namespace) -> Iterator["RunResult"]:
    from newsmill.cli import trainers
    from newsmill.evaluation.board import FOUR_SETTINGS

    recipe = pipeline.recipe
    if args.command == "pretrain":
        yield trainers.pretrained(pipeline, recipe.training, args.text, args.np)
        return
    tasks = list(dict.fromkeys(args.task or recipe.tasks))
    settings: Any = recipe.baseline if args.command == "baseline" else recipe.training

    def results() -> trainers.Results:
        for text, train_set in FOUR_SETTINGS if args.four_settings else [(args.text, settings.train_set)]:
            own = settings.model_copy(update={"train_set": train_set})
            if args.command == "baseline":
                yield from trainers.baselines(pipeline, tasks, own, text)
            else:
                yield from trainers.finetuned(pipeline, tasks, own, text, args.np)

    yield from trainers.reporting_skips(results(), required=True)
