"""Which stages are out of date, by what the table of stages says that each depends on."""

from newsmill.code_version import code_version
from newsmill.hashing import fingerprint
from newsmill.io.files import describe
from newsmill.lake.schemas import extra_columns
from newsmill.lake.state import State
from newsmill.recipe.model import Recipe
from newsmill.stages import STAGES


def revision_of(stage: str) -> str:
    return str(STAGES[stage].revision or code_version())


def stage_inputs(stage: str, versions: dict[str, int], recipe: Recipe) -> str:
    """A fingerprint of the tables and settings that the stage reads. `versions` are those of the lake's tables."""
    return fingerprint(
        _further_inputs_of_curate(recipe) if stage == "curate" else None,
        {name: versions.get(name) for name in STAGES[stage].reads},
        recipe.values_of(STAGES[stage].sections),
    )


def has_same_inputs(stage: str, state: State, recipe: Recipe) -> bool:
    return stage in state.stages and state.stages[stage].inputs == stage_inputs(stage, state.tables, recipe)


def has_same_code(stage: str, state: State) -> bool:
    return stage in state.stages and state.stages[stage].code == revision_of(stage)


def is_current(stage: str, state: State, recipe: Recipe) -> bool:
    return has_same_inputs(stage, state, recipe) and has_same_code(stage, state)


def outdated_stages(state: State, recipe: Recipe) -> list[str]:
    """Those that are out of date, and those that need them. Incremental stages are not judged here."""
    return _with_dependants({name for name in STAGES if not is_current(name, state, recipe)})


def superseded_stages(state: State, recipe: Recipe) -> list[str]:
    """Those that no longer describe the lake. What merely an earlier release made is out of date, but still does."""
    return _with_dependants({name for name in STAGES if not has_same_inputs(name, state, recipe)})


def _with_dependants(changed: set[str]) -> list[str]:
    affected: set[str] = set()
    for name, stage in STAGES.items():
        if (name in changed and not stage.is_incremental) or affected.intersection(stage.needs):
            affected.add(name)
    return [name for name, stage in STAGES.items() if name in affected and not stage.is_incremental]


def _further_inputs_of_curate(recipe: Recipe) -> tuple[object, ...]:
    """What its sections' values do not show: added columns, files' contents, and the order of the user's filters."""
    genders_file = recipe.labels.genders_file
    files = (genders_file and describe(genders_file), *map(describe, recipe.labels.files))
    return extra_columns(recipe.tasks), *files, *recipe.filters.reject
