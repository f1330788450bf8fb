import random
from itertools import accumulate

import pytest

from newsmill.dataset.masks import Masks
from newsmill.udfs.leaks.boilerplate import learn, without_copies
from newsmill.udfs.leaks.masker import Masker
from newsmill.udfs.leaks.teasers import paywall_notices

SCRIPTS = {
    # Letters, what stands between words, and the full stop.
    "Latin": ("abcdeéfghiklmnoöprstuvz", " ", "."),
    "Cyrillic": ("абвгдежзиклмнопрстуфя", " ", "."),
    "Greek": ("αβγδεζηθικλμνξοπρτυφ", " ", "."),
    "Arabic": ("ابتثجحخدرزسشصطعفقكلمنهوي", " ", "."),
    "Devanagari": ("कखगचजटडतदनपबमयरलवसह", " ", "।"),
    "Hangul": ("가나다라마바사아자차카타파하고노도로모보", " ", "."),
    "Chinese": ("".join(map(chr, range(0x4E00, 0x5200))), "", "。"),
    "Thai": ("กขคงจชดตทนบปพมยรลวสหอ", "", ""),
}


class Language:
    """Made-up words with Zipf's frequencies. Each article has a subject, whose words it repeats."""

    def __init__(self, script, seed):
        self.rng = random.Random(seed)
        self.letters, self.space, self.stop = SCRIPTS[script]
        self.vocabulary = [self.word() for _ in range(3000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, 3001)))
        self.subjects = [[self.word() for _ in range(12)] for _ in range(25)]

    def word(self):
        return "".join(self.rng.choices(self.letters, k=2 if len(self.letters) > 100 else self.rng.randint(4, 8)))

    def phrase(self, words):
        return self.space.join(self.word() for _ in range(words)).capitalize()

    def name(self):
        return f"{self.phrase(1)} {self.phrase(1)}"

    def sentence(self, subject):
        words = self.rng.choices(self.vocabulary, cum_weights=self.weights, k=self.rng.randint(7, 18))
        words.insert(self.rng.randrange(len(words)), self.rng.choice(subject))
        return self.space.join(words).capitalize() + self.stop

    def article(self):
        subject, gap = self.rng.choice(self.subjects), "" if self.stop == "。" else " "
        lines = [[self.sentence(subject) for _ in range(self.rng.randint(1, 3))] for _ in range(self.rng.randint(5, 9))]
        row = {"headline": self.sentence(subject).rstrip(self.stop), "brief": None}
        return row | {"content": "\n".join(map(gap.join, lines))}, [sentence for line in lines for sentence in line]


def in_the_middle(content, line):
    first, second, rest = content.split("\n", 2)
    return f"{first}\n{second}\n{line}\n{rest}"


FORMS = {
    # The field, the number of set words, and how they are planted.
    "footer": ("content", 7, lambda text, words, tongue: f"{text}\n{words}{tongue.stop}"),
    "glued sign-off": ("content", 6, lambda text, words, tongue: f"{text} ({tongue.name()}) {words}{tongue.stop}"),
    "advert": ("content", 1, lambda text, words, _: in_the_middle(text, words)),
    "dateline": ("content", 1, lambda text, words, tongue: f"{tongue.phrase(1).upper()} ({words}) - {text}"),
    "byline": ("content", 1, lambda text, words, tongue: f"{tongue.name()} - {words}: {text}"),
    "credit": ("content", 1, lambda text, words, tongue: in_the_middle(text, f"{words}: {tongue.name()}")),
    "reporters": ("content", 2, lambda text, words, tongue: f"{text}\n({words} {tongue.name()}; {tongue.name()})"),
    "counter": ("content", 2, lambda text, words, tongue: in_the_middle(text, f"{tongue.rng.randrange(99)} {words}")),
    "headline prefix": ("headline", 2, lambda text, words, _: f"[{words}] {text}"),
    "headline suffix": ("headline", 2, lambda text, words, _: f"{text} | {words}"),
}


def cleaned(rows):
    findings = learn(without_copies(rows), 0.015)
    return Masker(Masks(templates=tuple(str(finding.template) for finding in findings))).apply_to_rows(rows)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_planted_giveaway_goes_and_the_prose_stays(script, form):
    tongue, (field, length, plant) = Language(script, f"{script} {form}"), FORMS[form]
    words, share = tongue.phrase(length), tongue.rng.uniform(0.3, 1)
    articles, sentences = zip(*(tongue.article() for _ in range(100)), strict=True)
    rows = [row | {field: plant(row[field], words, tongue)} if tongue.rng.random() < share else row for row in articles]
    results = cleaned(rows)
    assert sum(words in row[field] for row in results) <= 0.05 * sum(words in row[field] for row in rows)
    kept = [sentence in row["content"] for row, own in zip(results, sentences, strict=True) for sentence in own]
    assert sum(kept) >= 0.995 * len(kept)
    assert all(before["headline"] in after["headline"] for before, after in zip(articles, results, strict=True))


def test_copies_of_one_story_and_a_subjects_background_are_no_boilerplate():
    tongue = Language("Latin", 0)
    rows = [tongue.article()[0] for _ in range(100)]
    rows += [rows[0] | {"content": f"{tongue.sentence(['x'])}\n{rows[0]['content']}"} for _ in range(20)]
    background, tongue.subjects = tongue.sentence(["x"]), tongue.subjects[:1]
    for _ in range(8):
        row = tongue.article()[0]
        rows.append(row | {"content": in_the_middle(row["content"], f"{tongue.sentence(['x'])} {background}")})
    assert cleaned(rows) == rows


@pytest.mark.parametrize(
    ("notice", "kept_lines", "is_paywall"),
    [
        ("Jetzt abonnieren und den ganzen Artikel lesen.", 1, True),
        ("Jetzt abonnieren und keine Ausgabe verpassen.", 9, False),
        ("Jetzt unseren Kanal auf YouTube abonnieren.", 1, False),
        ("Diese Meldung wird laufend ergänzt.", 1, False),
    ],
)
def test_a_paywalls_notice_speaks_of_subscribing_below_a_short_text(notice, kept_lines, is_paywall):
    tongue = Language("Latin", 0)
    bare = [tongue.article()[0] for _ in range(40)]
    bare[:15] = [row | {"content": "\n".join(row["content"].split("\n")[:kept_lines])} for row in bare[:15]]
    rows = [row | {"content": f"{row['content']}\n{notice}"} for row in bare[:15]] + bare[15:]
    [finding] = learn(rows, 0.015)
    assert bool(paywall_notices([str(finding.template)], [row["content"] for row in rows])) == is_paywall
