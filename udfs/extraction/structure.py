"""Finds an article's headline, lead and body from the shape of the page alone."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from newsmill.udfs.extraction.blocks import Block, Box, FlatPage

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
DENSE_SCRIPT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
SENTENCE_END = re.compile(r"[.!?…。！？।؟۔:;][\"'”“»«’)\]」』）]*$")
NOT_LETTERS = re.compile(r"\W+")
LEAD_NAMES = re.compile(
    r"(?:^|[\s_-])(?:lead|lede|perex|standfirst|summary|dek|deck|sub-?title|sub-?head(?:line|ing)?|intro\w*|excerpt"
    r"|abstract|description|opener|chapo|ingress|teaser)(?:$|[\s_-])"
)
TITLE_NAMES = re.compile("tit[lue]|headline")
BODY_NAMES = re.compile(r"(?:article|story|post|entry|news)[_-]*(?:body|text|content)")

# Lengths and amounts of prose are in Latin letters (see `length_of`). Distances and sizes of boxes are in blocks.
LETTERS_PER_DENSE_CHARACTER = 3
PARAGRAPH_LENGTH = 70
SENTENCE_END_LENGTH = 6
MAX_LINK_SHARE = 0.6
LABEL_WEIGHT = -8
"""Of a short text that is no sentence, such as "Share"."""

# Where the byline and the date are looked for.
BLOCKS_ABOVE_HEADLINE, BLOCKS_BEFORE_BODY, BLOCKS_AFTER_BODY = 4, 40, 8

# A body that the metadata repeats.
MIN_DECLARED_BODY_LENGTH = 400
COMPARED_BLOCK_LENGTH = 80
UNDECLARED_PROSE_DIVISOR = 20

# The headline.
MAX_HEADLINE_LENGTH = 300
MIN_TITLE_SCORE = 0.4
H1_SCORE, FULL_H1_LENGTH = 0.9, 25
LINKED_TITLE_PENALTY = 0.25

# Boxes that are named like asides, but wrap the article.
MAX_HEADER_BLOCKS = 3
SUFFICIENT_PROSE = 700
MIN_WRAPPED_PROSE = 300

# Teasers of other stories.
MIN_TEASER_BLOCKS, MAX_TEASER_BLOCKS, MAX_TEASER_PROSE = 2, 6, 450
TEASER_TITLE_BLOCKS, MIN_TEASER_TITLE_LENGTH, MIN_TEASER_TITLE_LINK_SHARE = 3, 15, 0.9

# Listings.
MIN_BLOCKS_WITHOUT_PARAGRAPHS = 10
LISTING_BOXES_PER_PARAGRAPH, LISTING_LINKS_PER_GAP = 0.6, 0.8

# What a block adds to a box's claim to be the body, and the share of the best claim that an inner box needs.
ASIDE_DIVISOR, ABOVE_HEADLINE_DIVISOR = 10, 5
MIN_NEARNESS, NEARNESS_AFTER_ASIDE_HEADING, NEARNESS_AFTER_LINKED_HEADING = 0.05, 0.2, 0.6
LINK_LENGTH_THAT_HALVES_NEARNESS = 4000
MIN_INNER_SHARE, MIN_INNER_SHARE_IF_NAMED = 0.85, 0.6
MIN_MAIN_RUN_SHARE = 0.5

# The lead.
MIN_LEAD_LENGTH, MAX_LEAD_LENGTH = 30, 700
MAX_LEAD_BLOCKS, MAX_LEAD_DISTANCE = 2, 10
COMPARED_DESCRIPTION_LENGTH = 60


@dataclass
class Structure:
    headline: str | None
    lead: str | None
    body: list[Block]
    before_body: list[Block]
    """From just above the headline to the body, where the byline and the date stand."""
    after_body: list[Block]
    span: range = range(0)
    """Where the body lies among the page's blocks."""
    is_scattered: bool = False
    """The prose lies in many small boxes among links, as on a listing."""


