"""Hosts of URLs, and the key under which all addresses of one article meet."""

import re
from urllib.parse import unquote, urlsplit

HOST = re.compile(r"(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//(?:[^/?#@]*@)?([^/?#:]*)")
EDITION_PREFIX = re.compile(r"^(?:(?:www\d*|m|amp|mobile)\.)+(?=[^.]+\.)")
AMP_CACHE = re.compile(r"^https?://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|(?:www\.)?google\.[a-z.]+/amp)/(?:s/)?")
AMP_PATH = re.compile(r"^/amp(?=/.)|(?<=.)/amp$|\.amp(?=\.html?$|$)")
IGNORED_PARAMETER = re.compile(
    r"(?:utm_\w*|at_(?:medium|campaign|custom\d)|dop_\w+|pk_\w+|mtm_\w+|mc_[ce]id|(?:fb|g|d|y|ms|tw)cli?k?id|igshid"
    r"|_ga|_gl|xtor|ocid|cmpid|phpsessid|jsessionid|amp|amp_js_v|amp_gsa|usqp)(?:=|$)"
    r"|(?:output|outputtype|format|view)=amp$",
    re.IGNORECASE,
)


def host_of(url: str) -> str:
    """The lower-case host, without the prefixes that name an edition of the same site (`www.`, `m.`, `amp.`)."""
    match = HOST.match(url if "//" in url else f"//{url}")
    return EDITION_PREFIX.sub("", match[1].lower().rstrip(".")) if match else ""


def article_key(url: str) -> str:
    """Fold scheme, edition prefixes, AMP variants, tracking parameters and fragments. Case and ids stay."""
    url = AMP_CACHE.sub("//", url.strip())
    try:
        parts = urlsplit(url if HOST.match(url) else f"//{url}")
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return url
    path = AMP_PATH.sub("", _unescape(parts.path).partition(";jsessionid=")[0].rstrip("/"))
    parameters = [_unescape(pair) for pair in parts.query.replace("&amp;", "&").split("&") if pair]
    query = "&".join(sorted(pair for pair in parameters if not IGNORED_PARAMETER.match(pair)))
    # In single-page sites the fragment is the address.
    route = f"#{parts.fragment}" if parts.fragment.startswith(("!", "/")) else ""
    return f"{host_of(f'//{parts.netloc}')}{port}{path}{'?' if query else ''}{query}{route}"


def _unescape(text: str) -> str:
    # Escapes of a legacy charset must stay distinct, or different articles would share a key.
    return unquote(text, errors="backslashreplace")
