"""The parts of a host, by the Public Suffix List: `sport.example.com.ua` is a section, a name and a suffix."""

from functools import cache, lru_cache

from publicsuffixlist import PublicSuffixList


@lru_cache(maxsize=10_000)
def own_labels(host: str) -> tuple[str, ...]:
    """The labels that the host's owner chose: its subdomains, and last its name."""
    if not (parts := _suffixes().privateparts(host)):
        return (host,)
    *subdomains, domain = parts
    return *subdomains, domain.partition(".")[0]


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
