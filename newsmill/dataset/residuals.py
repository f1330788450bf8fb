"""What still gives a class away after cleaning, as `leaks`, the report and the card list it."""

from collections.abc import Iterable

from tabulate import tabulate

from newsmill.io.printing import printable
from newsmill.rows import Row

RESIDUAL_REASON = "still there"
MEANING = (
    "With the audit's masks applied, these phrases say most about a class in a sample of the training rows. "
    "They may be its honest subjects, or an outlet's style."
)


def residuals(leaks: Iterable[Row]) -> list[Row]:
    """Of the rows of `leaks`, the strongest first."""
    found = (leak for leak in leaks if leak["reason"] == RESIDUAL_REASON and leak["action"] == "keep")
    return sorted(found, key=lambda leak: (leak["other_share"] - leak["share"], leak["phrase"]))


def format_residuals(leaks: Iterable[Row]) -> str:
    rows = [
        (
            *(leak["task"], printable(leak["label"], 25), printable(leak["phrase"], 50)),
            *(f"{leak['share']:.0%}", f"{leak['other_share']:.0%}"),
        )
        for leak in leaks
    ]
    return tabulate(rows, ["task", "class", "still there", "in the class", "elsewhere"], disable_numparse=True)
