"""The readable text of an element, one paragraph a line."""

from selectolax.lexbor import LexborNode

BLOCKS = "p, div, br, h1, h2, h3, h4, h5, h6, li, dt, dd, td, th, blockquote, pre, section, ul, ol, table"
NEVER_TEXT = (
    "script, style, noscript, iframe, object, svg, video, audio, button, select, textarea, figure:not(:has(table)), "
    "figcaption, aside, nav, [hidden], .twitter-tweet, .instagram-media"
)
# Line breaks in the source mean nothing, so paragraphs are marked with a character that pages do not use.
BREAK = "\ufdd0"


def remove(root: LexborNode, selector: str) -> None:
    # Innermost first, so that no node is touched after its parent has gone.
    for node in reversed(root.css(selector)):
        if node.mem_id != root.mem_id:
            node.decompose()


def paragraphs(root: LexborNode, drop: str | None = None) -> str:
    """Changes the tree, so read every other field first."""
    remove(root, f"{NEVER_TEXT}, {drop}" if drop else NEVER_TEXT)
    for block in root.css(BLOCKS):
        block.insert_before(BREAK)
        block.insert_after(BREAK)
    return root.text().replace("\n", " ").replace("\r", " ").replace(BREAK, "\n")


def line(node: LexborNode, drop: str | None = None) -> str:
    """The value of a short field: what the markup gives for machines, or else the visible text."""
    if value := node.attrs.get("content") or node.attrs.get("datetime"):
        return value
    if drop:
        remove(node, drop)
    for inner in list(node.traverse()):
        if inner.tag in ("br", "script", "style") and inner.mem_id != node.mem_id:
            inner.replace_with(" ")
    return " ".join(node.text().split())
