"""The other downloaders, with their throttles off. download.py runs this in their own environment."""

import asyncio
import json
import sys
from pathlib import Path

CONCURRENT_REQUESTS = 64


async def with_cmoncrawl(base_url, records):
    from cmoncrawl.common.types import DomainRecord
    from cmoncrawl.processor.dao.api import CCAPIGatewayDAO
    from cmoncrawl.processor.pipeline.downloader import AsyncDownloader

    remaining = iter(records)

    async def work():
        for record in remaining:
            await downloader.download(DomainRecord(**record))

    async with CCAPIGatewayDAO(f"{base_url}/") as gateway:
        downloader = AsyncDownloader(gateway, max_requests_per_second=1_000_000)
        await asyncio.gather(*(work() for _ in range(CONCURRENT_REQUESTS)))


def with_cdx_toolkit(base_url, records):
    from cdx_toolkit import myrequests, warc

    myrequests.retry_info["default"]["minimum_interval"] = 0
    for record in records:
        warc.fetch_warc_record(record, base_url).content_stream().read()


if __name__ == "__main__":
    client, base_url, manifest = sys.argv[1:]
    keys = ("filename", "url", "offset", "length", "digest")
    listed = [json.loads(line)["domain_record"] for line in Path(manifest).read_text().splitlines()]
    listed = [{key: record[key] for key in keys} for record in listed]
    if client == "cmoncrawl":
        asyncio.run(with_cmoncrawl(base_url, listed))
    else:
        with_cdx_toolkit(base_url, listed)
