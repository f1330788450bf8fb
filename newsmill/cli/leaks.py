"""`leaks`: what the audit found, and what it changes."""

from argparse import Namespace

from tabulate import tabulate

from newsmill.cli.shared import Commands, add_command, pipeline_of, show
from newsmill.dataset.residuals import MEANING, RESIDUAL_REASON, format_residuals, residuals
from newsmill.io.printing import printable
from newsmill.rows import Result

SHOWN_PER_CLASS = 8
SHOWN_CLASSES = 20
SHOWN_RESIDUALS = 15


def add_commands(commands: Commands) -> None:
    leaks = add_command(commands, "leaks", _leaks, "find what gives the labels away, and propose masks")
    choice = leaks.add_mutually_exclusive_group()
    choice.add_argument("--apply", action="store_const", const=True, help="accept the proposals, now and later")
    choice.add_argument("--undo", dest="apply", action="store_const", const=False, help="take that back")


def _leaks(args: Namespace) -> None:
    show(args, pipeline_of(args).leaks(args.apply), _format_audit)


def _format_audit(result: Result) -> str:
    classes: dict[tuple[str, str], list[Result]] = {}
    for leak in result["leaks"]:
        if leak["reason"] != RESIDUAL_REASON or leak["decided_by"] == "user":
            classes.setdefault((leak["task"] or "", leak["label"] or ""), []).append(leak)
    shown = [
        (task, printable(label, 25), leak["action"], leak["documents"], printable(leak["phrase"], 60), leak["reason"])
        for (task, label), leaks in list(classes.items())[:SHOWN_CLASSES]
        for leak in leaks[:SHOWN_PER_CLASS]
    ]
    total = sum(map(len, classes.values()))
    parts = [
        tabulate(shown, ["task", "class", "action", "articles", "phrase", "why"], disable_numparse=True)
        if shown
        else "The audit found no template and no outlet's name."
    ]
    if left := residuals(result["leaks"]):
        parts.append(f"{MEANING} The strongest of {len(left):,}:")
        parts.append(format_residuals(left[:SHOWN_RESIDUALS]))
    parts.append(format_probes(result["probes"]))
    parts.append(
        f"All {total:,} decisions are in {result['file']}, which you may edit, and with examples in the table `leaks`."
    )
    if not result["applied"]:
        parts.append("The audit's proposals are not applied. `newsmill leaks --apply` accepts them.")
    return "\n\n".join(parts)


def format_probes(probes: dict[str, Result]) -> str:
    names = ("f1_before", "f1_after", "f1_mask_alone", "words_kept")
    rows = [(task, *(probe[name] for name in names)) for task, probe in probes.items()]
    return tabulate(
        rows, ["Probe's macro F1", "original", "cleaned", "masks alone", "words kept"], floatfmt=".3f", missingval="-"
    )
