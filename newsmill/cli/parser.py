"""Puts the commands together. Each module adds its own, with a function that takes the parsed flags."""

import argparse

from newsmill import __version__
from newsmill.cli import drafts, evaluate, export, extract, housekeeping, leaks, predict, queries, run, status, train


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="newsmill",
        description="Turn web archives into clean news datasets, and train classifiers on them.",
        epilog="Try: newsmill run --recipe sample --lake lakes/sample",
    )
    parser.add_argument("--version", action="version", version=f"newsmill {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in (run, leaks, export, train, evaluate, predict, status, queries, extract, drafts, housekeeping):
        module.add_commands(commands)
    return parser