def find_structure(page: FlatPage, titles: list[str], description: str | None, declared_body: str = "") -> Structure:
    if not (blocks := page.blocks):
        return Structure(None, None, [], [], [])
    title = _title_index(blocks, titles)
    weights = [_prose_weight(block) for block in blocks]
    aside = _aside_flags(page, weights, title)
    start = -1 if title is None else title
    gains = _gains(blocks, _confirmed(weights, blocks, declared_body), aside, start)
    box = _body_box(page, gains)
    first = start + 1 if box.first <= start < box.end else box.first
    indices = _trimmed([index for index in range(first, box.end) if not aside[index]], blocks, weights)
    indices = _main_run(indices, blocks, gains)
    lead = _lead_index(blocks, weights, start, indices, description)
    indices = _trimmed([index for index in indices if index != lead], blocks, weights)
    body_start, body_end = (indices[0], indices[-1] + 1) if indices else (start + 1, start + 1)
    return Structure(
        headline=None if title is None else blocks[title].text,
        lead=None if lead is None else blocks[lead].text,
        body=[blocks[index] for index in indices],
        before_body=blocks[max(0, start + 1, body_start - BLOCKS_BEFORE_BODY) : body_start]
        + blocks[max(0, start - BLOCKS_ABOVE_HEADLINE) : max(0, start)][::-1],
        after_body=blocks[body_end : body_end + BLOCKS_AFTER_BODY],
        span=range(body_start, body_end),
        is_scattered=_is_scattered(indices, blocks, weights),
    )


def length_of(text: str) -> int:
    """In Latin letters: a Chinese, Japanese or Korean character says about as much as three."""
    if text.isascii() or not DENSE_SCRIPT.search(text):
        return len(text)
    return len(text) + (LETTERS_PER_DENSE_CHARACTER - 1) * len(DENSE_SCRIPT.findall(text))


def letters_of(text: str) -> str:
    return NOT_LETTERS.sub("", text).lower()


def _prose_weight(block: Block) -> float:
    """How much the block speaks for, or against, being in an article's body."""
    length = length_of(block.text)
    if block.link_share > MAX_LINK_SHARE:
        return -length
    if block.box.tag in HEADINGS:
        return 0
    if length >= PARAGRAPH_LENGTH or SENTENCE_END.search(block.text[-SENTENCE_END_LENGTH:]):
        return length * (1 - block.link_share / 2)
    return 0 if block.box.tag in ("p", "td", "th", "li") else LABEL_WEIGHT


def _confirmed(weights: list[float], blocks: list[Block], declared_body: str) -> list[float]:
    """Where the metadata repeats the body, prose that is not in it counts for little."""
    if len(declared_body) < MIN_DECLARED_BODY_LENGTH:
        return weights
    declared = letters_of(declared_body)
    confirmed = [
        weight
        if weight <= 0 or letters_of(block.text[:COMPARED_BLOCK_LENGTH]) in declared
        else weight / UNDECLARED_PROSE_DIVISOR
        for weight, block in zip(weights, blocks, strict=True)
    ]
    # Some sites declare only the beginning.
    return weights if declared_body.rstrip().endswith(("...", "…")) else confirmed


def _title_index(blocks: list[Block], titles: list[str]) -> int | None:
    """The heading that is most like what the metadata calls the page."""
    known = [letters_of(title) for title in titles]
    best, best_score = None, 0.0
    for index, block in enumerate(blocks):
        box = block.box
        is_h1 = box.tag == "h1" or bool(box.parent and box.parent.tag == "h1")
        if len(block.text) > MAX_HEADLINE_LENGTH or not (is_h1 or box.tag in HEADINGS or TITLE_NAMES.search(box.names)):
            continue
        letters = letters_of(block.text)
        shares = (
            min(len(letters), len(title)) / max(len(letters), len(title), 1)
            for title in known
            if letters in title or title in letters
        )
        likeness = max(shares, default=0)
        score = likeness if likeness > MIN_TITLE_SCORE else 0
        if is_h1:
            score += H1_SCORE * min(1, length_of(block.text) / FULL_H1_LENGTH)
        score *= 1 - block.link_share * LINKED_TITLE_PENALTY
        if score > max(best_score, MIN_TITLE_SCORE):
            best, best_score = index, score
    return best


