"""A page's bytes as UTF-8, which is what the parser reads."""

import codecs
import re
import struct

import pyarrow as pa
from resiliparse.parse.encoding import detect_encoding, map_encoding_to_html5

HEADER_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
PAGE_CHARSET = re.compile(rb"<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
DECLARATION_BYTES = 16 << 10
SERVER_DEFAULT = "cp1252"
"""What servers announce when nobody configured them, so the page's own declaration goes first."""


def to_utf8(payload: bytes, content_type: str = "") -> bytes:
    if payload.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return payload.decode("utf-16", "replace").encode()
    # Legacy text is almost never valid UTF-8, so valid bytes outrank any declaration. ISO-2022 is the exception.
    if _is_utf8(payload) and not (payload.isascii() and b"\x1b$" in payload):
        return payload
    text = payload.decode(errors="replace")
    # A few stray bytes, such as a teaser cut in mid-character, do not make a page legacy text.
    if len(text) - len(text.encode("ascii", "ignore")) > 5 * text.count("\ufffd"):
        return text.encode()
    return payload.decode(_legacy_encoding(payload, content_type), "replace").encode()


def _is_utf8(payload: bytes) -> bool:
    # Arrow validates several times faster than Python decodes.
    try:
        offsets = pa.py_buffer(struct.pack("=ii", 0, len(payload)))
        pa.StringArray.from_buffers(1, offsets, pa.py_buffer(payload)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _legacy_encoding(payload: bytes, content_type: str) -> str:
    labels = HEADER_CHARSET.findall(content_type)
    labels += [label.decode() for label in PAGE_CHARSET.findall(payload, 0, DECLARATION_BYTES)]
    encodings = (map_encoding_to_html5(label, fallback_utf8=False) for label in labels)
    declared = [encoding for encoding in encodings if encoding and not encoding.startswith("utf")]
    if declared:
        return min(declared, key=lambda encoding: encoding == SERVER_DEFAULT)
    # The web's list of encodings lacks some names that the detector gives, such as Korean cp949.
    detected = detect_encoding(payload, html5_compatible=False) or SERVER_DEFAULT
    try:
        return map_encoding_to_html5(detected, fallback_utf8=False) or codecs.lookup(detected).name
    except LookupError:
        return SERVER_DEFAULT
