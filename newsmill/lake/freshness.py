"""What each stage's result depends on, and so which stages are out of date."""

from itertools import dropwhile

from newsmill.code_version import code_version
from newsmill.io.files import describe
from newsmill.hashing import fingerprint
from newsmill.lake.schemas import extra_columns
from newsmill.lake.state import State
from newsmill.recipe.model import Recipe

DEPENDENCIES = {
    "curate": ({"pages", "manifest"}, {"language", "text", "filters", "labels", "dedup", "sites"}),
    "assign": ({"articles"}, {"tasks", "split"}),
    "split": ({"articles", "assignments", "leaks"}, {"leaks", "other_hosts"}),
}
"""For each stage in order: the tables it reads, and the parts of the recipe that it obeys."""


def stage_inputs(stage: str, state: State, recipe: Recipe) -> str:
    tables, sections = DEPENDENCIES[stage]
    genders_file = recipe.labels.genders_file
    others = (extra_columns(recipe.tasks), genders_file and describe(genders_file)) if stage == "curate" else None
    return fingerprint(
        others, {name: state.tables.get(name) for name in tables}, recipe.model_dump(mode="json", include=sections)
    )


def audit_inputs(state: State, recipe: Recipe, decisions: object) -> str:
    """The audit is no part of the chain above, because a dataset can be written without it."""
    versions = [state.tables.get(name) for name in ("articles", "assignments")]
    settings = recipe.leaks.model_dump(exclude={"audit"})
    return fingerprint(code_version(), versions, settings, recipe.other_hosts, decisions)


def has_same_inputs(stage: str, state: State, recipe: Recipe) -> bool:
    return stage in state.stages and state.stages[stage].inputs == stage_inputs(stage, state, recipe)


def has_same_code(stage: str, state: State) -> bool:
    return stage in state.stages and state.stages[stage].code == code_version()


def is_current(stage: str, state: State, recipe: Recipe) -> bool:
    return has_same_inputs(stage, state, recipe) and has_same_code(stage, state)


def outdated_stages(state: State, recipe: Recipe) -> list[str]:
    """The first stage that is out of date, and all after it."""
    return list(dropwhile(lambda stage: is_current(stage, state, recipe), DEPENDENCIES))


def superseded_stages(state: State, recipe: Recipe) -> list[str]:
    """Those that no longer describe the lake. What merely an earlier release made is out of date, but still does."""
    return list(dropwhile(lambda stage: has_same_inputs(stage, state, recipe), DEPENDENCIES))
