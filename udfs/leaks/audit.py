"""Audits one class: proposes masks, applies them, and looks again until it finds nothing more."""

from collections.abc import Iterator, Sequence

import numpy as np

from newsmill.dataset.masks import BYLINE, NAME_REASON, SIGNATURE, Masks
from newsmill.rows import TEXTS, Row
from newsmill.udfs.leaks.masker import Masker, cached_masker, signature_of, without_byline
from newsmill.udfs.leaks.phrases import PhraseFinder, covered, phrase_hashes
from newsmill.udfs.leaks.suspects import MIN_LIFT, SIGNIFICANT, Contrast, Corpus, Suspect
from newsmill.udfs.leaks.verdicts import Verdict, judge, may_be_content, outlet_name
from newsmill.udfs.text.tokens import BREAK, Tokens

MAX_ROUNDS = 8
MIN_DOCUMENTS = 4
MAX_PHRASE_LENGTH = 600
TOPIC_WORDS_SHOWN = 5
MAX_RECURRING_SHARE = 0.35
"""Where more of a class's text recurs, as in market or match reports, set sentences are the content itself."""


def masked_field(masker: Masker, rows: Sequence[Row], field: str) -> list[str | None]:
    return masker.apply([row[field] for row in rows], field, [row["authors"] for row in rows])


class Auditor:
    """Holds one task's background: a sample of its training rows, with every class in it."""

    def __init__(self, task: str, background: Sequence[Row], masks: Masks, min_share: float) -> None:
        self._task, self._masks, self._min_share = task, masks, min_share
        self._background, self._labels = {}, {}
        for field in TEXTS:
            texts = masked_field(cached_masker(masks), background, field)
            self._background[field] = Corpus(texts)
            self._labels[field] = np.array([row["label"] for row, text in zip(background, texts, strict=True) if text])

    def audit(self, label: str, rows: Sequence[Row]) -> list[Row]:
        """Rows of the `leaks` table."""
        found = {leak["phrase"]: leak for leak in self._byline(rows)}
        seen = {
            phrase_hashes(phrase).tobytes() for phrase in (*self._masks.keep, *self._masks.mask, *self._masks.remove)
        }
        topics: list[Row] = []
        for field in TEXTS:
            is_other = self._labels[field] != label
            for _ in range(MAX_ROUNDS if is_other.any() else 0):
                masker = cached_masker(self._masks).with_masks(self._masks.with_decisions(found.values()))
                contrast = Contrast(Corpus(masked_field(masker, rows, field)), self._background[field], is_other)
                if not contrast.own.texts:
                    break
                proposed, honest = self._round(contrast, label, field, seen)
                topics = honest if field == "content" else topics
                if not proposed and field == "content" and SIGNATURE not in found:
                    proposed = list(self._signature(contrast))
                if not proposed:
                    break
                found = {leak["phrase"]: leak for leak in proposed} | found
        return [leak | {"task": self._task, "label": label} for leak in (*found.values(), *topics)]

    def _round(self, contrast: Contrast, label: str, field: str, seen: set[bytes]) -> tuple[list[Row], list[Row]]:
        tokens = contrast.own.tokens
        min_documents = max(MIN_DOCUMENTS, int(self._min_share * len(contrast.own.texts)))
        seeds = contrast.seeds(min_documents, ~PhraseFinder(self._masks.protected).find(tokens))

        def is_new(verdict: Verdict) -> bool:
            key = tokens.folded[verdict.suspect.span].tobytes()
            if key in seen or len(verdict.suspect.phrase) > MAX_PHRASE_LENGTH:
                return False
            seen.add(key)
            return True

        # Names come first, because the templates around them are easier to see once all their forms are one token.
        names = (outlet_name(seed, label) for seed in seeds if self._task == "source")
        if name := next(filter(is_new, filter(None, names)), None):
            return [_leak(name.suspect, "mask", NAME_REASON)], []

        verdicts, honest, is_taken = list[Verdict](), list[Row](), np.zeros(len(tokens), bool)
        is_formulaic = field == "content" and contrast.own.recurring_share(min_documents) > MAX_RECURRING_SHARE
        for seed in seeds:
            if (is_taken[seed.firsts] & is_taken[seed.firsts + seed.length - 1]).mean() > 0.9 and seed.length > 2:
                continue
            judged = judge(seed, seed.grown(min_documents), field, self._task == "source")
            judged = [verdict for verdict in judged if not (is_formulaic and may_be_content(verdict))]
            for verdict in filter(is_new, judged):
                verdicts.append(verdict)
                is_taken |= covered(tokens, verdict.suspect.firsts, verdict.suspect.length)
            if not judged and seed.length == 1 and tokens.is_word[seed.firsts[0]] and len(honest) < TOPIC_WORDS_SHOWN:
                honest.append(_leak(seed, "keep", "topic word"))
        return [_leak(suspect, "remove", reason) for suspect, reason in _needed(verdicts, tokens)], honest

    def _byline(self, rows: Sequence[Row]) -> Iterator[Row]:
        """The byline needs no test: it is the very thing that labels such as `gender` are made from."""
        signed = [row for row in rows if without_byline(row["content"] or "", row["authors"]) != (row["content"] or "")]
        if signed and BYLINE not in self._masks.keep:
            yield leak_row(BYLINE, 0, len(signed), ", ".join(signed[0]["authors"]), "remove", "byline")

    def _signature(self, contrast: Contrast) -> Iterator[Row]:
        own = list(filter(None, map(signature_of, contrast.own.texts)))
        others = np.array([bool(signature_of(text)) for text in contrast.background.texts]) & contrast.is_other
        score, lift = contrast.association(len(own), others.sum())
        is_usual = len(own) >= len(contrast.own.texts) / 2
        if is_usual and score >= SIGNIFICANT and lift >= MIN_LIFT and SIGNATURE not in self._masks.keep:
            yield leak_row(SIGNATURE, float(score), len(own), own[0], "remove", "signature")


def _needed(verdicts: list[Verdict], tokens: Tokens) -> Iterator[Verdict]:
    """A phrase that removes nothing beyond what shorter ones remove would only lengthen the list."""
    is_taken = tokens.kinds == BREAK
    for verdict in sorted(verdicts, key=lambda verdict: verdict.suspect.length):
        span = covered(tokens, verdict.suspect.firsts, verdict.suspect.length)
        if (span & ~is_taken).any():
            is_taken |= span
            yield verdict


def _leak(suspect: Suspect, action: str, reason: str) -> Row:
    return leak_row(suspect.phrase, suspect.association[0], suspect.documents, suspect.example, action, reason)


def leak_row(phrase: str, score: float, documents: int, example: str, action: str, reason: str) -> Row:
    described = {"phrase": phrase, "score": score, "documents": documents, "example": example}
    return described | {"action": action, "reason": reason, "decided_by": "audit"}
