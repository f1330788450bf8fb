"""Audits one class once its sites' boilerplate is gone: proposes further masks, and lists what still gives it away."""

from collections.abc import Iterator, Sequence, Sized

import numpy as np

from newsmill.dataset.masks import BYLINE, NAMESAKE_REASON, SIGNATURE, Masks, is_template
from newsmill.dataset.residuals import RESIDUAL_REASON
from newsmill.rows import Row
from newsmill.udfs.leaks import outlets
from newsmill.udfs.leaks.boilerplate import learn, without_copies
from newsmill.udfs.leaks.masker import MAX_SIGNATURE_WORDS, Masker, cached_masker, signature_of, without_byline
from newsmill.udfs.leaks.phrases import covered
from newsmill.udfs.leaks.sample import Sample
from newsmill.udfs.leaks.suspects import MIN_LIFT, SIGNIFICANT, Contrast, Corpus, Suspect, association, whole_text
from newsmill.udfs.leaks.teasers import holds
from newsmill.udfs.leaks.templates import TemplateFinder
from newsmill.udfs.text.tokens import UNSPACED, count_words

MIN_DOCUMENTS = 4
MAX_NAMES = 4
RESIDUALS_LISTED = 5


def masked_field(masker: Masker, rows: Sequence[Row], field: str) -> list[str | None]:
    return masker.apply([row[field] for row in rows], field, [row["authors"] for row in rows])


