"""Where to cut a run of days into train, validation and test."""

from collections.abc import Mapping
from datetime import date
from itertools import accumulate


def first_days(rows_per_day: Mapping[date, int], ratio: tuple[float, float, float]) -> tuple[date, date] | None:
    """The first days of validation and of test that come closest to the ratio and leave no split empty."""
    days = sorted(rows_per_day)
    if len(days) < len(ratio):
        return None
    rows_before = [0, *accumulate(rows_per_day[day] for day in days)]

    def closest(candidates: range, parts: float) -> int:
        return min(candidates, key=lambda index: abs(rows_before[index] - rows_before[-1] * parts / sum(ratio)))

    validation = closest(range(1, len(days) - 1), ratio[0])
    test = closest(range(validation + 1, len(days)), ratio[0] + ratio[1])
    return days[validation], days[test]