def _aside_flags(page: FlatPage, weights: list[float], title: int | None) -> list[bool]:
    """A box named like an aside is not one if it holds the headline, or if there is hardly any prose without it."""
    prose = [0.0, *accumulate(max(weight, 0) for weight in weights)]
    asides = [
        box
        for box in page.boxes
        if (box.is_aside or _is_teaser(box, page.blocks, prose))
        and not (title is not None and box.first <= title < box.end and box.end - box.first > MAX_HEADER_BLOCKS)
    ]
    start = title or 0

    def flags(boxes: list[Box]) -> list[bool]:
        depth = [0] * (len(weights) + 1)
        for box in boxes:
            depth[box.first] += 1
            depth[box.end] -= 1
        return [level > 0 for level in accumulate(depth[:-1])]

    flagged = flags(asides)
    free = sum(
        max(weight, 0) for weight, is_aside in zip(weights[start:], flagged[start:], strict=True) if not is_aside
    )
    wrappers = [
        box
        for box in asides
        if box.end > start
        and (
            BODY_NAMES.search(box.names)
            or (free < SUFFICIENT_PROSE and "comment" not in box.names and box.tag not in ("aside", "nav", "footer"))
        )
        and prose[box.end] - prose[box.first] > max(2 * free, MIN_WRAPPED_PROSE)
    ]
    return flags([box for box in asides if box not in wrappers]) if wrappers else flagged


def _is_teaser(box: Box, blocks: list[Block], prose: list[float]) -> bool:
    """A linked title with a sentence or two about another story."""
    if (
        not MIN_TEASER_BLOCKS <= box.end - box.first <= MAX_TEASER_BLOCKS
        or box.tag in ("p", "ul", "ol", "blockquote")
        or not 0 < prose[box.end] - prose[box.first] < MAX_TEASER_PROSE
    ):
        return False
    return any(
        block.link_share > MIN_TEASER_TITLE_LINK_SHARE
        and len(block.text) > MIN_TEASER_TITLE_LENGTH
        and (block.box.tag in HEADINGS or place == 0)
        for place, block in enumerate(blocks[box.first : min(box.first + TEASER_TITLE_BLOCKS, box.end - 1)])
    )


def _main_run(indices: list[int], blocks: list[Block], weights: list[float]) -> list[int]:
    """From the first to the last paragraph of the kind that has most of the prose. What lies around is furniture."""
    kinds = {index: _holder_kind(blocks[index].box) for index in indices}
    prose = Counter[tuple[object, ...]]()
    for index in indices:
        prose[kinds[index]] += int(max(weights[index], 0))
    if not prose:
        return indices
    [(usual, weight)] = prose.most_common(1)
    holders = {_holder(blocks[index].box) for index in indices if kinds[index] == usual}
    if weight < MIN_MAIN_RUN_SHARE * prose.total():
        return indices
    first, end = min(box.first for box in holders), max(box.end for box in holders)
    # A body that adverts cut in parts goes on in the same kind of paragraph, beside the first part.
    parents = {holder.parent for holder in holders} | holders
    paragraph_names = {
        blocks[index].box.names for index in indices if kinds[index] == usual and blocks[index].box.tag == "p"
    }

    def continues(box: Box) -> bool:
        holder = _holder(box)
        return box.tag == "p" and box.names in paragraph_names and bool({holder, holder.parent} & parents)

    return [
        index
        for index in indices
        if first <= index < end or (weights[index] > 2 * PARAGRAPH_LENGTH and continues(blocks[index].box))
    ]


def _is_scattered(indices: list[int], blocks: list[Block], weights: list[float]) -> bool:
    paragraphs = [index for index in indices if weights[index] >= PARAGRAPH_LENGTH]
    if not paragraphs:
        return len(indices) < MIN_BLOCKS_WITHOUT_PARAGRAPHS
    links = sum(block.link_share > MAX_LINK_SHARE for block in blocks[paragraphs[0] : paragraphs[-1]])
    holders = {_holder(blocks[index].box) for index in paragraphs}
    has_many_boxes = len(holders) > max(2, LISTING_BOXES_PER_PARAGRAPH * len(paragraphs))
    return has_many_boxes and links >= LISTING_LINKS_PER_GAP * (len(paragraphs) - 1)


def _holder(box: Box) -> Box:
    """The box that holds a block among its fellow paragraphs."""
    while box.parent and (
        box.end - box.first == 1 or box.tag in ("p", "ul", "ol", "li", "blockquote", "td", "tr", "tbody", "table")
    ):
        box = box.parent
    return box


def _holder_kind(box: Box) -> tuple[object, ...]:
    holder = _holder(box)
    return holder.tag, holder.names.partition(" ")[0], holder.parent and holder.parent.tag


