"""Where S3 is and who we are there, as botocore finds it, for the clients that look in fewer places.

Run as a program, this prints the current credentials in the form that AWS's `credential_process` expects.
"""

import json
import os
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from pyarrow.fs import S3FileSystem, resolve_s3_region

from newsmill.errors import NewsmillError

LENT_FOR = timedelta(minutes=5)
"""botocore renews temporary credentials at least ten minutes before they end."""


@cache
def _session() -> Any:
    try:
        import botocore.session
    except ImportError as error:
        raise NewsmillError('S3 needs more packages. In the checkout: pip install ".[s3]"') from error
    return botocore.session.get_session()


@cache
def own_server() -> tuple[str, str] | None:
    """The address and region of a server that is not Amazon's, if the environment or the profile names one."""
    client = _session().create_client("s3").meta
    is_amazon = (urlsplit(client.endpoint_url).hostname or "").endswith((".amazonaws.com", ".amazonaws.com.cn"))
    return None if is_amazon else (client.endpoint_url, _configured_region() or "us-east-1")


def _configured_region() -> str | None:
    return os.environ.get("AWS_REGION") or _session().get_config_variable("region")


@cache
def _region_of(bucket: str) -> str:
    return server[1] if (server := own_server()) else resolve_s3_region(bucket)


def current_keys() -> Any:
    """Ask again for each use: temporary ones end within hours."""
    if not (credentials := _session().get_credentials()):
        raise NewsmillError(
            "Found no AWS credentials. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return credentials.get_frozen_credentials()


def delta_options(location: str) -> dict[str, str]:
    """With a server of one's own, delta-rs would look at the environment alone, and never at a profile."""
    keys, server = current_keys(), own_server()
    options = {
        "AWS_ACCESS_KEY_ID": keys.access_key,
        "AWS_SECRET_ACCESS_KEY": keys.secret_key,
        "AWS_SESSION_TOKEN": keys.token,
        "AWS_REGION": _region_of(urlsplit(location).netloc),
        "AWS_ENDPOINT_URL": server and server[0],
        "AWS_ALLOW_HTTP": server and server[0].startswith("http:") and "true",
    }
    return {name: value for name, value in options.items() if value}


def arrow_filesystem(location: str) -> S3FileSystem:
    """Arrow finds and renews credentials by itself."""
    server = own_server()
    return S3FileSystem(region=_region_of(urlsplit(location).netloc), endpoint_override=server and server[0])


if __name__ == "__main__":
    keys = current_keys()
    lent = {"Version": 1, "AccessKeyId": keys.access_key, "SecretAccessKey": keys.secret_key}
    if keys.token:
        lent |= {"SessionToken": keys.token, "Expiration": f"{datetime.now(UTC) + LENT_FOR:%Y-%m-%dT%H:%M:%SZ}"}
    print(json.dumps(lent))
