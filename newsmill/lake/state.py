"""The one small record that says which table versions are the lake, and what they were made from."""

from typing import Any

from pydantic import BaseModel, Field

FORMAT_VERSION = 2


class RememberedRecipe(BaseModel):
    origin: str
    overrides: list[str]
    values: dict[str, Any]
    """The recipe as last loaded, for when its file is gone."""


class StageRecord(BaseModel):
    inputs: str
    """A fingerprint of everything that the stage's result depends on."""
    summary: dict[str, Any]


class State(BaseModel):
    format: int = FORMAT_VERSION
    recipe: RememberedRecipe | None = None
    tables: dict[str, int] = Field(default={})
    stages: dict[str, StageRecord] = Field(default={})
    dataset: str | None = None
