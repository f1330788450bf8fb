"""Whatever happens to `state.json`, the next command loses no page."""

import shutil

import pytest

from newsmill.lake import lake as lake_module
from newsmill.lake.lake import Lake
from newsmill.lake.state_files import KEPT_COPIES
from support import cli, cli_error, cli_json, snapshot, table


@pytest.fixture
def one_more(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"content": "One more"}')
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize("damage", ["missing", "", '{"format": 3, "tab', '{"format": 3}', "[]", "an old backup"])
def test_a_lost_or_damaged_state_is_restored_from_its_copy(own_lake, damage, capsys):
    state, before = own_lake / "state.json", Lake(str(own_lake)).state
    state.write_text(min((own_lake / "states").iterdir()).read_text() if damage == "an old backup" else damage)
    if damage == "missing":
        state.unlink()
    assert Lake(str(own_lake)).state == before
    assert "its newest copy is used" in capsys.readouterr().err
    cli("recover", "--lake", own_lake)
    assert state.read_text() == max((own_lake / "states").iterdir()).read_text()


def test_an_import_after_the_loss_adds_to_the_lake(own_lake, one_more):
    (own_lake / "state.json").unlink()
    assert cli_json("import", one_more, "--lake", own_lake)[0]["pages"] == 529


@pytest.mark.slow
def test_without_the_newest_copy_nothing_is_touched_and_recover_keeps_the_recipe(own_lake, sample_lake, one_more):
    for path in (own_lake / "state.json", max((own_lake / "states").iterdir())):
        path.write_text("")
    before = snapshot(own_lake)
    for command in (["import", one_more], ["run"], ["compact"], ["status"]):
        assert "newsmill recover" in cli_error(*command, "--lake", own_lake)
    assert snapshot(own_lake) == before

    [status] = cli_json("recover", "--lake", own_lake)
    assert (status["recipe"], status["pages"]) == ("sample", 528)
    [status] = cli_json("run", "--lake", own_lake, "--until", "split")
    assert (own_lake / "dataset").resolve().name == (sample_lake / "dataset").resolve().name
    assert status["tables"]["pages"] == Lake(str(sample_lake)).state.tables["pages"]


def test_a_table_that_is_gone_is_named(own_lake, one_more):
    shutil.rmtree(own_lake / "tables/pages")
    assert "lacks its version" in cli_error("import", one_more, "--lake", own_lake)


@pytest.mark.slow
def test_a_new_lake_killed_before_its_first_pages_were_published_is_no_lost_one(tmp_path, one_more, spark, monkeypatch):
    def die(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(lake_module, "write_deltalake", die)
        assert cli_error("ingest", "--recipe", "sample", "--lake", tmp_path / "lake") == 130
    written = set((tmp_path / "lake/tables/pages").glob("*.parquet"))
    cli("import", one_more, "--lake", tmp_path / "lake")
    assert len(table(tmp_path / "lake", "pages")) == 1
    assert written and all(path.exists() for path in written)


def test_only_the_last_copies_are_kept(tmp_path):
    with (lake := Lake(str(tmp_path))).writing():
        for _ in range(KEPT_COPIES + 5):
            lake.publish()
    assert sorted(lake.state_files.copy_numbers()) == list(range(6, KEPT_COPIES + 6))
