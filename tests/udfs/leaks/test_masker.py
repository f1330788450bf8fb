import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.dataset.masks import BYLINE, MASKED_SENTENCE, SIGNATURE, Masks, configured_masks
from newsmill.recipe.loading import load_recipe
from newsmill.udfs.leaks.masker import cached_masker

NAMES = {
    "ukrainian": "Бібісі|Бі-Бі-Сі|BBC News Україна|ВВС Україна|Української правди|українській правді|УКРАЇНСЬКА ПРАВДА|"
    "Ukrainska Pravda|Ukrayinska pravda|Украинской правды|Укрїнська правда|Українська првда|Європейською правдою|"
    "Економічної правди|УНІАН|УНІАНу|уніан|УНИАН|UNIAN|УНIАН|НВ|www.pravda.com.ua|Українська правда. Життя",
    "cze-nec": "Radiožurnálu|radiožurnál|Radiozurnal|Radožurnálem|iDNES.cz|IDNES|idnes.cz|iDENS.cz|iDNES.tv|MF Dnes|"
    "Českého rozhlasu|iROZHLAS.cz|Seznam Zprávám|SeznamZprávy|Seznam Zpráv|Práva|Právu|Deníku|Deník.cz|Novinkám|"
    "Novinek|novinky.cz|Aktuálně.cz|Hospodářských novin",
}
ORDINARY = {
    "ukrainian": "Це правда. Правда, не вся: норми українського права, Європейського Союзу та економічні права. "
    "Union of life. Українська влада.",
    "cze-nec": "Právo na deník mají všichni. Novinky z trhu: aktuálně platí seznam zpráv. Dnes řekl: „Právě teď.“ "
    "Deník si píše. Aktuálně prší, český rozhled je úzký. MÁME PRÁVO VĚDĚT",
}


def named(recipe):
    return cached_masker(configured_masks(load_recipe(recipe), [], []))


@pytest.mark.parametrize("recipe", NAMES)
def test_names_go_in_every_form_and_ordinary_words_stay(recipe):
    forms = NAMES[recipe].split("|")
    masked = named(recipe).apply([f"a b {form}, c" for form in forms])
    assert dict(zip(forms, masked, strict=True)) == dict.fromkeys(forms, "a b [SOURCE], c")
    assert named(recipe).apply([ORDINARY[recipe]]) == [ORDINARY[recipe]]


def test_the_thesis_masks_nothing_and_foreign_outlets_are_left_alone():
    assert not configured_masks(load_recipe("cze-nec-thesis"), ["idnes.cz"], ["cs"])
    assert not configured_masks(load_recipe("generic"), [], ["en"])


MASKS = Masks(
    names=("iDNES.cz",),
    mask=("our paper",),
    remove=("¶ Print ¶", "video:", "Follow iDNES on Twitter", "¶ 12 photos ¶", BYLINE, SIGNATURE),
    keep=("iDNES Arena",),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Print is not dead.\nPrint\n7 PHOTOS\nThe end.", "Print is not dead.\nThe end."),
        ("The mayor speaks | video: Jan Malý\nHe left.", "The mayor speaks |\nHe left."),
        ("It rained. Follow iDNES.cz on Twitter. It stopped.", "It rained. It stopped."),
        ("They told Our Paper and iDNES at iDNES Arena.", "They told [SOURCE] and [SOURCE] at iDNES Arena."),
        ("Eva Nová reports from Brno.\nevn, agency", "reports from Brno."),
        ("Print", None),
        (None, None),
    ],
)
def test_phrases(text, expected):
    assert cached_masker(MASKS).apply([text], authors=[["Eva Nová"]]) == [expected]


WORDS = st.sampled_from(
    ["Print", "\n", "video", ":", "iDNES", ".cz", ".", "our", "paper", "Arena", "[SOURCE]", "12", "photos", "x", " "]
)


@given(st.lists(st.lists(WORDS, max_size=12).map(" ".join), max_size=4))
def test_masking_is_idempotent_and_ignores_neighbours(texts):
    once = cached_masker(MASKS).apply(texts)
    assert cached_masker(MASKS).apply(once) == once == [cached_masker(MASKS).apply([text])[0] for text in texts]


@given(st.lists(st.text(min_size=1), max_size=4))
def test_text_without_a_match_is_untouched(texts):
    assert cached_masker(Masks(remove=("some phrase never drawn",))).apply(texts) == texts


TEMPLATES = Masks(
    templates=(
        *("<s> <...> (Wire) -", "<s> Photo: <...> </s>", "Read more </s>", "<s> Advert </s>", "【話題】 </s>"),
        *("<s> <...> helped with this story. </s>", MASKED_SENTENCE),
    ),
    spellings=("Ledger", "京都"),
    names=("Voskhod",),
    namesakes=("Voskhod V",),
    keep=("Photo: Louvre",),
)


@pytest.mark.parametrize(
    ("text", "content", "headline"),
    [
        ("ST. LOUIS (Wire) - It rained.", "It rained.", "It rained."),
        ("The firm (Wire) - a start-up - failed.", ..., ...),
        ("It rained. Photo: Ann Lee\nIt stopped.", "It rained.\nIt stopped.", ...),
        ("Photo: a word that came from Greek.", ..., ...),
        ("Photo: Louvre", ..., ...),
        ("They read more", ..., ...),
        ("Advert", None, ...),
        ("新しい電話？【話題】", "新しい電話？", "新しい電話？"),
        ("新しい電話【話題】", "新しい電話", "新しい電話"),
        ("It rained. Dr. Lee helped with this story.", "It rained.", ...),
        ("He told the Ledger so. It rained.", "It rained.", "He told the [SOURCE] so. It rained."),
        ("It was on the BBC. Dr. Lee helped with this story.", "It was on the BBC.", ...),
        ("Ledger books are a ledger.", ..., ...),
        ("東京都は広い。", ..., ...),
        ("The Voskhod V jab works, so Voskhod sells.", ..., ...),
    ],
)
def test_a_sentence_stays_or_goes_whole_and_a_headline_is_only_trimmed(text, content, headline):
    for field, expected in (("content", content), ("headline", headline)):
        assert cached_masker(TEMPLATES).apply([text], field) == [text if expected is ... else expected]


def test_the_user_keeps_or_masks_a_template():
    footer, template = "It rained.\nJoin the Acme Post today.", "<s> Join the Acme Post today. </s>"
    masks = Masks(names=("Acme Post",), templates=(template,))
    for decision, expected in (
        ({"keep": (template,)}, footer),
        ({"keep": ("¶ Join the [SOURCE] today. ¶",)}, "It rained.\nJoin the [SOURCE] today."),
        ({"mask": (template,)}, "It rained.\n[SOURCE]"),
    ):
        assert cached_masker(masks.model_copy(update=decision)).apply([footer]) == [expected]


PIECES = st.sampled_from(
    ["It rained.", "\n", "Advert", "Photo: Ann", "Read more", "A (Wire) -", "the Ledger", "x", "."]
)


@given(st.lists(st.lists(PIECES, min_size=1, max_size=10).map(" ".join), max_size=4))
def test_checking_only_the_edited_lines_again_gives_what_checking_all_does(texts):
    by_line = TEMPLATES.model_copy(update={"keep": (), "namesakes": (), "remove": (SIGNATURE,)})
    whole = by_line.model_copy(update={"keep": ("a phrase never drawn",)})
    assert cached_masker(by_line).apply(texts) == cached_masker(whole).apply(texts)