def _gains(blocks: list[Block], weights: list[float], aside: list[bool], title: int) -> list[float]:
    """What each block adds to a box's claim to be the body. Prose past many links and titles is other stories."""
    gains, nearness, has_begun = [], 1.0, False
    for index, (block, weight) in enumerate(zip(blocks, weights, strict=True)):
        gain = weight / 2 if weight < 0 else weight
        if aside[index]:
            gain = min(weight, 0) / ASIDE_DIVISOR
        if index <= title:
            gain = min(gain, gain / ABOVE_HEADLINE_DIVISOR)
        elif gain > 0:
            gain *= nearness
            has_begun = has_begun or weight > PARAGRAPH_LENGTH
        elif has_begun and block.box.is_aside and block.box.tag in HEADINGS:
            # Such as <h3 class="related-title">: what it heads need not be named as an aside itself.
            nearness = max(MIN_NEARNESS, nearness * NEARNESS_AFTER_ASIDE_HEADING)
        elif weight < 0 and not aside[index]:
            is_title = has_begun and block.box.tag in HEADINGS
            after_links = LINK_LENGTH_THAT_HALVES_NEARNESS / (LINK_LENGTH_THAT_HALVES_NEARNESS - weight)
            nearness = max(MIN_NEARNESS, nearness * (NEARNESS_AFTER_LINKED_HEADING if is_title else after_links))
        gains.append(gain)
    return gains


def _body_box(page: FlatPage, block_gains: list[float]) -> Box:
    """The smallest box that has most of the prose after the headline, and little else."""
    gains = [0.0, *accumulate(block_gains)]
    best = max(page.boxes, key=lambda box: (gains[box.end] - gains[box.first], box.first - box.end))
    total = gains[best.end] - gains[best.first]
    inner = [
        box
        for box in page.boxes
        if best.first <= box.first
        and box.end <= best.end
        and box.end - box.first > 1
        and gains[box.end] - gains[box.first]
        >= total * (MIN_INNER_SHARE_IF_NAMED if BODY_NAMES.search(box.names) else MIN_INNER_SHARE)
    ]
    return min(inner, key=lambda box: box.end - box.first, default=best)


def _trimmed(indices: list[int], blocks: list[Block], weights: list[float]) -> list[int]:
    """Without links to other stories, and without the labels before the first paragraph and after the last."""
    indices = [
        index for index in indices if weights[index] >= LABEL_WEIGHT and blocks[index].link_share <= MAX_LINK_SHARE
    ]
    kinds = Counter[tuple[str, str]]()
    for index in indices:
        kinds[blocks[index].box.tag, blocks[index].box.names] += int(max(weights[index], 0))
    usual = max(kinds, key=kinds.__getitem__, default=None)
    indices = [
        index for index in indices if weights[index] >= 0 or (blocks[index].box.tag, blocks[index].box.names) == usual
    ]
    # A long text that stands again in another box is a notice, or a copy for another screen size.
    homes = {blocks[index].text: blocks[index].box.parent for index in reversed(indices)}
    indices = [
        index
        for index in indices
        if weights[index] < PARAGRAPH_LENGTH or homes[blocks[index].text] is blocks[index].box.parent
    ]
    prose = [
        place for place, index in enumerate(indices) if weights[index] > 0 or blocks[index].box.tag in ("td", "li")
    ]
    return indices[prose[0] : prose[-1] + 1] if prose else []


def _lead_index(
    blocks: list[Block], weights: list[float], title: int, body: list[int], description: str | None
) -> int | None:
    """A paragraph before the body that is named as a lead, or repeats the description and looks different."""
    if not body:
        return None
    described = letters_of(description or "")[:COMPARED_DESCRIPTION_LENGTH]
    for index in range(title + 1 if title >= 0 else max(0, body[0] - MAX_LEAD_DISTANCE), body[0] + 1):
        block = blocks[index]
        if (
            not MIN_LEAD_LENGTH <= length_of(block.text) <= MAX_LEAD_LENGTH
            or block.link_share > MAX_LINK_SHARE
            or (index == body[0] and len(body) < 2)
        ):
            continue
        box = block.box
        if box.end - box.first <= MAX_LEAD_BLOCKS and (
            LEAD_NAMES.search(box.names)
            or (
                box.parent
                and box.parent.end - box.parent.first <= MAX_LEAD_BLOCKS
                and LEAD_NAMES.search(box.parent.names)
            )
        ):
            return index
        if described and described in letters_of(block.text):
            following = blocks[body[1]] if index == body[0] else None
            if (
                not following
                or block.is_bold
                or (box.parent, box.tag, box.names) != (following.box.parent, following.box.tag, following.box.names)
            ):
                return index
    return None
