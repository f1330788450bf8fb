"""Order and freshness, on the table of stages with jobs that only note their calls."""

import pkgutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from newsmill.lake.freshness import outdated_stages
from newsmill.lake.lake import Lake
from newsmill.pipeline.workspace import Workspace
from newsmill.recipe.loading import load_recipe
from newsmill.stages import STAGES, Stage


def test_every_stage_names_a_job_earlier_stages_and_real_settings():
    recipe, earlier = load_recipe("generic"), set()
    for name, stage in STAGES.items():
        assert all(callable(pkgutil.resolve_name(job)) for job in (stage.job, stage.afterwards) if job)
        assert earlier.issuperset(stage.needs)
        for section, _, key in (setting.partition(".") for setting in stage.sections):
            assert hasattr(getattr(recipe, section), key) if key else hasattr(recipe, section)
        earlier.add(name)


@pytest.fixture
def calls(monkeypatch):
    """The stages whose jobs were called. No job writes a table, so only settings and revisions count."""
    called = []
    for name, stage in STAGES.items():
        monkeypatch.setitem(STAGES, name, replace(stage, job=name, writes=(), afterwards=None))
    jobs = SimpleNamespace(resolve_name=lambda job: lambda work: called.append(job) or {})
    monkeypatch.setattr("newsmill.pipeline.workspace.pkgutil", jobs)
    return called


def run(lake, stage, *overrides):
    work = Workspace(Lake(str(lake)), overrides=overrides)
    work.bring_up_to_date(stage)
    return work


def test_a_stage_follows_those_that_it_needs_and_each_runs_once(calls, tmp_path):
    run(tmp_path, "baseline")
    assert calls == ["ingest", "curate", "assign", "leaks", "split", "baseline"]
    calls.clear()
    run(tmp_path, "baseline")
    assert calls == ["ingest", "leaks", "baseline"]


@pytest.mark.parametrize(
    ("override", "outdated"),
    [
        ("filters.reject.long=words > 9", ["curate", "assign", "split"]),
        ("dedup.min_similarity=0.1", ["curate", "assign", "split"]),
        ("split.seed=1", ["assign", "split"]),
        ("leaks.mask_names=false", ["split"]),
        ("baseline.model=nbsvm", []),
        ("crawl.requests_per_second=1", []),
    ],
)
def test_a_setting_outdates_the_stage_that_reads_it_and_those_after(calls, tmp_path, override, outdated):
    state = run(tmp_path, "split").lake.state
    assert outdated_stages(state, load_recipe("generic", [override])) == outdated


def test_a_new_stage_needs_only_its_row_and_is_redone_for_a_new_revision(calls, tmp_path, monkeypatch):
    stage = Stage("summary", job="summary", needs=("curate",), sections=("tasks",), revision=1)
    monkeypatch.setitem(STAGES, "summary", stage)
    work = run(tmp_path, "split")
    assert outdated_stages(work.lake.state, work.recipe) == ["summary"]
    for revision in (1, 1, 2):
        monkeypatch.setitem(STAGES, "summary", replace(stage, revision=revision))
        run(tmp_path, "summary")
    assert calls.count("summary") == 2
