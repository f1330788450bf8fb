"""Random histories of a lake and its inputs, against a model of the pages that it must hold after each command."""

import json
import random
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pprint import pformat

import pytest

from newsmill.lake.lake import Lake
from newsmill.spark.tables import Tables
from support import article_html, cli, table, warc_record

pytestmark = pytest.mark.usefixtures("spark")
HOSTS = ("a.example", "b.example")
CAPTURES = [f"http://{HOSTS[number % 2]}/news/{number}" for number in range(8)]
ROWS = [(row_id, f"Text {row_id}{variant}") for row_id in ("1", "2", "3", None) for variant in "ab"]
STREAMED = "streamed.warc.gz"
EITHER = "stays or goes"


@dataclass
class Model:
    rules: dict = field(default_factory=dict)
    """For each captured URL in the lake, the rule that read it."""
    archives: dict = field(default_factory=dict)
    """For each archive that the lake knows: what it held, and the recipe, when it was read."""
    imports: dict = field(default_factory=dict)
    """The same for each imported file."""

    def ingest(self, named, files, recipe):
        self.import_rows([], files, recipe)
        layout, hosts = recipe
        outdated = [name for name, (_, then) in self.archives.items() if then != recipe and name in files]
        for name in [*(name for name in named if self.archives.get(name) != (files[name], recipe)), *outdated]:
            self.archives[name] = files[name], recipe
            for url in files[name]:
                if url.split("/")[2] in hosts:
                    self.rules[url] = f"site/{layout}"
                elif outdated:
                    self.rules.pop(url, None)
                elif url in self.rules:
                    self.rules[url] = EITHER

    def import_rows(self, named, files, recipe):
        _, hosts = recipe
        outdated = [name for name, (_, then) in self.imports.items() if then != hosts and name in files]
        read = {name: (files[name], hosts) for name in [*named, *outdated]}
        self.imports |= read
        for name in self.imports.keys() - files.keys():
            if any(rows == self.imports[name][0] for rows, _ in read.values()):
                del self.imports[name]


