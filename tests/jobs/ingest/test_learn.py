import yaml

from support import cli, cli_error, prose, table, warc_record

PLEA = "Our journalism depends on readers like you, and every gift helps us to report from more places."


def page(number):
    """Two layouts. On one page of the first, a long box above the text misleads the reader without rules."""
    body = "".join(f"<p>{line} ({number})</p>" for line in prose(number).split("\n"))
    decoy = f"<div>{''.join(f'<p>{prose(-seed)}</p>' for seed in range(1, 9))}</div>" * (number == 0)
    main = (
        f'{decoy}<div class="story">{body}<p class="plea">{PLEA}</p></div>'
        if number < 12
        else f'<div id="text">{body}</div>'
    )
    head = '<meta property="og:type" content="article">'
    return f"<html><head>{head}</head><body><h1>The headline of story {number}</h1>{main}</body></html>"


def test_learnt_rules_read_the_site_better_and_change_nothing_else(spark, tmp_path):
    urls = [f"https://{'sport.' * (number > 21)}a.example/news/{10000 + number}" for number in range(24)]
    (tmp_path / "a.warc.gz").write_bytes(b"".join(warc_record(url, page(number)) for number, url in enumerate(urls)))
    lake, output = tmp_path / "lake", tmp_path / "learnt.yaml"
    cli("ingest", "--lake", lake, "--input", tmp_path / "a.warc.gz", "--set", "filters.min_content_length=50")
    before = {row["url"]: row for row in table(lake, "pages")}
    cli("learn", "--lake", lake, "--output", output)
    assert cli("learn", "--lake", lake) == output.read_text()
    recipe = yaml.safe_load(output.read_text())
    assert (recipe["extends"], recipe["filters"]["min_content_length"]) == ("generic", 50)
    layouts = {layout["content"]: layout.get("drop") for layout in recipe["sites"][-2]["layouts"]}
    assert layouts == {".story": ".plea", "#text": None}

    cli("ingest", "--lake", lake, "--recipe", output)
    after = {row["url"]: row for row in table(lake, "pages")}
    assert "(0)" not in before[urls[0]]["content"][:400]
    for number, url in enumerate(urls):
        assert after[url]["content"] == "\n".join(f"{line} ({number})" for line in prose(number).split("\n"))
        assert (after[url]["source"], after[url]["headline"]) == (before[url]["source"], before[url]["headline"])
    assert "No layout was learnt" in cli_error("learn", "--lake", lake)
