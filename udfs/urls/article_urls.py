"""Tells from a URL alone that a page is no article, which saves downloading or parsing it."""

import re

from newsmill.recipe.sites import Site

# A word such as "tag" counts only near the end: /category/sport/some-story is an article on many sites.
NEVER_ARTICLE = re.compile(
    r"""^https?://[^/?#]+(?:
        /*(?:(?:index|default)\.\w+)?(?:\?utm_[^#]*)?(?:\#(?![!/]).*)?$
      | [^?#]*?/(?:tags?|tagy|search|hledani|hledat|suche|recherche|buscar|login|signin|register|feed|rss)
            (?:\.\w+|/[^/?#]*)?/?(?:[?#]|$)
      | /(?:[a-z]{2}/)?(?:category|categories|topics?)(?:/[^/?#\d]*)?/?(?:[?#]|$)
      | /(?:[a-z]{2}/)?(?:authors?|autor|autori|section|sekce|rubrika)(?:/[^/?#]*)?/?(?:[?#]|$)
      | [^?#]*/(?:page|strana|seite)[/-]\d{1,4}/?(?:[?#]|$)
      | [^#]*[?&](?:paged|replytocom|search)=
      | /*\?(?:s|q|page)=
    )""",
    re.VERBOSE | re.IGNORECASE,
)
PAGINATION = re.compile(r"^[^?#\d]*\?(?:[^#\d]*&)?(?:page|strana|offset|start)=\d+(?:&[^#\d]*)?(?:#|$)")
"""A page number with no other number, such as an article's id, beside it."""
SLUG = re.compile(r"(?:[^/?#-]+-){3}")


def is_other_edition(url: str, site: Site | None) -> bool:
    return bool(site and site.other_editions and site.other_editions.search(url))


def url_problem(url: str, site: Site | None) -> str | None:
    """The site's own patterns decide where it has them; otherwise home pages, tags, search and pagination go."""
    for reason, pattern in site.reject_urls.items() if site else ():
        if pattern.search(url):
            return reason
    if site and site.article_url:
        is_article = bool(site.article_url.search(url))
    else:
        path = "/".join(url.split("/", 3)[3:])
        is_article = not (NEVER_ARTICLE.match(url) or (PAGINATION.match(path) and not SLUG.search(path)))
    return None if is_article else "not_article_url"
