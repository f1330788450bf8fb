"""Sends newsmill and the packages that it needs to a cluster's executors, which then need nothing but Python."""

import os
import sys
import tarfile
from collections.abc import Iterator
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

import platformdirs
from packaging.requirements import Requirement
from pyspark import SparkContext

from newsmill.code_version import source_files
from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.io.atomic import atomic_write

SETTING = "spark.newsmill.ship"
CHOICES = ("all", "code", "none")
NOT_SHIPPED = ("pyspark", "py4j", "openpyxl", "jinja2")
"""Spark brings the first two, and only the driver uses the others."""


def ship(context: SparkContext) -> None:
    """Sends what SETTING says, once: `all`, `code` for executors that have the packages, or `none`."""
    if (what := context.getConf().get(SETTING) or "all") not in CHOICES:
        raise NewsmillError(f"{SETTING} must be one of: {', '.join(CHOICES)}.")
    if any("/newsmill-" in archive for archive in context.listArchives):
        return
    archives = {"all": [source_files, _package_files], "code": [source_files], "none": []}[what]
    folders = []
    for find in archives:
        archive = _archived(dict(find()))
        context.addArchive(f"{archive}#{archive.stem}")
        folders.append(archive.stem)
    # Spark unpacks archives into each executor's working folder, and hands these variables to its Python workers.
    context.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [*folders, context.environment.get("PYTHONPATH")]))


def _package_files() -> Iterator[tuple[str, Path]]:
    found: dict[str, Distribution] = {}
    _add_requirements(distribution("newsmill"), {"s3", "hdfs"}, found)
    for package in found.values():
        for file in package.files or ():
            if ".." not in file.parts and "tests" not in file.parts[1:-1] and Path(file.locate()).is_file():
                yield file.as_posix(), Path(file.locate())


def _add_requirements(package: Distribution, extras: set[str], found: dict[str, Distribution]) -> None:
    for wanted in map(Requirement, package.requires or ()):
        applies = not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras))
        if applies and (name := wanted.name.lower()) not in (*found, *NOT_SHIPPED, "newsmill"):
            try:
                found[name] = distribution(name)
            except PackageNotFoundError:
                continue
            _add_requirements(found[name], wanted.extras, found)


def _archived(files: dict[str, Path]) -> Path:
    """Made once for each state of the files. It is not compressed, which would cost more time than sending it."""
    stamp = fingerprint([(name, file.stat().st_size, file.stat().st_mtime) for name, file in sorted(files.items())])
    archive = platformdirs.user_cache_path("newsmill", ensure_exists=True) / f"newsmill-{stamp[:12]}.tar"
    if not archive.exists():
        print(f"Packing {len(files):,} files for the executors (once)", file=sys.stderr)
        with atomic_write(archive) as draft, tarfile.open(draft, "w", dereference=True) as packed:
            for name, file in files.items():
                packed.add(file, name)
    return archive
