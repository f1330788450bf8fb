import gzip
import io
import random
import tracemalloc
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio import ArchiveIterator

from newsmill.io.files import InputFile
from newsmill.udfs.limits import MAX_PAYLOAD_BYTES
from newsmill.udfs.warc.compression import zstd
from newsmill.udfs.warc.ranges import plan_tasks
from support import captures, real, warc_record

BODIES = {f"http://a.example/{n}": f"<p>{random.Random(n).randbytes(300 * n + 9).hex()}</p>".encode() for n in range(8)}


def records(compressed):
    return [warc_record(url, body, gzip=compressed) for url, body in BODIES.items()]


def arc_records():
    blocks = {url: b"HTTP/1.0 200 OK\nContent-Type: text/html\n\n" + body for url, body in BODIES.items()}
    return [f"{url} 192.0.2.1 20100102030405 text/html {len(b)}\n".encode() + b + b"\n" for url, b in blocks.items()]


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def zstd_frames(parts, dictionary=None):
    options = {zstd.CompressionParameter.checksum_flag: True}
    return [zstd.compress(part, options=options, zstd_dict=dictionary) for part in parts]


def skippable_frame(kind, content):
    return bytes([kind]) + b"\x2a\x4d\x18" + len(content).to_bytes(4, "little") + content


DICTIONARY = zstd.train_dict(records(False) * 20, 2000)
WITH_DICTIONARY = b"".join(zstd_frames(records(False), DICTIONARY))
ARCHIVES = {
    "zstd frames": skippable_frame(0x50, b"an extension").join(zstd_frames(records(False))),
    "whole zstd": zstd.compress(b"".join(records(False))),
    "zstd dictionary": skippable_frame(0x5D, DICTIONARY.dict_content) + WITH_DICTIONARY,
    "zstd packed dictionary": skippable_frame(0x5D, zstd.compress(DICTIONARY.dict_content)) + WITH_DICTIONARY,
    "members": b"".join(records(True)),
    "plain": b"".join(records(False)),
    "whole gzip": gzip.compress(b"".join(records(False))),
    "arbitrary members": b"".join(map(gzip.compress, pieces(b"".join(records(False)), 701))),
    "arc": b"".join(arc_records()),
    "arc members": b"".join(map(gzip.compress, arc_records())),
}
cuts = st.lists(st.floats(0, 1), max_size=6)


def read_in_ranges(archive, shares, name=""):
    bounds = sorted({0, len(archive), *(int(share * len(archive)) for share in shares)})
    return [capture for start, end in pairwise(bounds) for capture in captures(archive, start, end, name=name)]


def good(found):
    return {capture.url: capture.payload for capture in found if not capture.problem}


@given(st.sampled_from(list(ARCHIVES)), cuts)
def test_any_ranges_give_each_record_once(kind, shares):
    assert [(c.url, c.payload) for c in read_in_ranges(ARCHIVES[kind], shares)] == list(BODIES.items())


@given(st.integers(0, 7), st.floats(0, 0.999), st.sampled_from(["flip", "cut", "zero"]), cuts)
def test_a_damaged_member_is_recorded_and_hides_nothing(victim, where, harm, shares):
    members = records(True)
    member = members[victim]
    # gzip's header has bytes that nothing checks.
    at = 10 + int(where * (len(member) - 20))
    members[victim] = {
        "flip": member[:at] + bytes([member[at] ^ 0xFF]) + member[at + 1 :],
        "cut": member[:at],
        "zero": bytes(at) + member[at:],
    }[harm]
    found = read_in_ranges(b"".join(members), shares, "a.warc.gz")
    assert good(found) == {url: body for n, (url, body) in enumerate(BODIES.items()) if n != victim}
    assert any(capture.problem for capture in found)


@given(st.integers(0, 7), st.floats(0.01, 0.99), st.booleans(), cuts)
def test_a_cut_plain_record_is_recorded_and_hides_nothing(victim, where, is_arc, shares):
    parts = arc_records() if is_arc else records(False)
    # ARC has no digests, so a record is known to be whole only if the next one's header is.
    intact = parts[victim].index(b"\n") + 1 if is_arc else 1
    parts[victim] = parts[victim][: intact + int(where * (len(parts[victim]) - intact - 6))] + b"\n"
    found = read_in_ranges(b"".join(parts), shares, "a.arc" if is_arc else "a.warc")
    assert good(found) == {url: body for n, (url, body) in enumerate(BODIES.items()) if n != victim}
    assert any(capture.problem for capture in found)


@pytest.mark.parametrize("error", [-200, -7, 9, 900, 10**12])
@pytest.mark.parametrize("pack", [b"".join, lambda parts: b"".join(map(gzip.compress, parts))])
def test_a_wrong_length_never_gives_part_of_a_page(error, pack):
    parts = records(False)
    length = int(parts[3].split(b"Content-Length: ")[1].split()[0])
    parts[3] = parts[3].replace(b"Length: %d" % length, b"Length: %d" % (length + error))
    found = captures(pack(parts))
    assert [capture.url for capture in found] == list(BODIES)
    assert [n for n, capture in enumerate(found) if capture.problem] == [3]


