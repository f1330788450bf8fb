"""First names by gender: Faker's lists (MIT licence), and the familiar forms in conf/names."""

import importlib
from functools import cache
from importlib.resources import files

import yaml

from newsmill.folding import fold

MAN, WOMAN = "man", "woman"
HOME_LOCALES = ("cs_CZ", "uk_UA")
# Only where these all agree: Andrea is a man in Italy and a woman elsewhere.
OTHER_LOCALES = (
    "sk_SK pl_PL de_DE de_AT en_US en_GB fr_FR es_ES it_IT nl_NL sv_SE hu_HU hr_HR ro_RO tr_TR ru_RU pt_BR "
    "fi_FI no_NO da_DK sl_SI en_IN id_ID"
).split()


@cache
def first_names() -> dict[str, str | None]:
    """Each folded name's gender, or None where it is used for both."""
    own = yaml.safe_load((files("newsmill.conf") / "names" / "first_names.yaml").read_bytes())
    familiar = {fold(name): None if gender == "either" else gender for gender, names in own.items() for name in names}
    return _agreed(OTHER_LOCALES) | _agreed(HOME_LOCALES) | familiar


def _agreed(locales: list[str] | tuple[str, ...]) -> dict[str, str | None]:
    genders: dict[str, str | None] = {}
    for locale in locales:
        provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        for gender, names in ((MAN, provider.first_names_male), (WOMAN, provider.first_names_female)):
            for name in map(fold, names):
                genders[name] = gender if genders.get(name, gender) == gender else None
    return genders
