"""Turns an archive's records into HTML captures, counting those that are something else."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from newsmill.files import is_http
from newsmill.udfs.limits import MAX_HEADER_BYTES, UnusablePageError
from newsmill.udfs.warc.formats import BLANK_LINE, Format, parse_fields
from newsmill.udfs.warc.framing import TOO_LARGE, Archive, Frame
from newsmill.udfs.warc.http import MARKUP_START, decode_payload

HTML_TYPES = ("text/html", "application/xhtml+xml")
STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +(\d{3})")
PLAUSIBLE_YEARS = range(1990, 2200)


@dataclass(slots=True)
class Capture:
    """An HTML page as it was served or, where `problem` is set, a record that cannot be used."""

    url: str | None
    captured_at: datetime | None = None
    payload: bytes = b""
    content_type: str = ""
    offset: int | None = None
    length: int | None = None
    problem: str | None = None


def read_captures(
    archive: Archive, wants_url: Callable[[str], bool], skipped: Counter[str], start: int = 0, end: int | None = None
) -> Iterator[Capture]:
    """Each record that starts in [start, end) is either yielded or counted in `skipped`."""

    def is_wanted(header: bytes) -> bool:
        return not _reason_to_skip(archive.format.parse_header(header), wants_url)

    for frame in archive.frames(start, end, is_wanted):
        outcome = _read_frame(frame, archive.format, wants_url)
        if isinstance(outcome, str):
            skipped[outcome] += 1
        else:
            yield outcome


def _read_frame(frame: Frame, record_format: Format, wants_url: Callable[[str], bool]) -> Capture | str:
    record = record_format.parse_header(frame.header) if frame.header else {}
    capture = Capture(
        _url(record) or None, _timestamp(record.get("warc-date", "")), offset=frame.offset, length=frame.length
    )
    # Damage is worth knowing of on any host: it may have taken wanted records with it.
    if frame.damage and frame.damage != TOO_LARGE:
        capture.problem = frame.damage
        return capture

    if reason := _reason_to_skip(record, wants_url):
        return reason
    status, headers, body = split_http(frame.block) if record["warc-type"] == "response" else (200, record, frame.block)
    if status not in (200, None):
        return "http_status"
    capture.content_type = headers.get("content-type", "")
    if not _is_html(record.get("warc-identified-payload-type", ""), capture.content_type, body):
        return "not_html"

    if frame.damage or status is None:
        capture.problem = frame.damage or "bad_http"
    elif "warc-truncated" in record or "warc-segment-number" in record:
        capture.problem = "truncated"
    else:
        try:
            capture.payload = decode_payload(body, headers)
        except UnusablePageError as error:
            capture.problem = str(error)
    return capture


def _reason_to_skip(record: dict[str, str], wants_url: Callable[[str], bool]) -> str | None:
    if record.get("warc-type") not in ("response", "resource") or not is_http(_url(record)[:8].lower()):
        return "not_a_response"
    return None if wants_url(_url(record)) else "other_host"


def _url(record: dict[str, str]) -> str:
    return record.get("warc-target-uri", "").strip("<>")


def split_http(block: bytes) -> tuple[int | None, dict[str, str], bytes]:
    status, header_end = STATUS_LINE.match(block), BLANK_LINE.search(block, 0, MAX_HEADER_BYTES)
    if not (status and header_end):
        return None, {"content-type": HTML_TYPES[0]}, block
    return int(status[1]), parse_fields(block[: header_end.start()]), block[header_end.end() :]


def _is_html(identified_type: str, declared_type: str, body: bytes) -> bool:
    if media_type := identified_type or declared_type:
        return media_type.lower().startswith(HTML_TYPES)
    return bool(MARKUP_START.match(body))


def _timestamp(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.year not in PLAUSIBLE_YEARS:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