class History:
    def __init__(self, seed, folder, standin, monkeypatch):
        self.random, self.folder, self.standin, self.monkeypatch = random.Random(seed), folder, standin, monkeypatch
        self.lake, self.model, self.files, self.numbers, self.log = folder / "lake", Model(), {}, count(), []
        self.streamed = self.random.sample(CAPTURES, 3)
        self.toggle_server()
        self.edit_rules()

    def step(self):
        commands = [self.ingest, self.ingest, self.import_rows, self.import_rows]
        changes = [self.add, self.replace, self.replace, self.rename, self.delete, self.edit_rules, self.edit_rules]
        for _ in range(self.random.randint(1, 3)):
            change = self.random.choice([*changes, self.toggle_server, self.lose_state])
            self.log.append((change.__name__, change()))
        self.random.choice(commands)()
        self.check()

    def add(self, suffix=None):
        return self.write(f"{next(self.numbers)}{suffix or self.random.choice(['.warc.gz', '.jsonl'])}")

    def replace(self):
        return self.write(self.local_file())

    def rename(self):
        old = self.local_file()
        new = f"{next(self.numbers)}.{old.partition('.')[2]}"
        (self.folder / old).rename(self.folder / new)
        self.files[new] = self.files.pop(old)
        return old, new

    def delete(self):
        (self.folder / (name := self.local_file())).unlink()
        del self.files[name]
        return name

    def edit_rules(self):
        self.recipe = layout, hosts = f"v{next(self.numbers)}", self.random.choice([HOSTS, HOSTS, HOSTS[:1]])
        site = {"source": "site", "hosts": hosts, "layouts": [{"name": layout, "content": "article"}]}
        (self.folder / "recipe.yaml").write_text(json.dumps({"sites": [site], "crawl": {"requests_per_second": 1000}}))
        return self.recipe

    def toggle_server(self):
        if self.files.pop(STREAMED, None):
            del self.standin.files[STREAMED]
        else:
            self.files[STREAMED], self.standin.files[STREAMED] = self.streamed, archive_of(self.streamed)
        return STREAMED in self.files

    def lose_state(self):
        if (state := self.lake / "state.json").exists():
            state.unlink() if self.random.random() < 0.5 else state.write_text('{"format": 3, "tab')

    def ingest(self):
        named = self.some(".warc.gz", fewest=0 if self.model.archives else 1)
        inputs = [f"{self.standin.url}/{name}" if name == STREAMED else self.folder / name for name in named]
        self.run(Model.ingest, named, "ingest", *(["--input", *inputs] if inputs else []))

    def import_rows(self):
        named = self.some(".jsonl", fewest=1)
        self.run(Model.import_rows, named, "import", *(self.folder / name for name in named))

    def run(self, expect, named, *command):
        """One time in four, the command is killed after one of the writes that precede its first publication."""
        writes = [(Tables, "delete"), (Tables, "append"), (Lake, "write_rows")]
        owner, method = self.random.choice(writes) if self.random.random() < 0.25 else (None, None)
        self.log.append((command[0], named, f"killed at {method}"))
        before, expected = self.published_files(), deepcopy(self.model)
        expect(expected, named, self.files, self.recipe)
        with self.monkeypatch.context() as patch:
            if owner:
                write = getattr(owner, method)

                def write_and_die(*arguments, **options):
                    write(*arguments, **options)
                    if self.published_files() == before:
                        raise KeyboardInterrupt

                patch.setattr(owner, method, write_and_die)
            try:
                cli(*command, "--lake", self.lake, "--recipe", self.folder / "recipe.yaml")
            except SystemExit as stop:
                if stop.code == 130:
                    return
                assert "not_found" in stop.code and STREAMED not in self.files, pformat(self.log)
                expected.archives[STREAMED] = self.streamed, "unfinished"
        self.model = expected

    def check(self):
        pages = table(self.lake, "pages")
        assert len({page["id"] for page in pages}) == len(pages), pformat(self.log)
        captured = [(page["url"], page["rule"]) for page in pages if page["url"]]
        certain = {url: rule for url, rule in self.model.rules.items() if rule != EITHER}
        assert sorted(pair for pair in captured if self.model.rules.get(pair[0]) != EITHER) == sorted(
            certain.items()
        ), pformat(self.log)
        held = {text for rows, _ in self.model.imports.values() for _, text in rows}
        assert sorted(page["content"] for page in pages if not page["url"]) == sorted(held), pformat(self.log)
        if ingested := Lake(str(self.lake)).state.stages.get("ingest"):
            assert ingested.summary["records"] == sum(ingested.summary["skipped"].values()) + len(pages), pformat(
                self.log
            )

    def published_files(self):
        return Lake(str(self.lake)).state.tables.get("files")

    def local_file(self):
        names = sorted(self.files.keys() - {STREAMED})
        return self.random.choice(names) if names else self.add()[0]

    def some(self, suffix, fewest):
        names = sorted(name for name in self.files if name.endswith(suffix)) or [self.add(suffix)[0]]
        return self.random.sample(names, self.random.randint(fewest, min(2, len(names))))

    def write(self, name):
        if name.endswith(".jsonl"):
            self.files[name] = rows = sorted(self.random.sample(ROWS, self.random.randint(1, 4)), key=ROWS.index)
            lines = (json.dumps({"id": row_id, "content": text}) + "\n" for row_id, text in rows)
            (self.folder / name).write_text("".join(lines))
        else:
            self.files[name] = self.random.sample(CAPTURES, self.random.randint(1, 5))
            (self.folder / name).write_bytes(archive_of(self.files[name]))
        return name, self.files[name]


def archive_of(urls):
    return b"".join(warc_record(url, article_html(url)) for url in urls)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.exhaustive)])
@pytest.mark.slow
def test_the_lake_holds_what_the_model_does(seed, tmp_path, standin, monkeypatch):
    history = History(seed, tmp_path, standin, monkeypatch)
    for _ in range(15):
        history.step()
    assert history.model.rules and history.model.imports
