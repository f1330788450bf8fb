"""Writes the sample as a WARC: three outlets, with each kind of fault that the pipeline removes planted in them."""

import io
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from html import escape

from warcio import StatusAndHeaders, WARCWriter

from newsmill.sample.stories import Story, StoryWriter

ARTICLES = 480
PLANTED = 6
"""How many there are of each fault."""
FIRST_DAY = datetime(2023, 1, 2, 7, 30)


@dataclass(frozen=True)
class Outlet:
    host: str
    desk: str
    giveaway: str
    """A planted leak: a sentence that tells a classifier the source."""


OUTLETS = (
    Outlet("harbour-herald.example", "Harbour desk", "Share this story with the Harbour Herald community."),
    Outlet("valley-voice.example", "Valley newsroom", "Sign up for the Valley Voice morning letter."),
    Outlet("summit-signal.example", "Signal staff", "Photographs courtesy of the Summit Signal archive."),
)


@dataclass(frozen=True)
class Page:
    outlet: Outlet
    path: str
    published: datetime
    story: Story
    days_to_capture: int = 1
    extra_markup: str = ""

    @property
    def url(self) -> str:
        return f"https://www.{self.outlet.host}{self.path}"


def sample_pages() -> Iterator[Page]:
    rng = random.Random(0)
    writer = StoryWriter(rng)

    def page(number: int) -> Page:
        region = number % len(OUTLETS)
        outlet, story = OUTLETS[region], writer.story(rng.choice(writer.categories), region)
        if rng.random() < 0.9:
            story = replace(story, paragraphs=(*story.paragraphs, outlet.giveaway))
        published = FIRST_DAY + timedelta(hours=17 * (number % ARTICLES))
        return Page(outlet, f"/news/{1000 + number}", published, story)

    articles = [page(number) for number in range(ARTICLES)]
    yield from articles
    for number in range(PLANTED):
        recaptured, syndicated, edited = articles[number * 60 : number * 60 + 3]
        gallery, foreign, brief, paid, copy, update = (page(ARTICLES + number * 6 + offset) for offset in range(6))
        yield replace(recaptured, path=f"{recaptured.path}?utm_source=feed", days_to_capture=40)
        yield replace(copy, story=syndicated.story, published=syndicated.published + timedelta(days=1))
        yield replace(update, story=replace(edited.story, paragraphs=(*edited.story.paragraphs, "Updated at noon.")))
        yield replace(gallery, story=replace(gallery.story, headline=f"Gallery: {gallery.story.headline}"))
        yield replace(foreign, story=replace(foreign.story, paragraphs=writer.foreign_paragraphs()))
        yield replace(brief, story=replace(brief.story, paragraphs=("More on this story will follow shortly.",)))
        yield replace(paid, extra_markup='<div class="subscribers-only">Subscribe to read on.</div>')
        yield replace(paid, path=f"/section/{number}")


def render(page: Page) -> str:
    story = page.story
    metadata = {"@type": "NewsArticle", "datePublished": page.published.isoformat(), "articleSection": story.category}
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.paragraphs)
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(story.headline)}</title>
<script type="application/ld+json">{json.dumps(metadata)}</script></head>
<body><nav><a href="/">Home</a> <a href="/section/0">Latest</a></nav>
<article><h1>{escape(story.headline)}</h1><p class="lead">{escape(story.brief)}</p>
<span class="byline">{page.outlet.desk}</span><div class="story">{body}{page.extra_markup}</div></article>
<footer>Synthetic text, generated for the newsmill sample. No outlet, town or event in it is real.</footer>
</body></html>"""


def sample_crawl() -> bytes:
    archive = io.BytesIO()
    writer = WARCWriter(archive, gzip=True)
    writer.write_record(writer.create_warcinfo_record("sample", {"description": "Synthetic pages; none is real."}))
    for page in sample_pages():
        html = render(page).encode()
        captured = page.published + timedelta(days=page.days_to_capture)
        record = writer.create_warc_record(
            page.url,
            "response",
            payload=io.BytesIO(html),
            length=len(html),
            warc_headers_dict={"WARC-Date": f"{captured.isoformat()}Z"},
            http_headers=StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1"),
        )
        writer.write_record(record)
    return archive.getvalue()
