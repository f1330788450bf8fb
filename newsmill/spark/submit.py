"""Runs a command through spark-submit, with the jars that it needs. `bin/submit` calls this."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import newsmill
from newsmill.errors import NewsmillError
from newsmill.spark.jars import jar_paths, spark_submit

FLAGS_WITHOUT_VALUE = ("--verbose", "-v", "--supervise", "--load-spark-defaults")


def submit_command(arguments: Sequence[str]) -> list[str]:
    """What stands before newsmill's command is Spark's. The user's own jars stay, wherever they are named."""
    options, rest = list[tuple[str, ...]](), list(arguments)
    while rest and rest[0].startswith("-"):
        name, equals, value = rest.pop(0).partition("=")
        options.append(
            (name,) if name in FLAGS_WITHOUT_VALUE or not (equals or rest) else (name, value if equals else rest.pop(0))
        )
    if ("--deploy-mode", "cluster") in options or not rest:
        raise NewsmillError(
            "Usage: bin/submit [SPARK OPTION ...] COMMAND --lake ... The driver runs here, in client mode."
        )
    needs = [need for need, sign in (("s3", "s3a?://"), ("spark-nlp", "spark-nlp")) if re.search(sign, " ".join(rest))]
    jars = ",".join([*_own_jars(options), *map(str, jar_paths("delta", *needs))])
    main = Path(newsmill.__file__).with_name("__main__.py")
    return [str(spark_submit()), *(part for option in options for part in option), "--jars", jars, str(main), *rest]


def _own_jars(options: list[tuple[str, ...]]) -> list[str]:
    """From the flag, or else the setting, or else the file of defaults, as spark-submit itself chooses."""
    flags = {option[0]: option[-1] for option in options}
    defaults = Path(
        flags.get("--properties-file")
        or Path(os.environ.get("SPARK_CONF_DIR") or spark_submit().parents[1] / "conf", "spark-defaults.conf")
    )
    lines = defaults.read_text(encoding="utf-8").splitlines() if defaults.is_file() else []
    lines += [option[-1] for option in options if option[0] in ("--conf", "-c")]
    named = [found[1] for line in lines if (found := re.match(r"\s*spark\.jars[\s=:]+(\S.*)", line))]
    return [flags["--jars"]] if "--jars" in flags else named[-1:]


if __name__ == "__main__":
    try:
        command = submit_command(sys.argv[1:])
    except NewsmillError as error:
        sys.exit(f"newsmill: {error}")
    os.environ.setdefault("PYSPARK_DRIVER_PYTHON", sys.executable)
    os.execv(command[0], command)
