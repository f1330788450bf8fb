"""The flags that several commands take, and how all of them reach the API and print."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

import newsmill
from newsmill.io.printing import print_json
from newsmill.rows import Result

Commands = Any
"""What `add_subparsers` returns."""


def add_command(
    commands: Commands,
    name: str,
    handler: Callable[[Namespace], None],
    summary: str,
    *,
    lake: bool | None = True,
    recipe: bool = True,
) -> ArgumentParser:
    """With `lake=None` the lake is optional."""
    added: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    added.set_defaults(handler=handler)
    if lake is not False:
        added.add_argument(
            "--lake", required=bool(lake), metavar="DIR", help="a folder, or a path that Spark can write"
        )
    if recipe:
        added.add_argument("--recipe", metavar="NAME|FILE", help="default: the lake's own, or else generic")
        add_list(added, "--set", "KEY=VALUE", "override a recipe setting")
    added.add_argument("--json", action="store_true", help="print results as JSON")
    return added


def add_list(parser: ArgumentParser, flag: str, metavar: str, summary: str) -> None:
    parser.add_argument(flag, action="extend", nargs="+", default=[], metavar=metavar, help=summary)


def add_columns(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column", action="append", type=_pair, default=[], metavar="OURS=THEIRS", help="such as content=body"
    )
    add_encoding(parser)


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of a text file (default: %(default)s)")


def add_ranks(parser: ArgumentParser) -> None:
    parser.add_argument("--np", type=positive, default=1, metavar="N", help="training processes (default: 1)")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    ours, _, theirs = text.partition("=")
    if not theirs:
        raise ArgumentTypeError("write OURS=THEIRS, such as content=body")
    return ours, theirs


def pipeline_of(args: Namespace) -> "newsmill.Pipeline":
    return newsmill.Pipeline(args.lake, args.recipe, args.set, short_lived=True)


def show(args: Namespace, result: Result, as_text: Callable[[Result], str]) -> None:
    if args.json:
        print_json(result)
    else:
        print(as_text(result))
