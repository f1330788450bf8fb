"""What is taken out of a dataset's text. The dataset keeps a copy, so that `predict` can treat new text alike."""

from collections.abc import Collection, Iterable
from typing import Any, Literal

from pydantic import BaseModel

from newsmill.recipe.model import Recipe

MASK = "[SOURCE]"
BYLINE = "<byline>"
"""Stands for the names in the article's own `authors`."""
SIGNATURE = "<signature line>"
"""Stands for short last lines without a full stop."""
START, END, SLOT = "<s>", "</s>", "<...>"
"""In a template: where a sentence begins, where it ends, and any words in between."""
NAME_REASON, SPELLING_REASON, NAMESAKE_REASON = "name", "name as spelt", "namesake"
MASKED_SENTENCE = f"{START} {SLOT} {MASK} {SLOT} {END}"
Action = Literal["mask", "remove", "keep"]


class Masks(BaseModel, frozen=True):
    names: tuple[str, ...] = ()
    """Masked in any inflection, case or script."""
    everyday_names: tuple[str, ...] = ()
    """Masked only where a capital shows that the name is meant."""
    spellings: tuple[str, ...] = ()
    """Names that are masked only as they are written here."""
    namesakes: tuple[str, ...] = ()
    """Phrases in which an outlet's name means something else."""
    hosts: tuple[str, ...] = ()
    templates: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(
            (self.names, self.everyday_names, self.spellings, self.hosts, self.templates, self.mask, self.remove)
        )

    @property
    def protected(self) -> tuple[str, ...]:
        """Keeping the bare mask does not save the templates around it."""
        return tuple(
            phrase for phrase in self.keep if phrase not in (MASK, BYLINE, SIGNATURE) and not is_template(phrase)
        )

    def with_decisions(self, leaks: Iterable[dict[str, Any]]) -> "Masks":
        """`leaks` are rows of that table. What the audit keeps needs no protection, but what the user keeps does."""
        lists = {name: set(values) for name, values in self}
        for leak in leaks:
            if leak["action"] == "mask" and leak["reason"] == NAME_REASON:
                lists["everyday_names"].add(leak["phrase"])
            elif leak["action"] == "mask" and leak["reason"] == SPELLING_REASON:
                lists["spellings"].add(leak["phrase"])
            elif leak["action"] == "keep" and leak["reason"] == NAMESAKE_REASON:
                lists["namesakes"].add(leak["phrase"])
            elif leak["action"] == "remove" and is_template(leak["phrase"]):
                lists["templates"].add(leak["phrase"])
            elif leak["action"] != "keep" or leak["decided_by"] == "user":
                lists[leak["action"]].add(leak["phrase"])
        return Masks(**{name: tuple(sorted(values)) for name, values in lists.items()})


def is_template(phrase: str) -> bool:
    return phrase.startswith(START) or phrase.endswith(END)


def configured_masks(recipe: Recipe, sources: Collection[str], languages: Collection[str]) -> Masks:
    """A recipe for any site knows outlets of other countries too, whose names mean something else in this lake."""
    sites = [
        site
        for site in recipe.sites
        if recipe.leaks.mask_names
        and (recipe.other_hosts == "skip" or site.source in sources or site.language in (None, *languages))
    ]
    return Masks(
        names=tuple(sorted({name for site in sites for name in site.names})),
        everyday_names=tuple(sorted({name for site in sites for name in site.everyday_names})),
        hosts=tuple(sorted({host for site in sites for host in site.hosts})),
    )
