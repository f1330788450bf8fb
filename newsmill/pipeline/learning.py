"""`learn`: the layouts of the lake's sites, as a recipe that extends the lake's."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import indent
from typing import Any

import yaml

from newsmill.errors import NewsmillError
from newsmill.jobs.ingest import layouts
from newsmill.pipeline.workspace import Workspace
from newsmill.recipe.loading import load_site
from newsmill.recipe.model import Recipe
from newsmill.recipe.overrides import section_of
from newsmill.recipe.sites import Layout, Site
from newsmill.udfs.layouts.learning import MIN_PAGES, Learnt

HEADER = """\
# Layouts learnt from the lake's pages. Edit them as docs/site-rules.md says, and use them with
#   newsmill run --recipe THIS_FILE --lake LAKE
# `agreement` is with the reader without rules, on the pages of the sample that the layout matches.
"""


def learnt_recipe(work: Workspace) -> str:
    work.bring_up_to_date("ingest")
    found = layouts.learn(work.tables(), work.recipe)
    if not any(found.values()):
        raise NewsmillError(
            f"No layout was learnt. That takes {MIN_PAGES} pages of one layout that no rule reads yet, "
            "in archives that are still where `ingest` read them."
        )
    # A recipe that is named takes the place of the lake's `--set` values, so it must hold those too.
    overridden = {section_of(override) for override in work.overrides} - {"sites"}
    settings = work.recipe.model_dump(mode="json", include={*overridden, "other_hosts"})
    sites = "".join(_site_entry(site, found.get(site.source, [])) for site in _sites(work.recipe, found))
    return f"{HEADER}{_as_yaml({'extends': work.recipe_origin} | settings)}sites:\n{sites}"


def _sites(recipe: Recipe, found: Mapping[str, Sequence[Learnt]]) -> Iterator[Site]:
    """A site takes in its subdomains, so one that is a source of its own must be listed to stay one."""
    yield from recipe.sites
    known = {site.source for site in recipe.sites}
    new = [source for source, learnt in found.items() if learnt and source not in known]
    subdomains = tuple(f".{source}" for source in new)
    for source in found:
        if source in new or (source not in known and source.endswith(subdomains)):
            yield Site(source=source, hosts=[source])


def _site_entry(site: Site, learnt: Sequence[Learnt]) -> str:
    if not learnt and _is_known_by_name(site):
        return indent(_as_yaml([site.source]), "  ")
    text = _as_yaml([site.model_dump(mode="json", exclude_defaults=True, exclude={"layouts"})])
    entries = [_as_yaml([_in_short(layout)]) for layout in site.layouts]
    entries += [
        f"# {pages} pages, agreement {agreement:.2f}\n{_as_yaml([_in_short(layout)])}"
        for layout, pages, agreement in learnt
    ]
    return indent(text + (f"  layouts:\n{indent(''.join(entries), '    ')}" if entries else ""), "  ")


def _is_known_by_name(site: Site) -> bool:
    try:
        return load_site(site.source) == site
    except NewsmillError:
        return False


def _in_short(layout: Layout) -> dict[str, Any]:
    def short(value: Any) -> Any:
        is_one_selector = isinstance(value, list) and len(value) == 1 and value[0].keys() == {"select"}
        return value[0]["select"] if is_one_selector else value

    return {key: short(value) for key, value in layout.model_dump(mode="json", exclude_defaults=True).items()}


def _as_yaml(value: object) -> str:
    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=1 << 30)
