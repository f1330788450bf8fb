"""`predict` and `serve`: using trained models."""

from argparse import Namespace

from newsmill.cli.shared import Commands, add_columns, add_command, pipeline_of, whole_number
from newsmill.io.printing import print_json


def add_commands(commands: Commands) -> None:
    predict = add_command(commands, "predict", _predict, "label files, standard input or a Delta table")
    predict.add_argument("files", nargs="*", default=["-"], metavar="FILE", help="as for `import`, or saved pages")
    predict.add_argument("--table", metavar="NAME|PATH", help="a Delta table, labelled in Spark")
    predict.add_argument("--task", metavar="COLUMN", help="default: each task that has a model")
    predict.add_argument("--output", metavar="PATH", help="a new .jsonl, .csv or .parquet file, or Delta table")
    add_columns(predict)
    serve = add_command(commands, "serve", _serve, "try the models in a browser, or over HTTP")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=whole_number, default=7860, help="default: %(default)s")
    for user in (predict, serve):
        user.add_argument("--run", action="append", default=[], metavar="RUN", help="default: each task's best")


def _predict(args: Namespace) -> None:
    options = {"runs": args.run, "task": args.task, "columns": dict(args.column), "output": args.output}
    if args.table:
        pipeline_of(args).predict_table(args.table, **options)
        return
    for row in pipeline_of(args).predict(args.files, encoding=args.encoding, **options):
        print_json(row)


def _serve(args: Namespace) -> None:
    pipeline_of(args).serve(args.run, host=args.host, port=args.port)
