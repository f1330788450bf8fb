"""`sql` and `why`: questions to the lake's tables."""

from argparse import ArgumentTypeError, Namespace

from newsmill.cli.shared import Commands, add_command, pipeline_of, show
from newsmill.io.printing import printable
from newsmill.rows import Result

VERDICT_KEYS = ("fate", "stage", "reason", "split", "subsets", "kind")


def add_commands(commands: Commands) -> None:
    sql = add_command(commands, "sql", _sql, "query the lake's tables with Spark SQL")
    sql.add_argument("query", metavar="QUERY")
    sql.add_argument("--format", choices=["table", "csv", "json", "parquet"], help="default: by --output, or table")
    sql.add_argument("--output", metavar="FILE", help="a new file (default: standard output)")
    sql.add_argument("--as-of", action="append", type=_version, default=[], metavar="TABLE=N", help="read version N")
    why = add_command(commands, "why", _why, "tell what became of a page")
    why.add_argument("url", metavar="URL", help="or a page's id")


def _sql(args: Namespace) -> None:
    if args.json:
        args.format = "json"
    pipeline_of(args).write_sql(args.query, args.output, format=args.format, as_of=dict(args.as_of))


def _why(args: Namespace) -> None:
    for fate in pipeline_of(args).why(args.url):
        show(args, fate, _format_fate)


def _format_fate(fate: Result) -> str:
    verdict = fate["fate"]
    if fate.get("stage"):
        verdict += f" by {fate['stage']}: {fate['reason']}"
    elif fate.get("split"):
        verdict += f", in {', '.join([fate['split'], *fate['subsets']])}"
    elif "split" in fate:
        verdict += f", in no split: {fate['reason']}"
    details = {name: value for name, value in fate.items() if value is not None and name not in VERDICT_KEYS}
    rounded = {name: round(value, 3) if isinstance(value, float) else value for name, value in details.items()}
    return "\n".join([verdict, *(f"  {name}: {printable(value)}" for name, value in rounded.items())])


def _version(text: str) -> tuple[str, int]:
    table, _, version = text.partition("=")
    if not version.isdecimal():
        raise ArgumentTypeError("write TABLE=VERSION, such as articles=3")
    return table, int(version)
