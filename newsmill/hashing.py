"""Stable hashes for identities and for telling whether a stage is out of date."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """128 bits of SHA-256 over JSON-like values. Ids are stored in lakes, so this must never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]
