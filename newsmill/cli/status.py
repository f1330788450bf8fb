"""`newsmill status`: the funnel from records to splits, and the scores on the current dataset."""

from collections.abc import Sequence
from typing import Any

import pyarrow.compute as pc
from tabulate import tabulate

from newsmill.cli.leaks import format_probes
from newsmill.cli.output import printable
from newsmill.lake.freshness import outdated_stages, superseded_stages
from newsmill.lake.lake import Lake
from newsmill.lake.lookups import looked_up
from newsmill.lake.runs import RunResult, scored_on
from newsmill.lake.schemas import SCORED_SPLITS, SUBSETS
from newsmill.recipe.model import Recipe

SHOWN_CLASSES = 30
STAGE_ORDER = ("ingest", "extract", "filter", "dedup")


def lake_status(lake: Lake, recipe: Recipe, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """Counts of a stage whose inputs have changed are left out: they would not add up with the others."""
    superseded = superseded_stages(lake.state, recipe)
    summaries = {stage: record.summary for stage, record in lake.state.stages.items() if stage not in superseded}
    audit = summaries.get("leaks")
    metrics = [row for row in lake.read_rows("metrics") if row["dataset"] == lake.state.dataset]
    return {
        "lake": lake.location,
        "recipe": recipe.name,
        "overrides": list(overrides),
        **_download_counts(lake),
        **summaries.get("fetch", {}),
        **summaries.get("ingest", {}),
        **summaries.get("curate", {}),
        **({"rejects": _in_stage_order(summaries["curate"]["rejects"])} if "curate" in summaries else {}),
        "split": summaries.get("assign"),
        "audit": audit
        if audit and "assign" not in superseded and audit.get("assignment") == lake.state.stages["assign"].inputs
        else None,
        "dataset": lake.state.dataset and lake.path("datasets", lake.state.dataset),
        "outdated": outdated_stages(lake.state, recipe),
        "tables": lake.versions(),
        "metrics": sorted(metrics, key=lambda row: (row["task"], row["run"], row["split"])),
    }


def format_status(status: dict[str, Any], *, details: bool = False) -> str:
    parts = [
        f"Lake {status['lake']}, recipe {status['recipe']}"
        + "".join(f"\n  --set {printable(override)}" for override in status["overrides"]),
        tabulate(_funnel(status), tablefmt="plain", intfmt=",", preserve_whitespace=True),
    ]
    if note := (status["split"] or {}).get("note"):
        parts.append(note)
    if status["dataset"]:
        parts.append(f"Dataset: {status['dataset']}")
    if status["audit"]:
        parts.append(format_probes(status["audit"]["probes"]))
    if details and status.get("coverage"):
        parts.append(_coverage(status["coverage"]))
    if details and (unmapped := status.get("unmapped_categories")):
        listed = ", ".join(f"{printable(row['category_raw'], 40)} ({row['count']:,})" for row in unmapped)
        parts.append(f"Most frequent categories that the map lacks: {listed}")
    if status["metrics"]:
        parts.append(_scores(status["metrics"]))
    if status.get("unfetched"):
        parts.append(
            f"The download is incomplete: up to {status['unfetched']:,} records are missing. Run `newsmill fetch`."
        )
    if status.get("unfinished_files"):
        parts.append(f"{status['unfinished_files']:,} files could not be downloaded. `newsmill ingest` tries again.")
    if status["outdated"]:
        parts.append(f"Still to run: {', '.join(status['outdated'])}. `newsmill run` does so.")
    return "\n\n".join(parts)


def format_result(result: RunResult) -> str:
    rows = [
        {"run": result.run, "split": scored_on(result.kind, split), **scores.model_dump()}
        for split in SCORED_SPLITS
        if (scores := getattr(result, split))
    ]
    parts = [_scores(rows) if rows else "No validation or test row has this label."]
    if perplexity := result.details.get("validation_perplexity"):
        parts = [f"{result.run}: validation perplexity {perplexity:.1f}"]
    for label, terms in list(result.details.get("heaviest_features", {}).items())[:SHOWN_CLASSES]:
        parts.append(printable(f"  {label}: {' · '.join(term for term, _ in terms)}", 120))
    return "\n".join([*parts, f"Model: {result.model}"])


def _in_stage_order(rejects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rejects, key=lambda row: STAGE_ORDER.index(row["stage"]))


def _download_counts(lake: Lake) -> dict[str, int]:
    counts, tables = dict[str, int](), lake.versions()
    if "captures" in tables:
        counts |= {"crawls": len(looked_up(lake)), "captures": lake.arrow_dataset("captures").count_rows()}
    if "fetches" in tables:
        counts["fetched"] = lake.arrow_dataset("fetches").count_rows(pc.field("segment").is_valid())
    return counts


def _funnel(status: dict[str, Any]) -> list[tuple[str, int, str]]:
    lines = [("captures", status["captures"], f"in {status['crawls']:,} crawls")] if "captures" in status else []
    lines += [("fetched", status["fetched"], "")] if "fetched" in status else []
    if "records" not in status:
        return lines
    lines += [("records read", status["records"], f"from {status['files']:,} file{'s' * (status['files'] != 1)}")]
    lines += [(f"  - {reason}", count, "skipped") for reason, count in status["skipped"].items()]
    lines.append(("pages", status["pages"], ""))
    if "articles" in status:
        lines += [(f"  - {row['reason']}", row["count"], row["stage"]) for row in status["rejects"]]
        lines.append(("articles", status["articles"], ""))
    if split := status["split"]:
        lines += [(f"  - {reason}", count, "in no split") for reason, count in split["unassigned"].items()]
        for name, count in split["rows"].items():
            days = " to ".join(split["days"].get(name, ()))
            lines.append((f"  {name}", count, "subset" if name in SUBSETS else days))
    return lines


def _coverage(rows: list[dict[str, Any]]) -> str:
    shares = [name for name in rows[0] if name not in ("source", "year", "pages")]
    table = [
        (
            printable(row["source"], 30),
            row["year"],
            row["pages"],
            *("-" if row[name] is None else f"{row[name]:.0%}" for name in shares),
        )
        for row in rows
    ]
    return "Field coverage. A drop in one year points to a layout that the rules miss.\n" + tabulate(
        table, ["source", "year", "pages", *shares], stralign="right"
    )


def _scores(metrics: list[dict[str, Any]]) -> str:
    runs: dict[str, dict[str, str]] = {}
    for row in metrics:
        runs.setdefault(row["run"], {})[row["split"]] = f"{row['f1_macro']:.3f} / {row['f1_micro']:.3f}"
    splits = list(dict.fromkeys([*SCORED_SPLITS, *(row["split"] for row in metrics)]))
    table = [(run, *(scores.get(split, "-") for split in splits)) for run, scores in runs.items()]
    return tabulate(table, ["Macro / micro F1", *splits])
