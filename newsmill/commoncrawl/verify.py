"""Checks that downloaded bytes are the record that the index promised."""

import io
from contextlib import suppress

from newsmill.udfs.limits import UnusablePageError
from newsmill.udfs.warc.captures import split_http
from newsmill.udfs.warc.formats import Format, has_block_digest, sha1_base32
from newsmill.udfs.warc.framing import Archive, Frame
from newsmill.udfs.warc.http import decode_payload

CORRUPT, WRONG_DIGEST = "corrupt", "wrong_digest"
TRANSFER_DAMAGE = ("cut_file", "corrupt_gzip", "not_a_record")


def record_fault(record: bytes, digest: str | None) -> str | None:
    archive = Archive(io.BytesIO(record))
    frames = list(archive.frames()) if archive.starts_with_record else []
    if len(frames) != 1 or frames[0].damage in TRANSFER_DAMAGE:
        return CORRUPT
    # Other damage is Common Crawl's own. Asking again would not mend it, and `ingest` records it.
    if frames[0].damage or not digest or _has_digest(frames[0], archive.format, digest):
        return None
    return WRONG_DIGEST


def _has_digest(frame: Frame, record_format: Format, digest: str) -> bool:
    _, headers, body = split_http(frame.block)
    if sha1_base32(body) == digest or sha1_base32(body.removeprefix(b"\r\n")) == digest:
        return True
    # Some crawls hashed the payload in another state than they stored it in.
    with suppress(UnusablePageError):
        if sha1_base32(decode_payload(body, headers)) == digest:
            return True
    declared = record_format.parse_header(frame.header).get("warc-payload-digest")
    return declared == f"sha1:{digest}" and has_block_digest(frame.header, frame.block)
