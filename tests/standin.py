"""A stand-in for Common Crawl on loopback: its real layout, built from records, with range requests and faults."""

import gzip
import io
import json
import os
import random
import re
import socket
import struct
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

import pyarrow as pa
from warcio import ArchiveIterator

from newsmill.commoncrawl.catalogue import cached_crawl_list
from newsmill.udfs.warc.formats import sha1_base32
from support import warc_record

FAULTS = ("403", "429", "500", "502", "503", "504", "reset", "short", "whole file", "garbled")


class Request(NamedTuple):
    time: float
    path: str
    range: str | None
    agent: str
    port: int
    fault: str | None


def surt(url):
    parts = urlsplit(url.lower())
    host = ",".join(reversed(re.sub(r"^www\d*\.", "", parts.hostname).split(".")))
    return f"{host}){parts.path.rstrip('/') or '/'}{f'?{parts.query}' if parts.query else ''}"


def in_groups(items, size):
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class StandIn:
    def __init__(self):
        self.files, self.entries, self.requests, self.crawls = {}, [], [], []
        self.latency = 0
        self.fault = lambda path: None
        self._server = Server(("127.0.0.1", 0), type("Handler", (Handler,), {"site": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.crawl_list_cache = cached_crawl_list(f"{self.url}/collinfo.json")

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        # A later stand-in may get the same port.
        self.crawl_list_cache.unlink(missing_ok=True)
        self._server.shutdown()
        self._server.server_close()

    def fail_at_random(self, share, seed=0):
        rng = random.Random(seed)
        self.fault = lambda path: rng.choice(FAULTS) if rng.random() < share else None

    def age_crawl_list(self):
        """Let a day pass for the client's copy of the list of crawls."""
        os.utime(self.crawl_list_cache, (time.time() - 86_401,) * 2)

    def record_requests(self):
        return [request for request in self.requests if "/segments/" in request.path]

    def add_crawl(self, crawl, year, records, *, per_file=1, block_lines=3, suffix="warc.gz", changes=None):
        """`records` are gzip members. `changes` alters the index entries of some URLs."""
        lines = []
        for number, group in enumerate(in_groups(records, per_file)):
            path = f"crawl-data/{crawl}/segments/1.0/{'warc/' * (suffix == 'warc.gz')}{number:05}.{suffix}"
            content = bytearray()
            for record in group:
                content += warc_record("http://between.example/", "x") if suffix == "warc.gz" else b""
                timestamp, entry = index_entry(record, path, len(content))
                entry |= (changes or {}).get(entry["url"], {})
                entry = {key: value for key, value in entry.items() if value is not None}
                self.entries.append(entry | {"crawl": crawl, "timestamp": timestamp})
                lines.append(f"{surt(entry['url'])} {timestamp} {json.dumps(entry)}\n".encode())
                content += record
            self.files[path] = bytes(content)
        self.add_index(crawl, lines, block_lines)
        self.crawls.insert(0, {"id": crawl, "from": f"{year}-03-01T00:00:00", "to": f"{year}-03-20T00:00:00"})
        self.files["collinfo.json"] = json.dumps(self.crawls).encode()

    def add_index(self, crawl, lines, block_lines, blocks_per_shard=4):
        shards, cluster = defaultdict(bytearray), []
        for number, block in enumerate(in_groups(sorted(lines), block_lines)):
            name, member = f"cdx-{number // blocks_per_shard:05}.gz", gzip.compress(b"".join(block), 1)
            key = b" ".join(block[0].split(b" ")[:2]).decode()
            cluster.append(f"{key}\t{name}\t{len(shards[name])}\t{len(member)}\t{number + 1}\n")
            shards[name] += member
        shards["cluster.idx"] = "".join(cluster).encode()
        self.files |= {f"cc-index/collections/{crawl}/indexes/{name}": bytes(data) for name, data in shards.items()}


def index_entry(record, path, offset):
    parsed = next(ArchiveIterator(io.BytesIO(record), arc2warc=True))
    return re.sub(r"\D", "", parsed.rec_headers["WARC-Date"]), {
        "url": parsed.rec_headers["WARC-Target-URI"],
        "mime": parsed.http_headers["Content-Type"].partition(";")[0],
        "status": parsed.http_headers.get_statuscode(),
        "digest": sha1_base32(parsed.raw_stream.read()),
        "length": str(len(record)),
        "offset": str(offset),
        "filename": path,
    }


def old_columnar_index(entries):
    """Without the columns that came after 2018."""
    columns = {"url": "url", "content_digest": "digest", "content_mime_type": "mime", "warc_filename": "filename"}
    numbers = {"fetch_status": "status", "warc_record_offset": "offset", "warc_record_length": "length"}
    return pa.table(
        {name: pa.array([entry.get(key) for entry in entries], "string") for name, key in columns.items()}
        | {
            name: pa.array([entry.get(key, "-1") for entry in entries]).cast("int16" if key == "status" else "int32")
            for name, key in numbers.items()
        }
        | {"url_surtkey": [surt(entry["url"]) for entry in entries]}
        | {"fetch_time": [datetime(2020, 3, 2, tzinfo=UTC)] * len(entries)}
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    site: StandIn

    def do_GET(self):
        path, wanted = self.path.lstrip("/"), self.headers["Range"]
        fault, data = self.site.fault(path), self.site.files.get(path)
        self.site.requests.append(
            Request(time.monotonic(), path, wanted, self.headers["User-Agent"], self.client_address[1], fault)
        )
        time.sleep(self.site.latency)
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
        elif fault and fault.isdigit():
            self.reply(int(fault), b"<Error><Code>SlowDown</Code>Write to the operators.</Error>")
        elif data is None:
            self.reply(404, b"<Error><Code>NoSuchKey</Code></Error>")
        elif not wanted or fault == "whole file":
            self.reply(200, data, fault)
        else:
            first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", wanted).groups()
            first, last = int(first), min(int(last or len(data)), len(data) - 1)
            if first > last:
                self.reply(416, b"")
            else:
                self.reply(206, data[first : last + 1], fault, {"Content-Range": f"bytes {first}-{last}/{len(data)}"})

    def reply(self, status, body, fault=None, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if fault == "short":
            body, self.close_connection = body[: len(body) // 2], True
        elif fault == "garbled":
            body = random.randbytes(len(body))
        self.wfile.write(body)

    def log_message(self, *_):
        pass
