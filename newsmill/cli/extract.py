"""`extract` and `gender`: what newsmill makes of a page or a byline, without Spark or a lake."""

import io
import sys
from argparse import Namespace

from tabulate import tabulate

import newsmill
from newsmill.cli.shared import Commands, add_command, show
from newsmill.errors import NewsmillError
from newsmill.io.printing import print_json, printable
from newsmill.rows import Result

FIELDS = ("headline", "brief", "authors", "category", "published", "keywords", "comments", "content")


def add_commands(commands: Commands) -> None:
    extract = add_command(
        commands, "extract", _extract, "print each page's fields as a JSON line, without Spark", lake=False
    )
    extract.add_argument("files", nargs="+", metavar="FILE", help="archives, or pages saved as .html")
    extract.add_argument("--no-rules", action="store_true", help="ignore the site rules")
    extract.add_argument("--explain", action="store_true", help="show which rule or source gave each field")
    gender = add_command(
        commands, "gender", _gender, "print the textual gender of each byline on standard input", lake=False
    )
    gender.add_argument("--language", required=True, choices=["cs", "uk"])


def _extract(args: Namespace) -> None:
    for page in newsmill.extract(args.files, args.recipe, args.set, use_rules=not args.no_rules):
        if args.explain:
            show(args, page, _explain)
        else:
            print_json(page)


def _gender(args: Namespace) -> None:
    bylines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig")
    try:
        for result in newsmill.genders(bylines, args.language, args.recipe, args.set):
            show(args, result, "{gender}".format_map)
    except UnicodeError as error:
        raise NewsmillError("The bylines are not UTF-8 text. Save them as UTF-8.") from error


def _explain(page: Result) -> str:
    title = "\n".join(map(printable, filter(None, [page["url"], f"File: {page['file']}"])))
    lines = [title]
    if page["reason"]:
        lines.append(f"Not an article: {': '.join(filter(None, [page['reason'], page['reason_detail']]))}")
    if not page["rule"]:
        return "\n".join([*lines, ""])
    rows = [
        (
            field,
            printable(page["field_sources"].get(field, "not found"), 45),
            printable(page[field] if page[field] is not None else "", 70),
        )
        for field in FIELDS
    ]
    lines += [f"Read by: {page['rule']}", *map(printable, page["unmatched_layouts"] or ())]
    lines.append(tabulate(rows, ["Field", "From", "Value"], disable_numparse=True))
    if content := page["content"]:
        lines.append(f"The content has {len(content):,} characters, and ends: {printable(content[-70:])}")
    return "\n".join([*lines, ""])
