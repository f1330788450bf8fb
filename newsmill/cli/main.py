"""The entry point. Whatever a command needs is imported only once it has been chosen, so that --help is instant."""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

from newsmill.cli.parser import build_parser
from newsmill.errors import INTERRUPTED, is_the_users_to_fix


def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with _quiet_interruptions():
            args.handler(args)
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("newsmill: interrupted. Run the same command to go on from the last finished step.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except Exception as error:
        if not is_the_users_to_fix(error):
            raise
        sys.exit(f"newsmill: {error}")


@contextmanager
def _quiet_interruptions() -> Iterator[None]:
    """Ctrl-C and SIGTERM end in KeyboardInterrupt, so that the lease is released and training ranks are stopped."""
    interrupted = False

    def interrupt(_signal: int, _frame: FrameType | None) -> None:
        nonlocal interrupted
        interrupted = True
        # Py4J logs a traceback for the call that is cut short, and other threads fail as Java goes away.
        logging.disable()
        threading.excepthook = lambda _: None
        raise KeyboardInterrupt

    earlier = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except Exception as error:
        # Libraries turn the interruption into errors of their own.
        if interrupted:
            raise KeyboardInterrupt from error
        raise
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