def test_a_short_length_that_ends_at_a_blank_line_is_caught():
    whole = warc_record("http://a.example/", "<p>First half.\r\n\r\nSecond half.</p>", gzip=False)
    length = int(whole.split(b"Content-Length: ")[1].split()[0])
    short = whole.replace(b"Length: %d" % length, b"Length: %d" % (length - len("\r\n\r\nSecond half.</p>")))
    assert [capture.problem for capture in captures(short + records(False)[0])] == ["wrong_length", None]


def test_a_page_that_quotes_a_record_stays_one_page():
    body = b"<pre>\r\n\r\n" + records(False)[0] + b"</pre>"
    assert [capture.payload for capture in captures(warc_record("http://b.example/", body, gzip=False))] == [body]


def test_an_oversized_record_is_passed_over_in_bounded_memory():
    archive = warc_record("http://big.example/", b" " * (5 * MAX_PAYLOAD_BYTES)) + records(True)[0]
    tracemalloc.start()
    found = captures(archive)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [capture.problem for capture in found] == ["too_large", None]
    assert peak < MAX_PAYLOAD_BYTES


@pytest.mark.parametrize("kind", ["members", "plain"])
def test_the_stored_location_is_the_record(kind):
    archive = ARCHIVES[kind]
    for capture in captures(archive):
        assert good(captures(archive[capture.offset :][: capture.length])) == {capture.url: capture.payload}


@pytest.mark.parametrize("folder", ["data/warc/commoncrawl", "data/warc/variants", "data/pages/world"])
def test_real_files_give_the_same_records_as_warcio(folder):
    expected_problems = {
        "clipped.warc.gz": "cut_file",
        "cut-download.warc.gz": "cut_file",
        "payload-truncated.warc.gz": "truncated",
        "wrong-content-length.warc": "wrong_length",
    }
    for path in sorted(real(folder).glob("*.*arc*")):
        skipped = Counter()
        found = captures(data := path.read_bytes(), skipped=skipped)
        if path.name in expected_problems:
            assert [capture.problem for capture in found] == [expected_problems[path.name]]
            continue
        plain = gzip.decompress(data) if path.suffix == ".gz" else data
        reference = [
            (record.rec_type, record.rec_headers["WARC-Target-URI"], record.content_stream().read())
            for record in ArchiveIterator(io.BytesIO(plain), arc2warc=True)
        ]
        pages = [(url, body) for kind, url, body in reference if kind in ("response", "resource") and url[:4] == "http"]
        if path.name == "http-encodings.warc.gz":  # warcio leaves Brotli compressed.
            pages = [(url, pages[0][1]) for url, _ in pages]
        assert [(capture.url, capture.payload) for capture in found] == pages, path.name
        assert len(found) + skipped.total() == len(reference), path.name


@given(st.lists(st.integers(0, 3 << 30), min_size=1, max_size=8), st.integers(1, 64))
def test_tasks_cover_every_byte_once(sizes, cores):
    tasks = plan_tasks([InputFile(str(n), size, "") for n, size in enumerate(sizes)], cores)
    for n, size in enumerate(sizes):
        parts = [part for task in tasks for part in task if part.path == str(n)]
        assert [0, *(part.end for part in parts)] == [*(part.start for part in parts), size]


def test_one_large_file_among_small_ones_is_shared_evenly():
    tasks = plan_tasks([InputFile("big", 1 << 30, ""), *(InputFile(str(n), 1000, "") for n in range(50))], cores=8)
    sizes = [sum(part.end - part.start for part in task) for task in tasks]
    assert len(tasks) >= 8
    assert max(sizes) <= 2 * min(sizes) + 50_000


@given(st.sampled_from(list(ARCHIVES)), st.sets(st.sampled_from(list(BODIES))))
def test_stepping_over_unwanted_records_misses_no_wanted_one(kind, wanted):
    skipped = Counter()
    assert good(captures(ARCHIVES[kind], wants_url=wanted.__contains__, skipped=skipped)).keys() == wanted
    assert skipped.total() == len(BODIES) - len(wanted)


def test_an_unwanted_record_that_is_cut_or_shares_its_member_hides_nothing():
    first, second = (warc_record(f"http://{host}.example/", "same size", gzip=False) for host in "ab")
    for archive in (gzip.compress(first)[:-30] + gzip.compress(second) * 2, gzip.compress(first + second) * 2):
        assert [c.url for c in captures(archive, wants_url=lambda url: "//b" in url) if not c.problem] == [
            "http://b.example/"
        ] * 2


@given(st.integers(0, 7), st.floats(0, 0.999), cuts)
def test_a_damaged_zstd_frame_is_recorded_and_hides_nothing(victim, where, shares):
    frames = zstd_frames(records(False))
    frames[victim] = frames[victim][: 10 + int(where * (len(frames[victim]) - 20))] + bytes(30)
    found = read_in_ranges(b"".join(frames), shares, "a.warc.zst")
    assert good(found) == {url: body for n, (url, body) in enumerate(BODIES.items()) if n != victim}
    assert any(capture.problem for capture in found)


def test_zstd_frames_of_several_blocks_and_a_damaged_dictionary():
    bodies = {f"http://a.example/{n}": b"<p>" + random.Random(n).randbytes(300_000) for n in range(3)}
    archive = b"".join(zstd_frames(warc_record(url, body, gzip=False) for url, body in bodies.items()))
    assert good(read_in_ranges(archive, [0.2, 0.5])) == bodies
    assert {page.problem for page in captures(skippable_frame(0x5D, bytes(50)) + WITH_DICTIONARY)} == {"corrupt_zstd"}
