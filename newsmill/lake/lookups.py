"""Which sites have been looked up in which crawls, and under what URL rules."""

from newsmill.hashing import fingerprint
from newsmill.lake.lake import Lake
from newsmill.lake.state import StageRecord
from newsmill.recipe.model import Recipe
from newsmill.recipe.sites import Site
from newsmill.stages import STAGES


def looked_up(lake: Lake) -> dict[str, dict[str, str]]:
    return lake.state.stages["discover"].summary if "discover" in lake.state.stages else {}


def missing_lookups(lake: Lake, crawls: list[str], recipe: Recipe) -> dict[str, list[Site]]:
    rules, done = {site.source: _url_rules(site, recipe) for site in recipe.sites}, looked_up(lake)
    missing = {
        crawl: [site for site in recipe.sites if done.get(crawl, {}).get(site.source) != rules[site.source]]
        for crawl in crawls
    }
    return {crawl: sites for crawl, sites in missing.items() if sites}


def record_lookup(lake: Lake, crawl: str, sites: list[Site], recipe: Recipe) -> None:
    done = looked_up(lake)
    summary = done | {crawl: done.get(crawl, {}) | {site.source: _url_rules(site, recipe) for site in sites}}
    lake.publish("captures", stages={"discover": StageRecord(inputs="", summary=summary)})


def _url_rules(site: Site, recipe: Recipe) -> str:
    """The rules of this source, and the hosts that other sources take out of its subdomains."""
    own = [
        other.model_dump(mode="json", include={"hosts", "path", "other_editions", "article_url", "reject_urls"})
        for other in recipe.sites
        if other.source == site.source
    ]
    parents = tuple(f".{host}" for rules in own for host in rules["hosts"])
    taken_out = sorted(host for other in recipe.sites for host in other.hosts if host.endswith(parents))
    return fingerprint(own, taken_out, *STAGES["discover"].later_revision)[:8]
