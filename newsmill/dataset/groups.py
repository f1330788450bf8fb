"""A split by group: all the articles of an outlet, say, go to one split, and every class reaches all three."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from newsmill.hashing import fingerprint
from newsmill.rows import SPLITS

NEARLY_FIXED = 0.95
Sizes = Mapping[tuple[str, str | None], int]
"""The number of articles of each group and label."""


def is_fixed_by_group(sizes: Sizes) -> bool:
    """A model could then learn the label by recognising the group. It takes three groups of each class to tell."""
    labelled = {key: size for key, size in sizes.items() if key[1] is not None}
    classes = _groups_by_class(labelled)
    agreeing = sum(labelled[group, label] for label, groups in classes.items() for group in groups)
    can_be_split = len(classes) > 1 and all(len(groups) >= len(SPLITS) for groups in classes.values())
    return can_be_split and agreeing >= NEARLY_FIXED * sum(labelled.values())


def splits_of_groups(sizes: Sizes, ratio: tuple[float, float, float], seed: int) -> dict[str, str]:
    """Class by class, the largest group first, each to the split that is furthest below its share."""
    splits = {}
    for groups in _groups_by_class(sizes).values():
        filled = dict.fromkeys(SPLITS, 0)
        lacking = {split: groups.total() * part / sum(ratio) for split, part in zip(SPLITS, ratio, strict=True)}
        # Groups within a factor of two of each other come in an order that the seed decides.
        in_order = sorted(groups, key=lambda group: (-groups[group].bit_length(), fingerprint(group, seed)))
        for place, group in enumerate(in_order):
            empty = [split for split in ("train", "test", "validation") if not filled[split]]
            is_last_chance = len(in_order) - place <= len(empty)
            splits[group] = split = empty[0] if is_last_chance else max(SPLITS, key=lacking.__getitem__)
            filled[split] += 1
            lacking[split] -= groups[group]
    return splits


def _groups_by_class(sizes: Sizes) -> dict[str | None, Counter[str]]:
    """Each group, with all its articles, under its commonest label."""
    labels = defaultdict[str, Counter[str | None]](Counter)
    for (group, label), size in sorted(sizes.items(), key=lambda item: (item[0][0], item[0][1] or "")):
        labels[group][label] += size
    classes = defaultdict[str | None, Counter[str]](Counter)
    for group, own in labels.items():
        classes[max(own, key=lambda label: (label is not None, own[label]))][group] = own.total()
    return classes
