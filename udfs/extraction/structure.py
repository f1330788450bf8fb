"""Finds an article's headline, lead and body from the shape of the page alone."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from newsmill.udfs.extraction.asides import ITEM_WEIGHT, aside_flags, listed_items
from newsmill.udfs.extraction.blocks import Block, Box, FlatPage
from newsmill.udfs.extraction.headline import next_story_index, title_index
from newsmill.udfs.extraction.lead import (
    MIN_OPENING_LENGTH,
    MIN_SUBHEADING_AS_LEAD,
    is_summary,
    lead_index,
    opening_paragraphs,
    subheading_index,
)
from newsmill.udfs.extraction.prose import (
    BODY_NAMES,
    HEADINGS,
    LABEL_WEIGHT,
    MAX_LINK_SHARE,
    PARAGRAPH_LENGTH,
    confirmed,
    holder_of,
    length_of,
    prose_weight,
)

# Where the byline and the date are looked for.
BLOCKS_ABOVE_HEADLINE, BLOCKS_BEFORE_BODY, BLOCKS_AFTER_BODY = 4, 40, 8
# Listings.
MIN_BLOCKS_WITHOUT_PARAGRAPHS = 10
LISTING_BOXES_PER_PARAGRAPH, LISTING_LINKS_PER_GAP = 0.6, 0.8
# What a block adds to a box's claim to be the body, and the share of the best claim that an inner box needs.
ASIDE_DIVISOR, ABOVE_HEADLINE_DIVISOR = 10, 5
MIN_NEARNESS, NEARNESS_AFTER_ASIDE_HEADING, NEARNESS_AFTER_LINKED_HEADING = 0.15, 0.2, 0.6
LINK_LENGTH_THAT_HALVES_NEARNESS = 1500
MIN_INNER_SHARE, MIN_INNER_SHARE_IF_NAMED = 0.85, 0.6
NEARNESS_AFTER_BLOCK = 0.995
MAX_PART_DISTANCE = 12
MIN_MAIN_RUN_SHARE = 0.5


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
    title = title_index(blocks, titles)
    weights = [prose_weight(block) for block in blocks]
    if title is not None and (next_story := next_story_index(blocks, weights, title)):
        weights[next_story:] = [min(weight, LABEL_WEIGHT - 1) for weight in weights[next_story:]]
    aside = aside_flags(page, weights, title)
    start = -1 if title is None else title
    gains = _gains(blocks, confirmed(weights, blocks, declared_body), aside, start)
    for index in listed_items(blocks, weights):
        gains[index] = min(gains[index], gains[index] * ITEM_WEIGHT)
    box = _body_box(page, gains)
    first = start + 1 if box.first <= start < box.end else box.first
    indices = _trimmed([index for index in range(first, box.end) if not aside[index]], blocks, weights)
    indices = _main_run(indices, blocks, gains)
    free = [index for index in range(start + 1, len(blocks)) if not aside[index] and weights[index] > 0]
    indices = _with_other_parts(indices, free, blocks, weights)
    opening = opening_paragraphs(indices, free, blocks, weights) if title is not None else []
    lead = lead_index(blocks, weights, start, indices, description)
    lead = opening[0] if lead is None and opening else lead
    opening = [
        index
        for index in opening
        if weights[index] >= MIN_OPENING_LENGTH and index > (lead or 0) and not is_summary(blocks[index].box)
    ]
    indices = _trimmed([index for index in (*opening, *indices) if index != lead], blocks, weights)
    indices = _without_orphans(indices, blocks)
    subheading = subheading_index(blocks, start, indices, aside)
    if subheading is not None and lead is None and length_of(blocks[subheading].text) >= MIN_SUBHEADING_AS_LEAD:
        lead = subheading
    elif subheading is not None and subheading == indices[0] - 1 and subheading != lead:
        indices.insert(0, subheading)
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


def _with_other_parts(body: list[int], free: list[int], blocks: list[Block], weights: list[float]) -> list[int]:
    """Adverts cut a body into boxes of one name, and the part that was found may be any of them."""
    if not body:
        return body
    longest = blocks[max(body, key=weights.__getitem__)].box
    holder = holder_of(longest)

    def is_part(index: int) -> bool:
        box = blocks[index].box
        is_alike = (box.tag, box.names) == (longest.tag, longest.names)
        return is_alike and (holder_of(box).tag, holder_of(box).names) == (holder.tag, holder.names)

    parts = list(body)
    if holder.names:
        for index in free:
            if 0 < index - parts[-1] <= MAX_PART_DISTANCE and is_part(index):
                parts.append(index)
        for index in reversed(free):
            if 0 < parts[0] - index <= MAX_PART_DISTANCE and is_part(index):
                parts.insert(0, index)
    return parts


def _without_orphans(indices: list[int], blocks: list[Block]) -> list[int]:
    """Without "Read also:" and headings above the links that were left out."""
    kept = set(indices)

    def is_orphan(index: int) -> bool:
        block = blocks[index]
        announces = block.box.tag in HEADINGS or (block.text.endswith(":") and len(block.text) < PARAGRAPH_LENGTH)
        is_above_link = index + 1 < len(blocks) and blocks[index + 1].link_share > MAX_LINK_SHARE
        return announces and is_above_link and index + 1 not in kept

    return [index for index in indices if not is_orphan(index)]


def _main_run(indices: list[int], blocks: list[Block], weights: list[float]) -> list[int]:
    """From the first to the last paragraph of the kind that has most of the prose. What lies around is furniture."""
    kinds = {index: _holder_kind(blocks[index].box) for index in indices}
    prose = Counter[tuple[object, ...]]()
    for index in indices:
        prose[kinds[index]] += int(max(weights[index], 0))
    if not prose:
        return indices
    [(usual, weight)] = prose.most_common(1)
    holders = {holder_of(blocks[index].box) for index in indices if kinds[index] == usual}
    if weight < MIN_MAIN_RUN_SHARE * prose.total():
        return indices
    first, end = min(box.first for box in holders), max(box.end for box in holders)
    # A body that adverts cut in parts goes on in the same kind of paragraph, beside the first part.
    parents = {holder.parent for holder in holders} | holders
    paragraph_names = {
        blocks[index].box.names for index in indices if kinds[index] == usual and blocks[index].box.tag == "p"
    }

    def continues(box: Box) -> bool:
        holder = holder_of(box)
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
    holders = {holder_of(blocks[index].box) for index in paragraphs}
    has_many_boxes = len(holders) > max(2, LISTING_BOXES_PER_PARAGRAPH * len(paragraphs))
    return has_many_boxes and links >= LISTING_LINKS_PER_GAP * (len(paragraphs) - 1)


def _holder_kind(box: Box) -> tuple[object, ...]:
    holder = holder_of(box)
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
        if index > title >= 0 and weight < PARAGRAPH_LENGTH:
            nearness = max(MIN_NEARNESS, nearness * NEARNESS_AFTER_BLOCK)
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
