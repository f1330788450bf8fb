"""From aggregates to what the charts draw, and to the shifts between splits that are worth pointing out."""

import math
from collections import Counter, defaultdict
from datetime import date

from newsmill.rows import SPLITS, Row

MAX_BARS, MAX_SERIES, MAX_SHOWN_CLASSES = 48, 7, 25
OTHERS = "others"
MIN_SHIFT, MIN_SHIFT_Z, MIN_LENGTH_SHIFT = 0.05, 3, 0.2


def timeline(days: list[Row], sources: list[Row], boundaries: dict[str, list[str]]) -> Row | None:
    """Stacked bars, with heights and the splits' first days as percentages."""
    if not days:
        return None
    ordinals = [date.fromisoformat(row["day"]).toordinal() for row in days]
    first, span = min(ordinals), max(ordinals) - min(ordinals) + 1
    width = math.ceil(span / MAX_BARS)
    # Monthly counts in bars of uneven numbers of months would draw waves that are not there.
    is_monthly = span > 700 and all(row["day"].endswith("-01") for row in days)
    step = math.ceil(width / 30.4375) * 30.4375 if is_monthly else width
    series = [source["source"] for source in sources[:MAX_SERIES]]
    bars = [Counter[str]() for _ in range(int((span - 1 + 15 * is_monthly) // step) + 1)]
    for ordinal, row in zip(ordinals, days, strict=True):
        bars[int((ordinal - first + 15 * is_monthly) // step)][
            row["source"] if row["source"] in series else OTHERS
        ] += row["count"]
    series += [OTHERS] * any(OTHERS in bar for bar in bars)
    tallest = max(bar.total() for bar in bars)
    return {
        "series": series,
        "bars": [[100 * bar[name] / tallest for name in series] for bar in bars],
        "tallest": tallest,
        "days_per_bar": round(step),
        "first": date.fromordinal(first),
        "last": date.fromordinal(first + span - 1),
        "boundaries": [
            (
                split,
                boundaries[split][0],
                min(100, 100 * (date.fromisoformat(boundaries[split][0]).toordinal() - first) / (step * len(bars))),
            )
            for split in SPLITS[1:]
            if split in boundaries
        ],
    }


def label_distributions(labels: list[Row]) -> dict[str, Row]:
    tasks: dict[str, Row] = defaultdict(lambda: {"counts": defaultdict(Counter), "totals": {}})
    for row in labels:
        tasks[row["task"]]["counts"][row["split"]][row["label"]] = row["count"]
        tasks[row["task"]]["totals"][row["split"]] = row["total"]
    for task in tasks.values():
        counts, totals = task["counts"], task["totals"]
        classes = [label for label, _ in sum(counts.values(), Counter[str]()).most_common()]
        task["splits"] = [split for split in (*SPLITS, "all") if split in totals]
        task["classes"] = len(classes)
        task["shares"] = {
            label: [counts[split][label] / totals[split] for split in task["splits"]]
            for label in classes[:MAX_SHOWN_CLASSES]
        }
        task["shifts"] = [
            note
            for split in SPLITS[1:]
            if split in totals and "train" in totals
            for label in classes
            if (note := _shift(label, split, counts, totals))
        ]
    return dict(tasks)


def length_distributions(lengths: list[Row], step: int) -> Row:
    splits = [split for split in (*SPLITS, "all") if any(row["split"] == split for row in lengths)]
    counts = {
        split: Counter({row["step"]: row["count"] for row in lengths if row["split"] == split}) for split in splits
    }
    steps = range(max((row["step"] for row in lengths), default=-1) + 1)
    means = {
        split: step * sum((place + 0.5) * count for place, count in own.items()) / own.total()
        for split, own in counts.items()
    }
    return {
        "splits": splits,
        "shares": {
            f"{place * step}+" if place == steps[-1] else f"{place * step}–{(place + 1) * step - 1}": [
                counts[split][place] / counts[split].total() for split in splits
            ]
            for place in steps
        },
        "shifts": [
            f"Articles in {split} have about {means[split]:.0f} words, and in train {means['train']:.0f}."
            for split in splits[1:]
            if "train" in means
            and counts[split].total() >= 30
            and abs(means[split] / means["train"] - 1) >= MIN_LENGTH_SHIFT
        ],
    }


def curve(points: list[Row]) -> Row | None:
    """A line in a box of 100 by 100."""
    name = next((name for name in ("validation_f1_macro", "validation_loss") if points and name in points[0]), None)
    if not name or len(points) < 2:
        return None
    low, high = (pick(point[name] for point in points) for pick in (min, max))
    line = (
        f"{100 * point['step'] / points[-1]['step']:.1f},{96 - 92 * (point[name] - low) / (high - low or 1):.1f}"
        for point in points
    )
    return {
        "name": "macro F1" if "f1" in name else "loss",
        "low": low,
        "high": high,
        "steps": int(points[-1]["step"]),
        "points": " ".join(line),
    }


def _shift(label: str, split: str, counts: dict[str, Counter[str]], totals: dict[str, int]) -> str | None:
    trained, later = (counts[name][label] / totals[name] for name in ("train", split))
    if later and not trained:
        return f"{label} is in {split} but not in train."
    pooled = (counts["train"][label] + counts[split][label]) / (totals["train"] + totals[split])
    noise = math.sqrt(pooled * (1 - pooled) * (1 / totals["train"] + 1 / totals[split]))
    if abs(later - trained) >= max(MIN_SHIFT, MIN_SHIFT_Z * noise):
        return f"{label} is {trained:.0%} of train, but {later:.0%} of {split}."
    return None
