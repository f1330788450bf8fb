"""Reads a page that no rule describes, from its metadata and its structure, and judges whether it is an article."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from newsmill.udfs.extraction.blocks import Block, FlatPage, flatten
from newsmill.udfs.extraction.metadata import TITLE_SUFFIX, Candidate, Metadata
from newsmill.udfs.extraction.structure import find_structure, length_of, letters_of
from newsmill.udfs.extraction.text import line
from newsmill.udfs.urls.keys import host_of

BYLINE_NAMES = re.compile(r"author|autor|byline|writer")
BYLINE_LABEL = re.compile(
    r"^(?:(?:written |posted |story |words )?by|von|par|por|di|av|af|door|text|auto\w+|автор\w*)\b\W*", re.IGNORECASE
)
BYLINE_JOINT = re.compile(r"\s(?:and|und|et|og|och|&|/|\|)\s")
DATE_NAMES = re.compile(r"date|datum|time|publish|posted")
MODIFIED = re.compile(
    r"updat|modifi|edited|aktuali[sz]|actuali[sz]|atualiz|aggiorn|mis à jour|bijgewerkt|o[pb]+dater|uppdater|güncel"
    r"|оновлен|обновлен|змінено|更新|수정",
    re.IGNORECASE,
)
DATE_IN_URL = re.compile(r"(?<!\d)((?:19|20)\d\d)([/-]?)(0[1-9]|1[0-2])\2([0-3]\d)(?!\d)")
ARTICLE_URL = re.compile(r"\d{5}|(?:[-_][^\W_]+){3}[^/]*/?$")
PAYWALL_NAMES = re.compile(r"pay-?wall|premium-(?:wall|lock|gate)|subscri\w+-(?:only|wall|required)|(?<![a-z])locked")
MIN_BODY_LENGTH = 140
MIN_UNDECLARED_LENGTH = 400
MAX_NOTICE_LENGTH = 700
MAX_TEASER_LENGTH = 1500
"""Many sites mark an article as paid and still send all of it."""


class GenericPage:
    name = "generic"
    is_teaser = False

    def __init__(self, tree: LexborHTMLParser, metadata: Metadata, url: str) -> None:
        self._tree, self._metadata, self._url = tree, metadata, url
        self._declared_body = metadata.first("content") or ""
        self._titles = [(source, values[0]) for source, values in metadata.candidates("headline") if values]
        self._titles += [("title", title.text())] if (title := tree.css_first("title")) else []
        self._page = flatten(tree.body) if tree.body else FlatPage()
        self._found = find_structure(
            self._page, [text for _, text in self._titles], metadata.first("brief"), self._declared_body
        )
        self._length = sum(length_of(block.text) for block in self._found.body)

    def problem(self, *, is_dated: bool) -> str | None:
        found, metadata = self._found, self._metadata
        length = max(self._length, length_of(self._declared_body))
        if self._tree.css_first("[itemtype$=LiveBlogPosting]"):
            return "live_blog"
        if length < MAX_TEASER_LENGTH and (metadata.is_paywalled or self._ends_at_paywall()):
            return "paywall"
        if length < MIN_BODY_LENGTH:
            return "no_content" if metadata.has_article_schema else "not_article"
        if metadata.has_article_schema:
            return None
        # Without the page's own word for it, it must look like an article: titled, dated, and mostly one text.
        signs = (
            bool(found.headline),
            is_dated,
            metadata.declares_article,
            length >= 3 * MIN_UNDECLARED_LENGTH,
            bool(ARTICLE_URL.search(self._url)),
        )
        is_short = length < MIN_UNDECLARED_LENGTH and not (found.headline and is_dated)
        return "not_article" if sum(signs) < 2 or is_short or found.is_scattered else None

    def candidates(self, field: str) -> Iterator[Candidate]:
        found = self._found
        if field == "content":
            # Pages that scripts put together send their text only as metadata.
            if self._length < max(MIN_BODY_LENGTH, length_of(self._declared_body) / 4):
                yield from self._metadata.candidates(field)
            yield "structure", [block.text for block in found.body]
        elif field == "headline":
            yield "structure", [found.headline or ""]
            yield from ((source, [self._without_site_name(text)]) for source, text in self._titles)
        elif field == "brief":
            yield "structure", [found.lead or ""]
            yield from self._metadata.candidates(field)
        elif field == "authors":
            bylines = [
                (source, [name for value in values for name in BYLINE_JOINT.split(BYLINE_LABEL.sub("", value))])
                for source, values in (*self._metadata.candidates(field), *self._bylines())
            ]
            # Many sites declare themselves the author of every page, and print the writer's name.
            yield from sorted(bylines, key=lambda byline: all(map(self._is_site_name, byline[1])))
        else:
            yield from self._metadata.candidates(field)
            if field == "published":
                yield from self._printed_dates()
            elif field == "category":
                yield (
                    "breadcrumb",
                    self._metadata.breadcrumbs[1:-1] or self._metadata.breadcrumbs[1:2] * self._ends_above_page(),
                )
            elif field == "keywords":
                yield "links to tags", [line(link) for link in self._tree.css("a[rel~=tag]")]

    def _ends_above_page(self) -> bool:
        """Whether the breadcrumb's last step is a section, and not this article."""
        last = letters_of("".join(self._metadata.breadcrumbs[-1:]))
        return len(last) < 30 and last != letters_of(self._found.headline or "")

    def _bylines(self) -> Iterator[Candidate]:
        nearby = [block for block in (*self._found.before_body, *self._found.after_body) if len(block.text) < 80]
        named = (
            block
            for block in nearby
            if _is_named(block, BYLINE_NAMES) and not re.search(r"photo|foto|image|caption", block.box.names)
        )
        for block in named:
            if not any(map(str.isdigit, block.text)) and BYLINE_LABEL.sub("", block.text):
                yield "byline", [block.text]
        if link := self._tree.css_first("a[rel~=author]"):
            yield "link to author", [line(link)]

    def _printed_dates(self) -> Iterator[Candidate]:
        """Dates elsewhere on the page belong to other stories, or are today's."""
        for blocks in (self._found.before_body, self._found.after_body):
            short = [block for block in blocks if len(block.text) < 120 and not MODIFIED.search(block.box.names)]
            for block in sorted(short, key=lambda block: not _is_named(block, DATE_NAMES)):
                is_modified = MODIFIED.search(block.text)
                text = block.text[: is_modified.start()] if is_modified else block.text
                if block.datetime and not is_modified:
                    yield "time element", [block.datetime]
                if any(map(str.isdigit, text)) and block.link_share < 1:
                    yield "text near the headline", [text]
            if found := DATE_IN_URL.search(self._url):
                yield "url", [f"{found[1]}-{found[3]}-{found[4]}"]

    def _ends_at_paywall(self) -> bool:
        """A short notice at the end of the text. A long box of that name is the paid text itself."""
        span, blocks = self._found.span, self._page.blocks
        return any(
            span.start < box.first <= span.stop + 3
            and not box.is_hidden
            and PAYWALL_NAMES.search(box.names)
            and 0 < sum(len(block.text) for block in blocks[box.first : box.end]) < MAX_NOTICE_LENGTH
            for box in self._page.boxes
        )

    def _is_site_name(self, name: str) -> bool:
        letters = letters_of(name)
        return letters in letters_of(f"{self._metadata.site_name} {host_of(self._url)}")

    def _without_site_name(self, title: str) -> str:
        suffix = TITLE_SUFFIX.search(title := title.strip())
        return title[: suffix.start()] if suffix and (self._is_site_name(suffix[1]) or "|" in suffix[0]) else title


def _is_named(block: Block, names: re.Pattern[str], depth: int = 3) -> bool:
    box = block.box
    for _ in range(depth):
        if names.search(box.names):
            return True
        if not box.parent or box.parent.end - box.parent.first > 4 * depth:
            return False
        box = box.parent
    return False
