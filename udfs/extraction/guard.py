"""Refuses markup that would take the parser minutes or gigabytes, before it is parsed.

HTML tree building is quadratic in nesting depth and in one tag's attributes, and cannot be interrupted.
"""

import re

import numpy as np
import numpy.typing as npt

from newsmill.udfs.limits import MAX_ATTRIBUTES, MAX_NESTING, MAX_REOPENED_ELEMENTS, MAX_TAGS, UnusablePageError

NAME_BYTES = 8
MANY_ATTRIBUTES = re.compile(
    rb"<[a-zA-Z][a-zA-Z0-9-]*+(?:[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:\"[^\"]*+\"|'[^']*+'|[^\s>]*+))?+){%d}"
    % MAX_ATTRIBUTES
)


def _name_codes(names: str) -> npt.NDArray[np.uint64]:
    return np.array(names.split(), f"S{NAME_BYTES}").view("<u8")


NEVER_NESTED = _name_codes(
    "area base br col embed hr img input link meta param source track wbr path use circle rect line polygon stop "
    "p li dd dt option tr td th tbody thead"
)
FORMATTING = _name_codes("b big code em font i nobr s small strike strong tt u")


def check_markup(html: bytes) -> None:
    data = np.frombuffer(html, np.uint8)
    starts = np.flatnonzero(data == ord("<"))
    if len(starts) > MAX_TAGS:
        raise UnusablePageError("too_many_tags")
    for start in starts[np.diff(starts, append=len(html)) > 2 * MAX_ATTRIBUTES].tolist():
        if MANY_ATTRIBUTES.match(html, start) and _is_tag(html, start):
            raise UnusablePageError("too_many_attributes")
    opening_tags = np.count_nonzero(data.take(starts + 1, mode="clip") >= ord("A"))
    if opening_tags > MAX_NESTING:
        names, depths = _deepest_nesting(html, starts)
        reopened = depths[np.isin(names, FORMATTING)].sum() * len(starts)
        if depths[~np.isin(names, NEVER_NESTED)].sum() > MAX_NESTING or reopened > MAX_REOPENED_ELEMENTS:
            raise UnusablePageError("too_deep")


def _is_tag(html: bytes, start: int) -> bool:
    """False inside a script, where `a<b` and the code after it read like a tag with many attributes."""
    return html.rfind(b"<script", 0, start) <= html.rfind(b"</script", 0, start)


def _deepest_nesting(html: bytes, starts: npt.NDArray[np.intp]) -> tuple[npt.NDArray[np.uint64], npt.NDArray[np.int64]]:
    """For each tag name, the most elements of that name that are open at once. Their sum bounds the depth."""
    data = np.frombuffer(html + b" " * (NAME_BYTES + 2), np.uint8)
    closes = data[starts + 1] == ord("/")
    letters = np.lib.stride_tricks.sliding_window_view(data, NAME_BYTES)[starts + 1 + closes]
    in_name = np.logical_and.accumulate((letters > ord(" ")) & (letters != ord(">")) & (letters != ord("/")), axis=1)
    letters = (letters | 0x20) * in_name
    is_tag = (letters[:, 0] >= ord("a")) & (letters[:, 0] <= ord("z"))
    names, steps = letters.view("<u8").ravel()[is_tag], np.where(closes[is_tag], -1, 1)
    order = np.argsort(names, kind="stable")
    names, steps = names[order], steps[order]
    distinct, firsts = np.unique(names, return_index=True)
    # A long drop at each name's first tag restarts the running minimum, which absorbs stray closing tags.
    first_opens = steps[firsts] > 0
    steps[firsts] -= 2 * len(steps)
    level = np.cumsum(steps)
    floor = level.copy()
    floor[firsts] -= first_opens
    depths = level - np.minimum.accumulate(floor)
    return distinct, np.maximum.reduceat(depths, firsts) if len(firsts) else depths
