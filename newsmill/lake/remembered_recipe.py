"""Which recipe a command uses: the one it names, or else the one that the lake remembers."""

from collections.abc import Sequence
from pathlib import Path

from newsmill.lake.state import RememberedRecipe
from newsmill.recipe.loading import DEFAULT_RECIPE, load_recipe, locate_recipe, shipped, with_overrides
from newsmill.recipe.model import Recipe

ONE_OFF_SECTIONS = ("baseline", "training", "spark")
"""Overrides that change no table. Remembering them would let one experiment leak into the next."""


def choose_recipe(
    remembered: RememberedRecipe | None, named: str | None, overrides: Sequence[str], one_off: Sequence[str] = ()
) -> tuple[Recipe, RememberedRecipe]:
    """The recipe for this command, and what the lake should remember of it."""
    lasting = [override for override in overrides if not override.startswith(ONE_OFF_SECTIONS)]
    if named or not remembered:
        origin = named or DEFAULT_RECIPE
        origin = origin if origin in shipped("recipes") else str(locate_recipe(origin))
    else:
        origin, lasting = remembered.origin, [*remembered.overrides, *lasting]
    lasting = list({override.partition("=")[0]: override for override in lasting}.values())

    if remembered and not named and origin not in shipped("recipes") and not Path(origin).exists():
        recipe = with_overrides(remembered.values, lasting, origin)
    else:
        recipe = load_recipe(origin, lasting)
    values = recipe.model_dump(mode="json")
    one_off = [*(override for override in overrides if override.startswith(ONE_OFF_SECTIONS)), *one_off]
    return with_overrides(values, one_off, origin), RememberedRecipe(origin=origin, overrides=lasting, values=values)
