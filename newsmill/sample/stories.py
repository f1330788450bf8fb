"""Generates the sample's articles from templates."""

import random
import re
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import yaml

REGIONS, LOCAL_WEIGHT = 3, 6


@dataclass(frozen=True)
class Story:
    category: str
    headline: str
    brief: str
    paragraphs: tuple[str, ...]


class StoryWriter:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._phrases: dict[str, Any] = yaml.safe_load((files("newsmill.sample") / "phrases.yaml").read_bytes())
        self.categories = list(self._phrases["topics"])

    def story(self, category: str, region: int = 0) -> Story:
        # An outlet writes mostly of its own region, which is an honest sign of the source.
        local = {"town": self._phrases["town"] + self._phrases["town"][region::REGIONS] * LOCAL_WEIGHT}
        words = self._phrases | local | self._phrases["topics"][category]
        # Stories stray into a second topic, as real ones do, so that the task is not trivial.
        aside = words | self._phrases["topics"][self._rng.choice(self.categories)]
        sentences = [self._fill(line, words) for line in self._rng.sample(words["sentences"], 3)]
        sentences += [self._fill(line, aside) for line in self._rng.sample(aside["sentences"], 2)]
        sentences += [self._fill(line, words) for line in self._rng.sample(words["common"], 3)]
        self._rng.shuffle(sentences)
        return Story(
            category,
            headline=self._fill("{town}: {actor} {action} {thing}", words),
            brief=self._fill("{who} {said} {when} that the news about {thing} in {town} was {mood}.", words),
            paragraphs=tuple(" ".join(sentences[start : start + 2]) for start in range(0, len(sentences), 2)),
        )

    def foreign_paragraphs(self) -> tuple[str, ...]:
        return tuple(self._fill(line, self._phrases) for line in self._phrases["foreign"])

    def _fill(self, template: str, words: dict[str, Any]) -> str:
        def draw(slot: re.Match[str]) -> str:
            return str(self._rng.randrange(12, 900) if slot[1] == "number" else self._rng.choice(words[slot[1]]))

        return re.sub(r"\{(\w+)\}", draw, template)
