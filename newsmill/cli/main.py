"""The entry point. Whatever a command needs is imported only once it has been chosen, so that --help is instant."""

import io
import os
import signal
import sys
from collections.abc import Sequence

from newsmill.cli.parser import build_parser
from newsmill.errors import INTERRUPTED, NewsmillError


def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    # As an exception, so that the lease is released and training ranks are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        from newsmill.cli.commands import COMMANDS

        COMMANDS[args.command](args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("newsmill: interrupted. Run the same command to go on from the last finished step.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except (NewsmillError, OSError) as error:
        sys.exit(f"newsmill: {error}")
