"""`newsmill fetch` against a stand-in Common Crawl on loopback: its use of the budget, and its speed without one.

    python benchmarks/download.py PAGES.warc.gz [--peers PYTHON]

PYTHON is an interpreter that has CmonCrawl and cdx_toolkit, whose pins conflict with newsmill's.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from functools import partial
from pathlib import Path

import table

from newsmill.udfs.warc.framing import Archive

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from standin import StandIn, in_groups, index_entry

BUDGET = 20


def write_manifest(standin, members, count, per_file, path):
    """Files repeat the same bytes, which keeps the stand-in small. No client can tell."""
    files = [
        (b"".join(group), [index_entry(member, "", sum(map(len, group[:n])))[1] for n, member in enumerate(group)])
        for group in in_groups(members, per_file)
    ]
    with path.open("w") as manifest:
        for number in range(count // per_file):
            name = f"crawl-data/C/segments/1/warc/{number}.warc.gz"
            standin.files[name], entries = files[number % len(files)]
            for entry in entries:
                record = entry | {"filename": name, "offset": int(entry["offset"]), "length": int(entry["length"])}
                print(json.dumps({"domain_record": record}), file=manifest)


def timed(standin, command):
    """The wall time, and the times at which the server saw each request."""
    standin.requests.clear()
    start = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.monotonic() - start, sorted(request.time for request in standin.requests)


def newsmill_fetch(standin, manifest, *settings):
    with tempfile.TemporaryDirectory() as lake:
        command = [sys.executable, "-m", "newsmill", "fetch", "--lake", lake, "--manifest", manifest]
        return timed(standin, [*command, "--set", f"crawl.base_url={standin.url}", *settings])


def budget_use(standin, members, manifest):
    write_manifest(standin, members, 15 * BUDGET, 1, manifest)
    standin.latency = 0.1
    for tasks in (1, 2, 8):
        settings = f"crawl.requests_per_second={BUDGET}", f"crawl.tasks={tasks}", f"spark.master=local[{tasks}]"
        _, times = newsmill_fetch(standin, manifest, *settings, "crawl.commit_seconds=5")
        busiest = max(bisect_left(times, start + 1) - index for index, start in enumerate(times))
        used = (len(times) - 1) / (times[-1] - times[0]) / BUDGET
        name = f"Budget of {BUDGET} requests/s, {tasks} task{'s' * (tasks > 1)}"
        table.record(name, f"{used:.0%} used", "", f"at most {busiest} in any second")


def unthrottled(standin, members, manifest, args):
    def download(client, count, per_file):
        """The seconds from the first request to the last, and in all."""
        write_manifest(standin, members, count, per_file, manifest)
        if client == "newsmill":
            wall, times = newsmill_fetch(standin, manifest, "crawl.requests_per_second=1000000", "crawl.connections=32")
        else:
            peer = Path(__file__).with_name("download_peers.py")
            wall, times = timed(standin, [args.peers, peer, client, standin.url, manifest])
        return times[-1] - times[0], wall

    standin.latency = 0.02
    counts = {"newsmill": args.records}
    # cdx_toolkit sends one request at a time, so a part is enough to time it.
    counts |= {"cmoncrawl": args.records, "cdx_toolkit": args.records // 50} if args.peers else {}
    for layout, per_file in (("one record a file", 1), ("20 neighbours a file", 20)):
        results = table.medians(args.rounds, *(partial(download, *client, per_file) for client in counts.items()))
        rates = {
            client: (count / downloading, count / wall)
            for (client, count), (downloading, wall) in zip(counts.items(), results, strict=True)
        }
        ours, *others = (f"{rate:,.0f} ({overall:,.0f})" for rate, overall in rates.values())
        theirs = "; ".join(f"{name}: {figures}" for name, figures in zip(list(rates)[1:], others, strict=True))
        ratios = (
            own / best for own, best in zip(rates["newsmill"], rates.get("cmoncrawl", rates["newsmill"]), strict=True)
        )
        table.record(f"Download, {layout}", f"{ours} records/s", theirs, "{:.1f}x ({:.1f}x)".format(*ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warc", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["budget", "speed"])
    args = parser.parse_args()
    warc = args.warc.read_bytes()
    members = [warc[frame.offset :][: frame.length] for frame in Archive(io.BytesIO(warc)).frames()]
    members = members[: len(members) // 20 * 20]
    with StandIn() as standin, tempfile.TemporaryDirectory() as folder:
        if args.only != "speed":
            budget_use(standin, members, Path(folder, "manifest.jsonl"))
        if args.only != "budget":
            unthrottled(standin, members, Path(folder, "manifest.jsonl"), args)


if __name__ == "__main__":
    main()
