import sys
import unicodedata
from itertools import pairwise

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.folding import fold
from newsmill.io.language_model import language_model_path
from newsmill.recipe.model import Filters
from newsmill.udfs.text.language import measure_language
from newsmill.udfs.text.normalize import normalize_text
from newsmill.udfs.text.quality import measure_quality
from newsmill.udfs.urls.keys import article_key
from newsmill.unicode_forms import normalize_unicode
from support import prose, real

CZECH = "Městská rada včera schválila opravu mostu, která potrvá tři měsíce a omezí dopravu v celém centru.\n" * 8
SLOVAK = "Mestská rada včera schválila opravu mosta, ktorá potrvá tri mesiace a obmedzí dopravu v celom centre.\n" * 8
UKRAINIAN = "Міська рада вчора схвалила ремонт мосту, який триватиме три місяці й обмежить рух у центрі.\n" * 8


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  a \xa0 b\t c \r\n\r\n d\u2028e ", "a b c\nd\ne"),
        ("c\u030cs\xadt\u200bi \ufb01", "čsti fi"),
        ("R&amp;D &amp;quot;x&quot; &#345; AT&T a&copy=1 &copyright;", 'R&D "x" ř AT&T a&copy=1 &copyright;'),
        ('<p>One <a href="/x">two</a></p><p>three<br/>four</p>', "One two\nthree\nfour"),
        ("1 < 2 and <script> is a <b> tag", "1 < 2 and <script> is a <b> tag"),
        ("می\u200cروم", "می\u200cروم"),
        (" \n\u200b\ud800", None),
    ],
    ids=range(7),
)
def test_normalisation(text, expected):
    assert normalize_text(text) == expected


@given(st.text(st.characters(exclude_characters="&<＆＜﹠﹤")))
def test_normalisation_is_idempotent_and_leaves_tidy_lines(text):
    once = normalize_text(text)
    assert normalize_text(once) == once
    assert all(line == " ".join(line.split()) != "" for line in (once or "").splitlines())


@pytest.mark.parametrize(
    "variant",
    [
        "http://www.Example.com:80/zprávy/12/?b=2&a=1#top",
        "https://m.example.com/zpr%C3%A1vy/12?a=1&utm_source=x&b=2&fbclid=y",
        "https://amp.example.com/amp/zprávy/12?a=1&b=2&amp",
        "https://example.com/zprávy/12/amp/?a=1&b=2&outputType=amp",
        "https://example-com.cdn.ampproject.org/c/s/example.com/zprávy/12.amp?a=1&b=2",
        "example.com/zprávy/12?a=1&amp;b=2",
    ],
)
def test_variants_of_a_url_share_a_key(variant):
    assert article_key(variant) == "example.com/zprávy/12?a=1&b=2"


def test_different_articles_keep_different_keys():
    paths = ["/n/1", "/n/2", "/n/A", "/n/a", "/n?id=1", "/n?id=2", "/%E8", "/%E9", "/#!/1", "/#!/2", "/camp", "/c"]
    urls = [f"http://a.example{path}" for path in paths] + ["http://life.a.example/n/1", "http://[bad/"]
    assert len(set(map(article_key, urls))) == len(urls)


def is_czech(text):
    found = measure_language(normalize_text(text), str(language_model_path()))
    return found.language == "cs" and found.language_share >= Filters().min_language_share


def test_short_foreign_looking_lines_do_not_drop_an_article():
    assert is_czech(f"Fotogalerie\nVideo\nFoto: Reuters\n{CZECH}2:1\n")


@pytest.mark.parametrize("text", [SLOVAK, UKRAINIAN, prose(1), CZECH + SLOVAK, CZECH + prose(1)], ids=range(5))
def test_foreign_and_mixed_texts_are_not_czech(text):
    assert not is_czech(text)
    assert not is_czech(text.replace("\n", " "))


@pytest.mark.parametrize("corpus", ["cs_all_fields", "cs_articles_2021"])
def test_real_czech_articles_pass_the_language_rule(corpus):
    texts = pq.read_table(real(f"data/corpora/{corpus}.parquet"))["content"].to_pylist()
    assert sum(map(is_czech, texts)) >= 0.97 * len(texts)


@pytest.mark.parametrize("tokenizer", ["fast", "toktok"])
def test_quality_counts_punctuation_as_words(tokenizer):
    assert measure_quality("Ano, přišli tři!", tokenizer) == (5, 14 / 5, 5 / 16, 2 / 16)
    assert measure_quality(" ", tokenizer).words is None


MARKS = "\u0301\u0316\u0327\u0344\u0f73\uff9e\u05b0"


@given(st.lists(st.text(MARKS, min_size=20, max_size=50) | st.text("aeｶ-ǆ한 ", max_size=2), max_size=6).map("".join))
def test_presorting_long_runs_of_marks_changes_no_result(text):
    for form in ("NFKC", "NFKD"):
        assert normalize_unicode(form, text) == unicodedata.normalize(form, text)


def test_every_run_of_marks_reaches_pythons_quadratic_sort_already_in_order(monkeypatch):
    marks = [
        chr(code)
        for code in range(sys.maxunicode)
        if unicodedata.combining(unicodedata.normalize("NFKD", chr(code))[0])
    ]
    normalize, disordered = unicodedata.normalize, []

    def watched(form, text):
        classes = [unicodedata.combining(character) for character in text]
        disordered.extend(pair for pair in pairwise(classes) if pair[0] > pair[1] > 0)
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", watched)
    run = "a" + "".join(marks) * 100
    assert len(normalize_text(run)) > 90_000 and len(fold(run)) > 0
    assert disordered == []
