"""Finds the body of an article on a page that no layout describes."""

from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsmill.recipe.sites import Layout

GENERIC_LAYOUT = Layout.model_validate(
    {
        "name": "generic",
        "content": "[itemprop=articleBody]",
        "drop": "h1, header, footer, form",
        "headline": ["article h1", "h1"],
    }
)
MIN_PARAGRAPH_LENGTH = 60


def find_body(tree: LexborHTMLParser) -> LexborNode | None:
    """The element marked as the body, or else the one that directly holds the most prose."""
    if marked := tree.css_first(GENERIC_LAYOUT.content):
        return marked
    prose: Counter[int] = Counter()
    holders: dict[int, LexborNode] = {}
    for paragraph in tree.css("p"):
        length, holder = len(paragraph.text(strip=True)), paragraph.parent
        if length < MIN_PARAGRAPH_LENGTH or not holder:
            continue
        # Some sites wrap each paragraph in an element of its own.
        if holder.parent and not paragraph.next and not paragraph.prev:
            holder = holder.parent
        prose[holder.mem_id] += length
        holders[holder.mem_id] = holder
    return holders[prose.most_common(1)[0][0]] if prose else None
