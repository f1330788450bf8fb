"""Whether a text speaks of a paid subscription, in any of the listed languages."""

import re
from functools import cache
from importlib.resources import files

import yaml

FREE = re.compile("youtube|telegram|viber|whatsapp|facebook|instagram|twitter|podcast|newsletter|rss", re.IGNORECASE)
"""Subscribing to one of these costs nothing."""


def speaks_of_subscribing(text: str) -> bool:
    return bool(_subscription_words().search(text.lower())) and not FREE.search(text)


@cache
def _subscription_words() -> re.Pattern[str]:
    stems = yaml.load(files("newsmill.conf").joinpath("subscription_words.yaml").read_bytes(), yaml.BaseLoader)
    return re.compile("|".join(re.escape(stem) for of_language in stems.values() for stem in of_language))