class Auditor:
    """Holds one task's background: a sample of its training rows, with every class in it."""

    def __init__(self, task: str, background: Sequence[Row], masks: Masks, min_share: float) -> None:
        self._task, self._masks, self._min_share = task, masks, min_share
        self._rows = cached_masker(masks).apply_to_rows(background)
        self._background = Corpus(self._rows)
        self._labels = np.array([row["label"] for row in background])

    def audit(self, label: str, rows: Sequence[Row], boilerplate: Sequence[Row] = ()) -> list[Row]:
        """Rows of the `leaks` table. `boilerplate` is what that table holds for the label, if it is a source."""
        found = list(self._byline(rows))
        if (self._labels != label).any():
            cleaned = self._cleaned(rows, [])
            if self._task == "source":
                found += self._names(self._contrast(label, cleaned), label, boilerplate)
                found += self._namesakes(rows, found)
            # A source that has boilerplate was searched for templates already, in all its splits.
            if not (boilerplate and self._task == "source"):
                found += (templates := self._templates(label, cleaned))
                cleaned = self._cleaned(cleaned, templates) if templates else cleaned
            found += self._signature(label, cleaned)
        return [leak | {"task": self._task, "label": label} for leak in found]

    def residuals(self, label: str, rows: Sequence[Row]) -> list[Row]:
        """The phrases that say most about the class when all the masks are applied."""
        contrast = self._contrast(label, self._cleaned(rows, []))
        found, is_listed = list[Row](), np.zeros(len(contrast.own.tokens), bool)
        for seed in contrast.seeds(self._min_documents(rows)) if contrast.is_other.any() else ():
            if len(found) < RESIDUALS_LISTED and is_listed[seed.firsts + seed.length // 2].mean() < 0.5:
                suspect = seed.grown(self._min_documents(rows), 0.9)
                is_listed |= covered(contrast.own.tokens, suspect.firsts, suspect.length)
                found.append(_leak(suspect, "keep", RESIDUAL_REASON) | {"task": self._task, "label": label})
        return found

    def _min_documents(self, rows: Sized) -> int:
        return max(MIN_DOCUMENTS, int(self._min_share * len(rows)))

    def _masker(self, found: Sequence[Row]) -> Masker:
        masker = cached_masker(self._masks)
        return masker.with_masks(self._masks.with_decisions(found)) if found else masker

    def _cleaned(self, rows: Sequence[Row], found: Sequence[Row]) -> list[Row]:
        return self._masker(found).apply_to_rows(rows)

    def _contrast(self, label: str, rows: Sequence[Row]) -> Contrast:
        return Contrast(Corpus(rows), self._background, self._labels != label)

    def _names(self, contrast: Contrast, source: str, boilerplate: Sequence[Row]) -> list[Row]:
        templates = [(row["phrase"], row["documents"]) for row in boilerplate if is_template(row["phrase"])]
        declared = [row["phrase"] for row in boilerplate if not is_template(row["phrase"])]
        found, min_documents = list[Row](), self._min_documents(contrast.own.texts)
        is_named = np.zeros(len(contrast.own.tokens), bool)
        for suspect, reason in (
            *outlets.declared_names(contrast, declared),
            *outlets.names_spelling_host(contrast.seeds(min_documents), source, min_documents),
            *outlets.names_in_templates(contrast, templates, min_documents),
        ):
            span = covered(contrast.own.tokens, suspect.firsts, suspect.length)
            if is_named[span].mean() < 0.5 and suspect.phrase not in (*self._masks.keep, *self._masks.names):
                found.append(_leak(suspect, "mask", reason))
            is_named |= span
        return found[:MAX_NAMES]

    def _namesakes(self, rows: Sequence[Row], found: Sequence[Row]) -> list[Row]:
        original = Sample(rows)
        names = self._masker(found).find_names(original.tokens)
        return [
            leak_row(phrase, 0, articles, example, "keep", NAMESAKE_REASON)
            for phrase, articles, example in outlets.namesakes(original, names, self._min_documents(rows))
        ]

    def _templates(self, label: str, rows: Sequence[Row]) -> list[Row]:
        """Those of one section or author, which are too rare in the whole site to be known as its boilerplate."""
        rows, found = without_copies(rows), []
        others = [whole_text(row) for row in self._rows if row["label"] != label]
        for template, reason, _, example in learn(rows, self._min_share):
            finder = TemplateFinder([str(template)])
            inside = int(holds(finder, map(whole_text, rows)).sum())
            longest = max(template.words.split(), key=len)
            outside = int(holds(finder, [text for text in others if longest in text]).sum())
            leak = _tested(str(template), inside, len(rows), outside, len(others), example, reason)
            # A template that takes nothing here meets something that the user keeps.
            if leak and self._masker([leak]).apply_to_rows(holders := _holders(rows, longest)) != holders:
                found.append(leak)
        return found

    def _byline(self, rows: Sequence[Row]) -> Iterator[Row]:
        """The byline needs no test: it is the very thing that labels such as `gender` are made from."""
        signed = [row for row in rows if without_byline(row["content"] or "", row["authors"]) != (row["content"] or "")]
        if signed and BYLINE not in self._masks.keep:
            yield leak_row(BYLINE, 0, len(signed), ", ".join(signed[0]["authors"]), "mask", "byline")

    def _signature(self, label: str, rows: Sequence[Row]) -> list[Row]:
        lines = filter(None, (signature_of(row["content"] or "") for row in rows))
        own = [line for line in lines if not UNSPACED.search(line) or count_words(line) <= MAX_SIGNATURE_WORDS]
        others = [bool(signature_of(row["content"] or "")) for row in self._rows if row["label"] != label]
        if len(own) < len(rows) / 2 or SIGNATURE in self._masks.keep:
            return []
        leak = _tested(SIGNATURE, len(own), len(rows), sum(others), len(others), own[0], "signature")
        return [leak] if leak else []


def _holders(rows: Sequence[Row], word: str) -> list[Row]:
    return [row for row in rows if word in whole_text(row)]


def _tested(phrase: str, inside: int, own: int, outside: int, others: int, example: str, reason: str) -> Row | None:
    score, lift = association(inside, outside, own, others)
    shares = {"share": inside / own, "other_share": outside / others}
    is_telling = score >= SIGNIFICANT and lift >= MIN_LIFT
    return leak_row(phrase, float(score), inside, example, "remove", reason) | shares if is_telling else None


def _leak(suspect: Suspect, action: str, reason: str) -> Row:
    shares = {"share": suspect.documents / len(suspect.corpus.texts), "other_share": suspect.other_share}
    return leak_row(suspect.phrase, suspect.association[0], suspect.documents, suspect.example, action, reason) | shares


def leak_row(phrase: str, score: float, documents: int, example: str, action: str, reason: str) -> Row:
    described = {"phrase": phrase, "score": score, "documents": documents, "example": example}
    return described | {"action": action, "reason": reason, "decided_by": "audit"}
