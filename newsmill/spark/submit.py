"""The spark-submit command for a command of newsmill's, with the jars that it needs."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from newsmill.errors import NewsmillError
from newsmill.lake.lake import Lake
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.recipe.loading import experiment_overrides
from newsmill.spark.jars import jar_paths, spark_submit
from newsmill.spark.needs import needed_jars
from newsmill.spark.s3_access import lend_credentials_to_sdk_1

FLAGS_WITHOUT_VALUE = ("--verbose", "-v", "--supervise", "--load-spark-defaults")


def submit_command(arguments: Sequence[str], parse: Callable[[list[str]], Mapping[str, Any]]) -> list[str]:
    """What stands before newsmill's command is Spark's, and `parse` reads the rest. The user's own jars stay."""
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
    needs = _needed_jars(rest, parse(rest))
    if "s3" in needs:
        lend_credentials_to_sdk_1()
    jars = ",".join([*_own_jars(options), *map(str, jar_paths("delta", *needs))])
    main = Path(__file__).parents[1] / "__main__.py"
    return [str(spark_submit()), *(part for option in options for part in option), "--jars", jars, str(main), *rest]


def _needed_jars(command: list[str], args: Mapping[str, Any]) -> list[str]:
    """No jar can be added once Java runs, so the recipe is worked out here as the command will work it out."""
    # Any address counts, also one inside a query.
    addresses = re.findall(r"\w+://", " ".join(command))
    if not args.get("lake"):
        return needed_jars(addresses)
    is_baseline = args["command"] == "baseline" and args["experiment"]
    overrides = [*(experiment_overrides(args["experiment"], "baseline") if is_baseline else ()), *args["set"]]
    remembered = None if args["command"] == "recover" else Lake(args["lake"]).state.recipe
    recipe, _ = choose_recipe(remembered, args["recipe"], overrides)
    return needed_jars([*addresses, *recipe.inputs], recipe)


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
