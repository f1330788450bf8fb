"""A dataset's folder: its card, and the link to the current one."""

from pathlib import Path
from typing import Any

import yaml
from tabulate import tabulate

from newsmill import __version__
from newsmill.errors import NewsmillError
from newsmill.lake.lake import Lake
from newsmill.recipe.model import Recipe

CARD = "README.md"


def is_written(lake: Lake, version: str) -> bool:
    """The card is written last."""
    return bool(lake.fs.exists(lake.path("datasets", version, CARD)))


def write_card(lake: Lake, version: str, recipe: Recipe, assignment: dict[str, Any]) -> None:
    rows = assignment["rows"]
    # Without this list `datasets.load_dataset` would merge train_small into train.
    files = [{"split": name, "path": f"{name}/*.parquet"} for name, count in rows.items() if count]
    header = {"configs": [{"config_name": "default", "data_files": files}], "task_categories": ["text-classification"]}
    days = assignment["days"]
    table = [(name, count, *days.get(name, ("", ""))) for name, count in rows.items()]
    settings = recipe.model_dump(
        mode="json", include={"language", "tasks", "text", "filters", "labels", "dedup", "split"}
    )
    card = f"""---
{yaml.safe_dump(header)}---

# News dataset {version}

Made by newsmill {__version__} with the recipe `{recipe.name}`,
from version {lake.state.tables["articles"]} of the Delta table `articles`.
Split method: {assignment["method"]}. The small subsets repeat rows of `train` and `test`.
{recipe.description}

{tabulate(table, ["Folder", "Rows", "First day", "Last day"], "github")}

`gender`, where present, describes the form of the name in a byline. It says nothing about a person, is sometimes wrong,
and must not be used to label individuals.

The text belongs to its publishers. Check their terms before you pass it on.

## Recipe

```yaml
{yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)}```
"""
    lake.replace_file(f"datasets/{version}/{CARD}", card.encode())


def link_current(lake: Lake) -> None:
    if not (lake.is_local and lake.state.dataset):
        return
    link, target = Path(lake.path("dataset")), Path("datasets", lake.state.dataset)
    if link.is_symlink() and link.readlink() == target:
        return
    if link.exists() and not link.is_symlink():
        raise NewsmillError(f"{link} should be a link to {target}. Move it away and run the command again.")
    draft = link.with_suffix(".tmp")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target)
    draft.replace(link)
