"""`compact` and `recover`."""

from argparse import Namespace

from newsmill.cli.shared import Commands, add_command, pipeline_of, show, whole_number
from newsmill.cli.status import format_status


def add_commands(commands: Commands) -> None:
    compact = add_command(commands, "compact", _compact, "merge small files, and delete versions that no dataset cites")
    compact.add_argument(
        "--keep-hours", type=whole_number, default=1, metavar="N", help="spare newer ones (default: 1)"
    )
    add_command(commands, "recover", _recover, "rebuild a lost state.json from the lake's tables")


def _compact(args: Namespace) -> None:
    summary = "The tables had {files_before:,} files of {bytes_before:,} bytes, and now have {files:,} of {bytes:,}."
    show(args, pipeline_of(args).compact(args.keep_hours), summary.format_map)


def _recover(args: Namespace) -> None:
    show(args, pipeline_of(args).recover(), format_status)
