import pytest

from spacy_headsup.errors import ConfigError
from spacy_headsup.languages.codes import language_code

MEANINGS = {
    "en": ["en", "EN", "en-GB", "EN_us", "en_US.UTF-8", "english", "English", "eng"],
    "de": ["deu", "ger", "German", "de-CH"],
    "zh": ["zh-Hans", "zh-Hant-TW", "cmn", "Chinese"],
    "nb": ["no", "nor", "no-NO", "Norwegian"],
    "pt": ["pt-BR"],
    "es": ["es-419"],
    "sr": ["sr-Latn"],
    "el": ["Greek"],
    "sw": ["sw", "swahili", "swh"],
    "grc": ["grc"],
    "xx": ["xx", "mul"],
}


@pytest.mark.parametrize("code", MEANINGS)
def test_a_tag_or_a_name_gives_the_language_that_is_meant(code):
    assert set(map(language_code, MEANINGS[code])) == {code}


@pytest.mark.parametrize("given", ["", "qq", "jp", "englsh", "en,de", "not-a-language", "../en"])
def test_anything_else_is_refused_by_name(given):
    with pytest.raises(ConfigError, match=f"'{given}' is not a language"):
        language_code(given)
