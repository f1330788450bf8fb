"""`bin/submit`: runs a command through spark-submit."""

import os
import sys
from collections.abc import Sequence
from typing import Any

from newsmill.cli.parser import build_parser
from newsmill.errors import is_the_users_to_fix
from newsmill.io.proxies import export_system_proxies
from newsmill.spark.submit import submit_command


def parse_command(command: Sequence[str]) -> dict[str, Any]:
    return vars(build_parser().parse_args(command))


if __name__ == "__main__":
    try:
        command = submit_command(sys.argv[1:], parse_command)
    except Exception as error:
        if not is_the_users_to_fix(error):
            raise
        sys.exit(f"newsmill: {error}")
    export_system_proxies()
    os.environ.setdefault("PYSPARK_DRIVER_PYTHON", sys.executable)
    os.execv(command[0], command)
