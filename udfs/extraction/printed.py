"""The byline and the date as a page prints them, near its headline or after its text."""

import re
from collections.abc import Iterator

from newsmill.udfs.extraction.blocks import Block, FlatPage
from newsmill.udfs.extraction.metadata import DISTANT_DATE, Candidate
from newsmill.udfs.extraction.structure import Structure

BYLINE_NAMES = re.compile(r"author|autor|byline|writer")
NOT_BYLINE_NAMES = re.compile(r"photo|foto|image|caption|role|job|position|(?:author|byline)\W*(?:title|bio|desc|loc)")
BYLINE_LABEL = re.compile(
    r"^(?:(?:\w+ )?(?:by|von|par|por|door)|di|av|af|text|auto\w+|автор\w*)\b\W*|^(?:作者|记者|記者|文)\s?[:：/]\s?",
    re.IGNORECASE,
)
BYLINE_JOINT = re.compile(r"\s(?:and|und|et|og|och|&|/|\|)\s")
LABELLED_NAME = re.compile(
    r"(?:\b(?:By|Von|Par|Por|Door)\s|\b(?i:aut[eoh]+r\w{0,3}|автор\w?)\s?:\s?)([^\W\d_a-z][^\d,|:·•–—()]{3,50}?)"
    r"\s*(?:$|[\d,|·•–—(]|\s-\s|\s(?:on|am|le|el)\s)"
    r"|(?:作者|记者|記者|글)\s?[:：\s]\s?([^\W\d]{2,5})(?![^\W\d])|(?<![^\W\d])([가-힣]{2,4})\s?기자"
)
DATE_NAMES = re.compile(r"date|datum|time(?!s)|publish|posted")
MODIFIED = re.compile(
    r"updat|modifi|edited|aktuali[sz]|actuali[sz]|atualiz|aggiorn|mis à jour|bijgewerkt|o[pb]+dater|uppdater|güncel"
    r"|geändert|päivitet|frissít|diperbarui|cập nhật|оновлен|обновлен|змінено|ενημέρ|تحديث|עודכן|अपडेट|อัปเดต|更新|수정",
    re.IGNORECASE,
)
PUBLISHED = re.compile(r"publi|veröffentl|vyd[aá]n|pubblic|опубл|발행|입력", re.IGNORECASE)
DATE_IN_URL = re.compile(r"(?<!\d)((?:19|20)\d\d)([/-]?)(0[1-9]|1[0-2])\2([0-3]\d)(?!\d)")
PART_SEPARATOR = re.compile(r"[|•·;()]|\s[/–—-]\s")
MAX_BYLINE_LENGTH, MAX_DATE_LENGTH, MAX_LABEL_LENGTH = 80, 120, 25
DATELINE_LENGTH = 30
MAX_DISTANT_DATES = 3
"""A page with more has a list of other stories."""


def bylines(found: Structure) -> Iterator[Candidate]:
    nearby = [block for block in (*found.before_body, *found.after_body) if len(block.text) < MAX_DATE_LENGTH]
    named = [block for block in nearby if len(block.text) < MAX_BYLINE_LENGTH and _is_named(block, BYLINE_NAMES)]
    for block in sorted(named, key=lambda block: "name" not in block.box.names):
        is_label = block.text.endswith((":", ".")) or NOT_BYLINE_NAMES.search(block.box.names)
        if not (is_label or any(map(str.isdigit, block.text))) and re.search(r"\w", BYLINE_LABEL.sub("", block.text)):
            yield "byline", [block.text]
    for block in found.before_body:
        if len(block.text) < MAX_DATE_LENGTH and (name := LABELLED_NAME.search(block.text)):
            yield "text near the headline", [name[name.lastindex or 0]]


def split_byline(byline: str) -> list[str]:
    return BYLINE_JOINT.split(BYLINE_LABEL.sub("", byline))


def printed_dates(found: Structure, url: str) -> Iterator[Candidate]:
    """Dates elsewhere on the page belong to other stories, or are today's."""
    yield from _dates_in(found.before_body)
    if in_url := DATE_IN_URL.search(url):
        yield "url", [f"{in_url[1]}-{in_url[3]}-{in_url[4]}"]
    yield from _dates_in(found.after_body)


def distant_dates(page: FlatPage, found: Structure) -> Iterator[Candidate]:
    """For a page that has none near its headline: a dateline, or one of the few things that it names as a date."""
    for block in (*found.body[:2], *found.body[-1:]):
        if block.text[0].isdigit() or len(block.text) < DATELINE_LENGTH:
            yield "dateline", [block.text[:DATELINE_LENGTH]]
    named = [block for block in page.blocks if block.datetime or DATE_NAMES.search(block.box.names)]
    if len({block.text for block in named if any(map(str.isdigit, block.text))}) <= MAX_DISTANT_DATES:
        yield from ((DISTANT_DATE, values) for _, values in _dates_in(named))


def _dates_in(blocks: list[Block]) -> Iterator[Candidate]:
    labels = ["", *(block.text if _is_label(block) else "" for block in blocks)]
    short = [pair for pair in zip(blocks, labels, strict=False) if len(pair[0].text) < MAX_DATE_LENGTH]
    for block, label in sorted(short, key=lambda pair: not _is_named(pair[0], DATE_NAMES)):
        names = block.box.names
        if MODIFIED.search(label) or (MODIFIED.search(names) and not PUBLISHED.search(names)):
            continue
        if block.datetime and not MODIFIED.search(block.text):
            yield "time element", [block.datetime]
        if any(map(str.isdigit, block.text)):
            source = "text near the headline" if block.link_share < 1 or len(block.text) < DATELINE_LENGTH else None
            yield from ((source, [part]) for part in _without_updates(block.text) if source)


def _without_updates(text: str) -> Iterator[str]:
    """What stands before a word for "updated", and what follows the date after that word."""
    if not (update := MODIFIED.search(text)):
        yield text
        return
    # Chinese and Japanese put the word after its date.
    before, after = text[: update.start()], text[update.end() :]
    if not any(map(str.isdigit, after)):
        yield from PART_SEPARATOR.split(before)[:-1]
        return
    yield before
    if published := PUBLISHED.search(after):
        yield after[published.start() :]
    yield from (part for part in PART_SEPARATOR.split(after)[1:] if not MODIFIED.search(part))


def _is_label(block: Block) -> bool:
    return len(block.text) < MAX_LABEL_LENGTH and not any(map(str.isdigit, block.text))


def _is_named(block: Block, names: re.Pattern[str], depth: int = 3) -> bool:
    box = block.box
    for _ in range(depth):
        if names.search(box.names):
            return True
        if not box.parent or box.parent.end - box.parent.first > 4 * depth:
            return False
        box = box.parent
    return False
