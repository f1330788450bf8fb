import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.udfs import limits
from newsmill.udfs.extraction.parse import parse_page
from newsmill.udfs.limits import UnusablePageError

CZECH = "Příliš žluťoučký kůň úpěl ďábelské ódy, až se šťastní sousedé z Žatce začali smát. " * 5
UKRAINIAN = "Жебракують філософи при ґанку церкви в Гадячі, ще й шатро їхнє п'яне знаємо. " * 5
JAPANESE = "本日、市議会は新しい橋の建設を承認しました。"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (CZECH, "cp1250", "windows-1250", None),
        (CZECH, "iso8859-2", None, "ISO-8859-2"),
        (CZECH, "cp1250", "iso-8859-1", "windows-1250"),
        (CZECH, "cp1250", "utf-8", "windows-1250"),
        (CZECH, "cp1250", "windows-1250", "iso-8859-2"),
        (CZECH, "cp1250", "nonsense", None),
        (CZECH, "utf-8", "windows-1250", "windows-1250"),
        (CZECH, "utf-8-sig", None, None),
        (CZECH, "utf-16", None, None),
        (UKRAINIAN, "cp1251", None, None),
        (UKRAINIAN, "koi8-u", None, "koi8-u"),
        (JAPANESE, "shift_jis", "Shift_JIS", None),
        (JAPANESE, "iso2022_jp", "ISO-2022-JP", None),
        ("市议会今天批准了新桥的建设。", "gb2312", "gb2312", None),
    ],
)
def test_charsets(text, encoding, header, meta):
    page = f"<title>{'x' * 2000}</title>{f'<meta charset={meta}>' if meta else ''}<p>{text}</p>".encode(encoding)
    assert parse_page(page, f"text/html; charset={header}" if header else "").css_first("p").text() == text


def test_one_stray_byte_does_not_make_utf8_legacy_text():
    assert parse_page(f"<p>{CZECH}</p>".encode() + b"\xc5", "charset=windows-1250").css_first("p").text() == CZECH


@pytest.mark.parametrize(
    "before",
    [
        "<!-- <script> -->",
        "<title>All about <script> and <style> and <svg></title>",
        '<meta content="<script>">',
        "<script>document.write('<script src=x><\\/script>')</script>",
        "<svg/><svg><svg></svg></svg>",
    ],
)
def test_cutting_out_scripts_takes_no_text(before):
    tree = parse_page(f"{before}<p>kept</p><script>a<b</script><style>p{{}}</style><svg ></svg><p>too</p>".encode())
    assert [node.text() for node in tree.css("p")] == ["kept", "too"]


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<div>" * 100_000, "too_deep"),
        ("<DIV class=a>" * 5000 + "</div>" * 5000, "too_deep"),
        ("</div>" * 5000 + "<div>" * 5000, "too_deep"),
        ("<div></span>" * 5000 + "</div><span>" * 5000, "too_deep"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "<p>x" * 9000, "too_deep"),
        ("<br>" * (limits.MAX_TAGS + 1), "too_many_tags"),
        ("<div " + " ".join(f"a{n}=1" for n in range(50_000)) + ">", "too_many_attributes"),
    ],
    ids=range(7),
)
def test_markup_past_the_limits_is_refused(markup, reason):
    with pytest.raises(UnusablePageError, match=reason):
        parse_page(markup.encode())


@given(st.integers(-3, 3))
def test_the_nesting_limit_is_exact(excess):
    markup = b"<div></div>" * 50 + b"<div>" * (limits.MAX_NESTING + excess)
    if excess > 0:
        with pytest.raises(UnusablePageError):
            parse_page(markup)
    else:
        assert len(parse_page(markup).css("div")) == 50 + limits.MAX_NESTING + excess


def test_long_sloppy_pages_are_within_the_limits():
    assert len(parse_page(b"<table>" + b"<tr><td><p>a<br><img src=x><li>b" * 8000).css("li")) == 8000
