"""Maps the top-level folders under the one import name. Everything else is in pyproject.toml."""

from setuptools import find_packages, setup

FOLDERS = {"newsmill": "newsmill"} | {f"newsmill.{name}": name for name in ("udfs", "jobs", "training", "conf")}

setup(
    package_dir=FOLDERS,
    packages=[
        *FOLDERS,
        *(f"{package}.{inner}" for package, folder in FOLDERS.items() for inner in find_packages(folder)),
    ],
    package_data={"": ["*.yaml", "py.typed"], "newsmill.conf": ["*/*.yaml"], "newsmill.report": ["templates/*"]},
)
