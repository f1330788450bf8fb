"""`newsmill leaks`: what the audit found, and what it changes."""

from typing import Any

from tabulate import tabulate

from newsmill.cli.output import printable
from newsmill.lake import decisions
from newsmill.lake.lake import Lake

SHOWN_PER_CLASS = 8
SHOWN_CLASSES = 20


def audit_result(lake: Lake) -> dict[str, Any]:
    return lake.state.stages["leaks"].summary | {"file": lake.path(decisions.FILE), "leaks": lake.read_rows("leaks")}


def format_audit(result: dict[str, Any]) -> str:
    classes: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for leak in result["leaks"]:
        if leak["action"] != "keep" or leak["decided_by"] == "user":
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
        else "No giveaways were found."
    ]
    parts.append(format_probes(result["probes"]))
    parts.append(
        f"All {total:,} decisions are in {result['file']}, which you may edit, and with examples in the table `leaks`."
    )
    if not result["applied"]:
        parts.append("The audit's proposals are not applied. `newsmill leaks --apply` accepts them.")
    return "\n\n".join(parts)


def format_probes(probes: dict[str, dict[str, Any]]) -> str:
    names = ("f1_before", "f1_after", "f1_mask_alone", "words_kept")
    rows = [(task, *(probe[name] for name in names)) for task, probe in probes.items()]
    return tabulate(
        rows, ["Probe's macro F1", "original", "cleaned", "masks alone", "words kept"], floatfmt=".3f", missingval="-"
    )
