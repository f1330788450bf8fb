"""The model of a recipe. Its defaults are the `generic` recipe; docs/recipes.md explains each key."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from newsmill.folding import fold
from newsmill.recipe.base import Settings, Timezone
from newsmill.recipe.sites import Site

Share = Annotated[float, Field(ge=0, le=1)]
LABELS = ("source", "category", "gender", "weekday")
Task = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
"""One of LABELS, or any other column."""
Tokenizer = Literal["fast", "toktok"]


OFFICIAL_BASES = ("https://data.commoncrawl.org", "s3://commoncrawl", "s3a://commoncrawl")
# A bare year means all of it.
FirstDay = Annotated[date, BeforeValidator(lambda value: date(value, 1, 1) if isinstance(value, int) else value)]
LastDay = Annotated[date, BeforeValidator(lambda value: date(value, 12, 31) if isinstance(value, int) else value)]


COUNTRIES_FOR_LANGUAGES = {"cz": "cs", "ua": "uk", "dk": "da", "jp": "ja", "cn": "zh", "gr": "el", "nb": "no"}


def _not_a_country(code: str) -> str:
    if code in COUNTRIES_FOR_LANGUAGES:
        raise ValueError(f"write {COUNTRIES_FOR_LANGUAGES[code]!r} for this language, not {code!r}")
    return code


class Crawl(Settings):
    base_url: Annotated[str, Field(pattern=r"^\w+://."), AfterValidator(lambda url: url.rstrip("/"))] = OFFICIAL_BASES[
        0
    ]
    crawl_list_url: str | None = None
    index: Literal["auto", "static", "columnar"] = "auto"
    crawls: list[Annotated[str, Field(pattern=r"^[\w-]+$")]] = Field(default=[])
    crawled_from: FirstDay | None = None
    crawled_to: LastDay | None = None
    news_months: list[Annotated[str, Field(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]] = Field(default=[])
    listings: list[str] = Field(default=[])
    limit: PositiveInt | None = None
    per_site_and_year: PositiveInt | None = None
    seed: int = 0
    captures_per_article: PositiveInt = 3
    requests_per_second: Annotated[float, Field(gt=0, le=1_000_000)] = 5
    contact: Annotated[str, Field(pattern=r"^[ -~]+$")] | None = None
    tasks: PositiveInt | None = None
    connections: Annotated[int, Field(gt=0, le=256)] = 16
    backoff_seconds: PositiveFloat = 1
    commit_seconds: Annotated[float, Field(gt=0, le=60)] = 30

    @property
    def uses_columnar_index(self) -> bool:
        return self.index == "columnar" or (self.index == "auto" and self.base_url.startswith("s3"))

    def url(self, path: str) -> str:
        return path if "://" in path else f"{self.base_url}/{path}"

    @model_validator(mode="after")
    def _columnar_needs_storage(self) -> "Crawl":
        if self.index == "columnar" and self.base_url.startswith("http"):
            raise ValueError("the columnar index needs a base_url such as s3://commoncrawl")
        return self


class Filters(Settings):
    """Bounds are inclusive, and None switches one off."""

    excluded_sources: list[str] = Field(default=[])
    published_from: FirstDay | None = None
    published_to: LastDay | None = None
    min_language_share: Share | None = 0.7
    min_language_line_share: Share | None = None
    min_content_length: NonNegativeInt | None = 200
    min_headline_length: NonNegativeInt | None = None
    min_brief_length: NonNegativeInt | None = None
    min_mean_word_length: NonNegativeFloat | None = None
    min_words_per_character: Share | None = None
    max_words_per_character: Share | None = None
    max_symbol_ratio: Share | None = None
    headline_prefixes: list[Annotated[str, Field(min_length=1)]] = Field(default=[])
    headline_prefix_match: Literal["label", "start"] = "label"


class Text(Settings):
    tokenizer: Tokenizer = "fast"
    keep_paragraphs: bool = True
    tidy_headlines: bool = False


class CategoryMap(Settings):
    classes: dict[str, list[str]]
    patterns: dict[str, re.Pattern[str]] = Field(default={})
    none: list[str] = Field(default=[])

    model_config = Settings.model_config | {"coerce_numbers_to_str": True}

    @model_validator(mode="after")
    def _each_value_once(self) -> "CategoryMap":
        seen: dict[str, str] = {}
        for label, values in (*((name, [name, *values]) for name, values in self.classes.items()), ("none", self.none)):
            for value in values:
                if seen.setdefault(fold(value), label) != label:
                    raise ValueError(f"{value!r} stands under both {seen[fold(value)]} and {label}")
        if unknown := self.patterns.keys() - self.classes.keys():
            raise ValueError(f"the pattern for {min(unknown)} names no class")
        return self


class Labels(Settings):
    category_map: CategoryMap | None = None
    min_category_size: PositiveInt = 14
    genders_file: str | None = None


class Dedup(Settings):
    min_similarity: Share = 0.5


class Split(Settings):
    method: Literal["auto", "date", "stratified", "given"] = "auto"
    ratio: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (34, 3, 3)
    stratify_by: Task = "source"
    seed: int = 0
    train_small: NonNegativeInt = 50_000
    test_small: NonNegativeInt = 10_000
    test_human: NonNegativeInt = 100


class Baseline(Settings):
    max_features: PositiveInt = 200_000
    min_document_frequency: PositiveInt = 2
    c_grid: list[PositiveFloat] = Field(default=[10, 100], min_length=1)
    max_iterations: PositiveInt = 100


class Training(Settings):
    model: str = "FacebookAI/xlm-roberta-base"
    epochs: PositiveInt = 2
    batch_size: PositiveInt = 48
    micro_batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 3e-5
    warmup: Share = 0.1
    weight_decay: NonNegativeFloat = 0
    max_tokens: Annotated[int, Field(ge=4)] = 512
    max_steps: PositiveInt | None = None
    freeze_embeddings: bool = True
    backend: Literal["auto", "horovod", "torch"] = "auto"
    seed: int = 0


class Recipe(Settings):
    name: str
    description: str = ""
    sites: list[Site] = Field(default=[])
    other_hosts: Literal["keep", "skip"] = "keep"
    language: Annotated[str, Field(pattern="^[a-z]{2,3}$"), AfterValidator(_not_a_country)] | None = None
    timezone: Timezone | None = None
    inputs: list[str] = Field(default=[])
    tasks: list[Task] = Field(default=["source"], min_length=1)
    crawl: Crawl = Crawl()
    text: Text = Text()
    filters: Filters = Filters()
    labels: Labels = Labels()
    dedup: Dedup = Dedup()
    split: Split = Split()
    baseline: Baseline = Baseline()
    training: Training = Training()
    spark: dict[str, str | int | float | bool] = Field(default={})
