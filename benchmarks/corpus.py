"""Any number of distinct articles and pages, made from a small real corpus and real page layouts."""

import html
import random
import re
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from isal import igzip

from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.warc.captures import read_captures
from newsmill.udfs.warc.framing import Archive

CLASSES = {"source": 6, "category": 25, "gender": 3, "weekday": 7}
SIGNAL = {"source": 0.1, "category": 0.1, "gender": 0.03, "weekday": 0.02}
"""The share of an article's words that comes from its class's own part of the corpus."""
RUN, DUPLICATE_SHARE, RARE_SHARE = 3, 0.1, 0.01
SLOT = "\ue123"


class Writer:
    """A text is runs of three real words, with a long tail of invented ones. Lengths are those of the real articles."""

    def __init__(self, corpus, seed=0):
        texts = [text.split() for text in pq.read_table(corpus)["content"].to_pylist()]
        self.rng, self._lengths = np.random.default_rng(seed), np.clip([len(words) for words in texts], 90, 1200)
        seen, words = set(), []
        # Share buttons and other repeats would make all texts alike.
        for text in texts:
            for run in (tuple(text[start : start + RUN]) for start in range(0, len(text) - RUN, RUN)):
                words += run if run not in seen else ()
                seen.add(run)
        self._real = len(words)
        self._words = pa.array([*words, *(f"{a[:4]}{b[-5:]}" for a, b in zip(words, reversed(words), strict=True))])

    def texts(self, lengths, labels=None):
        runs = -(-np.asarray(lengths) // RUN)
        rows, draws = np.repeat(np.arange(len(runs)), runs), self.rng.random(runs.sum())
        places = self.rng.random(len(rows))
        for task, share in SIGNAL.items() if labels else ():
            own = (draws >= 0) & (draws < share)
            places[own] = (labels[task][rows[own]] + places[own]) / CLASSES[task]
            draws -= share
        words = ((places * (self._real - RUN)).astype(int)[:, None] + np.arange(RUN)).ravel()
        words += self._real * (self.rng.random(len(words)) < RARE_SHARE)
        starts = np.append(0, np.cumsum(runs * RUN)).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(starts, self._words.take(words)), " ").to_pylist()

    def articles(self, count, *, duplicates=True):
        """Tables of up to 10,000 rows. A copy's `story` is its original's."""
        for first in range(0, count, 10_000):
            size = min(10_000, count - first)
            labels = {task: (classes * self.rng.random(size) ** 1.5).astype(int) for task, classes in CLASSES.items()}
            contents, stories = self.texts(self.rng.choice(self._lengths, size), labels), np.arange(first, first + size)
            for row in range(9, size, round(1 / DUPLICATE_SHARE)) if duplicates else ():
                original = row - 1 - self.rng.integers(9)
                contents[row], stories[row] = self.copy_of(contents[original]), stories[original]
            yield pa.table(
                {
                    "id": [f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}" for number in range(first, first + size)],
                    "story": stories,
                }
                | {"headline": self.texts([9] * size), "content": contents}
                | {
                    "published": [
                        datetime(2005, 1, 1) + timedelta(days=int(day)) for day in self.rng.integers(6000, size=size)
                    ]
                }
                | {task: [f"{task} {label}" for label in own] for task, own in labels.items()}
            )

    def copy_of(self, text):
        """The same, or with another footer, other numbers, or up to 5% of its words changed."""
        kind, words = self.rng.integers(4), text.split(" ")
        if kind == 1:
            return f"{text} {self.texts([15])[0]}"
        if kind == 2:
            return re.sub(r"\d+", lambda _: str(self.rng.integers(1000)), text)
        for place in self.rng.integers(len(words), size=int(0.05 * self.rng.random() * len(words)) if kind else 0):
            words[place] = words[self.rng.integers(len(words))] if SLOT not in words[place] else words[place]
        return " ".join(words)


def write_articles(path, corpus, count):
    """Distinct ones, as Parquet."""
    tables = Writer(corpus).articles(count, duplicates=False)
    with pq.ParquetWriter(path, (first := next(tables)).schema) as file:
        for table in (first, *tables):
            file.write_table(table)


def layouts(archive, recipe):
    """Each real article's URL, and its HTML in pieces, with the number of words that stood between each two."""
    from selectolax.lexbor import LexborHTMLParser

    extractor, found = Extractor(recipe), []
    with Path(archive).open("rb") as file:
        for capture in read_captures(Archive(file), bool, Counter()):
            article = extractor.extract(capture)
            if article.problem or article.is_teaser:
                continue
            text, sizes = f"{article.headline} {article.brief} {article.content}", []
            tree = LexborHTMLParser(capture.payload, encoding=True)
            for node in list(tree.body.traverse(include_text=True)):
                own = " ".join(node.text_content.split()) if node.is_text_node else ""
                if own.count(" ") >= 3 and own in text:
                    sizes.append(own.count(" ") + 1)
                    node.replace_with(SLOT)
            if sum(sizes) >= max(100, 0.85 * len(text.split())):
                found.append((capture.url, [piece.encode() for piece in tree.html.split(SLOT)], sizes))
    return [layout for layout in found if len(layout[1]) == len(layout[2]) + 1]


def write_pages(path, pages, numbers, writer):
    rng, earlier = random.Random(numbers.start), None
    with path.open("wb") as file:
        for number in numbers:
            if earlier and rng.random() < DUPLICATE_SHARE:
                (url, pieces, _), texts = earlier
                texts = [*texts[:-1], writer.copy_of(texts[-1])]
            else:
                url, pieces, sizes = layout = rng.choice(pages)
                texts = writer.texts(sizes)
                earlier = layout, texts
            body = b"".join(
                piece + f" {html.escape(text)} ".encode() for piece, text in zip(pieces, [*texts, ""], strict=True)
            )
            block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + body
            address = f"{url}{'&' if '?' in url else '?'}article={number}"
            header = (
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {address}\r\n"
                f"WARC-Record-ID: <urn:page:{number}>\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
                f"WARC-Identified-Payload-Type: text/html\r\nContent-Type: application/http; msgtype=response\r\n"
                f"Content-Length: {len(block)}\r\n\r\n"
            )
            file.write(igzip.compress(header.encode() + block + b"\r\n\r\n", 1))
