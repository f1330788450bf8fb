import csv
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.errors import NewsmillError
from newsmill.recipe.loading import load_recipe
from newsmill.udfs.labels.categories import CategoryMapper, section_candidates
from newsmill.udfs.labels.labeller import Labeller
from support import real

RECIPE = load_recipe("cze-nec")
LABELLER = Labeller(RECIPE)


def real_rows(name):
    return list(csv.DictReader(real(f"data/corpora/{name}").read_text().splitlines()))


@pytest.mark.parametrize(
    ("byline", "language", "authors", "gender"),
    [
        ("doc. MUDr. Jan Novák, Ph.D.", "cs", ["Jan Novák"], "man"),
        ("Autor: Eva Malá pro iDNES.cz, ČTK, (mb)", "cs", ["Eva Malá"], "woman"),
        ("Politolog Petr Novák a Světlana Nová (Brno)", "cs", ["Petr Novák", "Světlana Nová"], "mixed"),
        ("NOVÁKOVÁ JANA", "cs", ["Nováková Jana"], "woman"),
        ("Petr Sova; Honza Krejčí", "cs", ["Petr Sova", "Honza Krejčí"], "man"),
        ("Nikola Jirků, Jan Novák", "cs", ["Nikola Jirků", "Jan Novák"], None),
        ("Микола Петренко та Олена Петренко", "uk", ["Микола Петренко", "Олена Петренко"], "mixed"),
        ("О. Петренко, Українська правда", "uk", ["О. Петренко"], None),
        ("Ann van Example and Reuters staff", "en", ["Ann van Example"], None),
        *(
            (body, "cs", None, None)
            for body in ("ČTK", "Redakce", "MF DNES", "Seznam Zprávy", "fdv", "Úřad Vlády", "Kago Krby", "")
        ),
    ],
)
def test_bylines(byline, language, authors, gender):
    assert LABELLER.authors_and_gender([byline], language) == (authors, gender)


@given(st.text("Jan Novák.,(a)-ČTK:@\n"), st.sampled_from(["cs", "uk", None]))
def test_any_byline_gives_an_answer(byline, language):
    authors, gender = LABELLER.authors_and_gender([byline], language)
    assert gender in (None, "man", "woman", "mixed")
    assert authors or not gender


def test_gender_on_real_bylines():
    rows = real_rows("names/cs_bylines_gender.csv")
    command = [sys.executable, "-m", "newsmill", "gender", "--language", "cs"]
    answers = subprocess.check_output(command, input="\n".join(row["name"] for row in rows), text=True).split()
    truth = [{"male": "man", "female": "woman"}[row["gender"]] for row in rows]
    answered = [answer == label for answer, label in zip(answers, truth, strict=True) if answer != "unknown"]
    assert len(answered) >= 0.93 * len(rows)
    assert sum(answered) >= 0.985 * len(answered)


@pytest.mark.parametrize(
    "content",
    [
        "name,gender\nJan Novák,F\nXu Qi,male\nEva Malá,unknown\n",
        "firstName;lastName;likelyGender\nJAN;NOVAK;female\nXu;Qi;male\nEva;Malá;\n",
    ],
)
def test_the_users_own_file_overrides(tmp_path, content):
    (tmp_path / "names.csv").write_text(content)
    labeller = Labeller(load_recipe("cze-nec", [f"labels.genders_file={tmp_path / 'names.csv'}"]))
    names = ["Ing. Jan Novák", "Xu Qi", "Eva Malá", "Petr Malý"]
    assert [labeller.authors_and_gender([name], "cs")[1] for name in names] == ["woman", "man", None, "man"]


@pytest.mark.parametrize(
    ("raw", "breadcrumbs", "url", "label"),
    [
        ("DOMAŽLICKO", None, None, "Domácí"),
        ("Liga mistrů", None, None, "Sport"),
        ("Zprávy z domova | Lidovky.cz", None, None, "Domácí"),
        ("Magazín", ["Home", "Magazín", "Hudba"], "http://sport.a.cz/1", "Kultura"),
        (None, None, "http://sport.a.cz/kultura/1", "Sport"),
        ("Ostatní", None, "http://a.cz/zivotni-styl/clanek/1", "Životní styl"),
        ("Tipy", None, "http://a.cz/clanek/sport", None),
    ],
)
def test_categories(raw, breadcrumbs, url, label):
    assert LABELLER.category(raw, breadcrumbs, url) == label


def test_the_map_has_25_classes_and_covers_the_real_categories():
    rows, mapper = real_rows("cs_raw_categories.csv"), CategoryMapper(RECIPE.labels.category_map)
    assert len(RECIPE.labels.category_map.classes) == 25
    assert sum(int(row["count"]) for row in rows if mapper.knows(row["category"])) >= 0.9 * sum(
        int(row["count"]) for row in rows
    )


def test_a_value_under_two_classes_is_refused():
    with pytest.raises(NewsmillError, match="both"):
        load_recipe("generic", ["labels.category_map={classes: {A: [Věda], B: [VEDA]}}"])


@pytest.mark.parametrize(
    ("host", "sections"),
    [
        ("www.sport.com.ua", []),
        ("sport.co.uk", []),
        ("sport.example.com.ua", ["sport"]),
        ("sport.example.de", ["sport"]),
        ("sport.blogspot.com", []),
    ],
)
def test_only_a_subdomain_below_the_sites_own_name_is_a_section(host, sections):
    assert list(section_candidates(None, None, f"https://{host}/12345.html")) == sections
