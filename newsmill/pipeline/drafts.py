"""Files that newsmill begins and the user edits: a recipe, and a category map."""

import json
from collections import Counter
from collections.abc import Sequence

from babel import Locale
from babel.core import get_global

from newsmill.errors import NewsmillError
from newsmill.folding import fold
from newsmill.lake.lake import Lake
from newsmill.recipe.loading import load_site, with_overrides
from newsmill.recipe.model import Labels, Recipe, Training
from newsmill.recipe.sites import Site, is_language
from newsmill.udfs.labels.categories import url_sections
from newsmill.udfs.labels.gender import LANGUAGES as GENDER_LANGUAGES
from newsmill.udfs.urls.domains import own_labels

SPOKEN_IN_MANY_ZONES = ("es", "ar")


def draft_recipe(sites: Sequence[str], language: str, timezone: str | None = None) -> str:
    """The text of a commented recipe. A site is a host, a host with a path, or a file of rules."""
    entries = [entry for site in ([sites] if isinstance(sites, str) else sites) for entry in site.split(",")]
    if not entries:
        raise NewsmillError("Name at least one site, as in: newsmill init example.com --language de")
    if not is_language(language):
        raise NewsmillError(f"{language!r} is not a language code such as de, cs or uk.")
    timezone = timezone or _usual_timezone(language)
    with_overrides({"name": "draft", "language": language, "timezone": timezone}, (), "from `init`")
    tasks = ["source"] * (len(entries) > 1) + ["category"] + ["gender"] * (language in GENDER_LANGUAGES) + ["weekday"]
    site_lines = "\n".join(_site_entry(entry, load_site(entry)) for entry in entries)
    defaults = Recipe(name="")
    return f"""# Try it small: newsmill run --recipe THIS_FILE --lake lakes/mine --limit 500
# Every setting is explained in docs/recipes.md.

# Subdomains count as part of a site. `names` are what the outlet calls itself; they are never taken for authors.
# A site needs no rules, but where the fields come out wrong, add `layouts` (docs/site-rules.md).
sites:
{site_lines}

# {Locale.parse(language).english_name}. Articles in other languages are rejected.
language: {_quoted(language)}
# The publishers' time zone decides the date and weekday. With null, each page's own clock is taken as written.
timezone: {timezone or "null"}

# The labels to learn. Any column of `articles` can be one.
tasks: [{", ".join(tasks)}]

filters:
  # Years or dates of publication. Crawls from the first of them on are searched.
  published_from: null
  published_to: null
  min_content_length: {defaults.filters.min_content_length}

labels:
  # With null, categories are the sites' own sections. `newsmill categories` drafts a map that merges them.
  category_map: {"cze-nec" if language == "cs" else "null"}

crawl:
  # An address at which Common Crawl's operators can reach you.
  contact: null
  requests_per_second: {defaults.crawl.requests_per_second}

training:
  # A multilingual encoder. One trained on your language alone usually does better.
  model: {Training().model}
"""


def draft_category_map(lake: Lake, settings: Labels) -> str:
    """The current map, if any, with a class for each section that it lacks. Rare sections are left as comments."""
    counts: Counter[str] = Counter()
    for batch in lake.arrow_dataset("articles").to_batches(["category_raw", "category", "url"]):
        sections = (
            row["category_raw"] or row["category"] or next(iter(url_sections(row["url"] or "")), "")
            for row in batch.to_pylist()
        )
        counts.update(filter(fold, sections))
    current = settings.category_map
    classes = dict(current.classes) if current else {}
    known = {fold(value) for label, values in classes.items() for value in (label, *values)} | set(
        map(fold, current.none if current else ())
    )
    spellings: dict[str, str] = {}
    sizes: Counter[str] = Counter()
    for section, count in counts.most_common():
        if fold(section) not in known:
            sizes[spellings.setdefault(fold(section), section)] += count
    if not sizes and not classes:
        raise NewsmillError(
            "No article has a category, a breadcrumb or a section in its URL, so there is nothing to map."
        )
    lines = [f"  {_quoted(label)}: {_quoted(values)}" for label, values in classes.items()]
    lines += [
        f"  {'# ' * (size < settings.min_category_size and place > 0)}{_quoted(section)}: []  # {size:,} articles"
        for place, (section, size) in enumerate(sizes.most_common())
    ]
    patterns = {label: pattern.pattern for label, pattern in current.patterns.items()} if current else {}
    return "\n".join(
        [
            "# Each class lists the sections that belong to it, besides its own name. Case and accents do not matter.",
            "# Merge by moving a name into another class's list, then name this file as labels.category_map.",
            "classes:",
            *lines,
            f"patterns: {_quoted(patterns)}",
            "# Sections that say nothing of the topic.",
            f"none: {_quoted(current.none if current else [])}\n",
        ]
    )


def _site_entry(entry: str, site: Site) -> str:
    if site.names:
        return f"  - {_quoted(entry if entry.endswith('.yaml') else site.source)}  # known as {', '.join(site.names)}"
    names = [own_labels(site.hosts[0])[-1].replace("-", " ").title(), site.hosts[0]]
    path = f"\n    path: {_quoted(site.path)}" if site.path else ""
    return f"  - source: {_quoted(site.source)}\n    hosts: {_quoted(site.hosts)}{path}\n    names: {_quoted(names)}"


def _usual_timezone(language: str) -> str | None:
    """The zone of the language's main country, where that settles it."""
    country = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    zones = sorted(get_global("territory_zones").get(country, ()))
    # CLDR names one place for each of Windows's zones, which leaves out exclaves such as Europe/Busingen.
    main = [zone for zone in zones if zone in get_global("windows_zone_mapping").values()] or zones[:1]
    return main[0] if len(zones) <= 2 and len(main) == 1 and language not in SPOKEN_IN_MANY_ZONES else None


def _quoted(value: object) -> str:
    """JSON is YAML, and keeps a section called "no" or "2024" a string."""
    return json.dumps(value, ensure_ascii=False)
