"""What the launching process hands to every rank."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from newsmill.recipe.model import Training

BackendName = Literal["single", "horovod", "torch"]


class Plan(BaseModel):
    work: Path
    """Holds the tokenised splits, and receives `output/`."""
    model: str
    labels: list[str]
    backend: BackendName
    settings: Training

    @property
    def output(self) -> Path:
        return self.work / "output"
