import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from newsmill.errors import NewsmillError
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.recipe.loading import load_recipe
from newsmill.recipe.model import Recipe
from newsmill.recipe.paths import shipped
from newsmill.recipe.sites import Layout, Site
from support import ROOT, cli, cli_error


@pytest.mark.parametrize("name", shipped("recipes"))
def test_shipped_recipes_survive_being_remembered(name):
    assert Recipe.model_validate(load_recipe(name).model_dump(mode="json")) == load_recipe(name)


def test_a_recipe_extends_another_and_names_sites_and_inputs_relative_to_itself(tmp_path):
    (tmp_path / "own.yaml").write_text("{source: Own, hosts: [own.example]}")
    (tmp_path / "mine.yaml").write_text(
        "extends: cze-nec\nsites: [www.idnes.cz, own.yaml, new.example]\n"
        "inputs: [warcs]\nfilters: {min_brief_length: 1}"
    )
    recipe = load_recipe(str(tmp_path / "mine.yaml"), ["training.learning_rate=1e-4", "spark.driver.memory=2g"])
    assert [(site.source, bool(site.layouts)) for site in recipe.sites] == [
        ("idnes.cz", True),
        ("Own", False),
        ("new.example", False),
    ]
    assert (recipe.name, recipe.inputs, recipe.other_hosts) == ("mine", [str(tmp_path / "warcs")], "skip")
    assert (recipe.filters.min_brief_length, recipe.filters.min_content_length) == (1, 400)
    assert (recipe.training.learning_rate, recipe.spark) == (1e-4, {"driver.memory": "2g"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("filters: {min_lenght: 3}", r"mine.yaml: filters.min_lenght: no such setting"),
        ("timezone: Prague", "not a time zone"),
        ("sites: [{source: a, hosts: [a.cz], layouts: [{name: x, content: 'p['}]}]", "not a CSS selector"),
        ("sites: [Daily News]", "give a host"),
        ("extends: mine.yaml", "extends itself"),
        ("a:\n\tb", "line 2"),
        ("", "key: value"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(NewsmillError, match=message):
        load_recipe(str(tmp_path / "mine.yaml"))


def test_what_a_lake_remembers(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("language: cs")
    _, remembered = choose_recipe(None, str(path), ["split.seed=4", "training.epochs=9"])
    path.write_text("language: sk")
    recipe, remembered = choose_recipe(remembered, None, [])
    assert (recipe.language, recipe.split.seed, recipe.training.epochs) == ("sk", 4, 2)
    assert choose_recipe(remembered, str(path), [])[0].split.seed == 0
    path.unlink()
    assert choose_recipe(remembered, None, [])[0] == recipe


@pytest.mark.parametrize(
    ("model", "page"), [(Recipe, "recipes.md"), (Site, "site-rules.md"), (Layout, "site-rules.md")]
)
def test_every_setting_is_documented(model, page):
    documented = set(re.findall(r"`([\w.]+)`", (ROOT / "docs" / page).read_text()))
    for name, field in model.model_fields.items():
        inner = getattr(field.annotation, "model_fields", None)
        assert ({f"{name}.{key}" for key in inner} if inner else {name}) <= documented


@pytest.mark.parametrize(
    ("language", "sites", "timezone", "tasks"),
    [
        ("cs", ["idnes.cz", "https://www.new.example/"], "Europe/Prague", ["source", "category", "gender", "weekday"]),
        ("no", ["new.example/nyheter"], "Europe/Oslo", ["category", "weekday"]),
        ("en", ["a.example", "new.example"], None, ["source", "category", "weekday"]),
    ],
)
def test_init_writes_a_recipe_that_loads(tmp_path, language, sites, timezone, tasks):
    command = ["init", *sites, "--language", language, "--output", tmp_path / "new.yaml"]
    cli(*command)
    recipe = load_recipe(str(tmp_path / "new.yaml"))
    assert (recipe.language, recipe.timezone, recipe.tasks, recipe.other_hosts) == (language, timezone, tasks, "skip")
    assert recipe.sites[-1].names == ["New", "new.example"]
    assert "exists" in cli_error(*command)


def test_a_bad_selector_is_named_with_its_file(tmp_path):
    (tmp_path / "site.yaml").write_text("{source: a, hosts: [a.cz], layouts: [{name: x, content: p, brief: 'p['}]}")
    with pytest.raises(NewsmillError, match=r"site.yaml: layouts.0.brief.0.select: 'p\[' is not a CSS selector"):
        load_recipe("generic", [f"sites=[{tmp_path / 'site.yaml'}]"])


def remembering(*commands):
    remembered = None
    for overrides in commands:
        recipe, remembered = choose_recipe(remembered, None, overrides)
    return recipe, remembered


SEEDS = st.integers(0, 3)
OVERRIDES = st.one_of(
    SEEDS.map("split.seed={}".format),
    SEEDS.map("split={{seed: {}}}".format),
    SEEDS.map("split={{test_small: {}}}".format),
)


@settings(max_examples=40)
@given(st.lists(OVERRIDES, min_size=1, max_size=6))
@example(["split.seed=1", "split={seed: 2}", "split.seed=3"])
def test_overrides_over_several_commands_apply_in_the_order_given(overrides):
    expected = {"seed": 0, "test_small": 10_000}
    for override in overrides:
        expected["seed" if "seed" in override else "test_small"] = int(re.search(r"\d", override)[0])
    recipe, _ = remembering(*([override] for override in overrides), [])
    assert recipe.split.model_dump(include=set(expected)) == expected


def test_an_explicit_other_hosts_outlasts_new_sites():
    assert remembering(["sites=[a.example]", "other_hosts=keep"], ["sites=[b.example]"])[0].other_hosts == "keep"


def test_a_relative_path_in_an_override_means_the_same_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site.yaml").write_text("{source: Own, hosts: [own.example]}")
    (tmp_path / "map.yaml").write_text("classes: {Sport: []}")
    overrides = ["sites=[site.yaml, b.example]", "labels={category_map: map.yaml}", "inputs=[warcs/*.gz]"]
    recipe, remembered = remembering(overrides)
    monkeypatch.chdir(ROOT)
    assert choose_recipe(remembered, None, [])[0] == recipe
    as_format_2_stored_it = remembered.model_copy(update={"overrides": overrides})
    assert choose_recipe(as_format_2_stored_it, None, [])[0] == recipe

    (tmp_path / "site.yaml").write_text("{source: Edited, hosts: [own.example]}")
    assert choose_recipe(remembered, None, [])[0].sites[0].source == "Edited"
    (tmp_path / "site.yaml").unlink()
    assert choose_recipe(remembered, None, [])[0] == recipe
