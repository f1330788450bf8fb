"""`init`, `categories` and `learn`: files that newsmill begins and the user edits."""

import sys
from argparse import Namespace

import newsmill
from newsmill.cli.shared import Commands, add_command, pipeline_of
from newsmill.io.atomic import new_text_file


def add_commands(commands: Commands) -> None:
    init = add_command(commands, "init", _init, "write a commented recipe for new sites", lake=False, recipe=False)
    init.add_argument("sites", nargs="*", metavar="SITE", help="a host such as example.com, or example.com/news")
    init.add_argument("--language", required=True, metavar="CODE", help="such as de")
    init.add_argument("--timezone", metavar="ZONE", help="default: the usual one for the language")
    categories = add_command(commands, "categories", _categories, "draft a category map from the sections in the lake")
    learn = add_command(commands, "learn", _learn, "draft site rules from the pages in the lake")
    for writer in (init, categories, learn):
        writer.add_argument("--output", metavar="FILE", help="a new file (default: standard output)")


def _init(args: Namespace) -> None:
    _write(newsmill.draft_recipe(args.sites, args.language, args.timezone), args.output)


def _categories(args: Namespace) -> None:
    _write(pipeline_of(args).draft_category_map(), args.output)


def _learn(args: Namespace) -> None:
    _write(pipeline_of(args).learn(), args.output)


def _write(text: str, output: str | None) -> None:
    if not output:
        print(text, end="")
        return
    with new_text_file(output) as file:
        file.write(text)
    print(f"Wrote {output}", file=sys.stderr)
