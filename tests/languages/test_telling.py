import gzip

import pytest

from spacy_headsup.languages import telling
from spacy_headsup.languages.files import FileLanguages
from spacy_headsup.languages.telling import Evidence, language_of
from tests.support import SAMPLE_TEXT

ENGLISH = "My town has two bridges that cross the river. In summer we often go swimming there."
GERMAN = "Im Sommer gehen wir oft schwimmen, weil das Wasser warm ist und die Sonne scheint."
CZECH = "V létě se často chodíme koupat, protože voda v řece je teplá a slunce svítí až do večera."
SLOVAK = "V lete sa často chodíme kúpať, pretože voda v rieke je teplá a slnko svieti až do večera."
SERBIAN = (
    "Stari brod je napustio luku pre svitanja. Deca su htela da vide reku, ali je vreme bilo "
    "loše, pa su ceo dan ostala kod kuće. Niko nije mogao da razume gde je ko otišao."
)
INDONESIAN = "Kapal lama itu meninggalkan pelabuhan sebelum subuh dan tiada sesiapa melihatnya."


def of_file(*texts, minor=()):
    return FileLanguages("en").of(texts, [text in minor for text in texts])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Pan Wałęsa left Łódź.", "en"),
        ("François Mitterrand met José María Aznar in São Paulo.", "en"),
        ("Rene\u0301-Le\u0301vesque left.", "en"),
        ("Пушкин left Москва.", "en"),
        ("I love 北京.", "en"),
        ("Nguyễn Văn Thiệu, Þórður Guðjónsson", None),
        ("https://example.org/straße/größe 42", None),
        ("Die Kinder spielen im Garten.", "de"),
        (GERMAN.upper(), "de"),
        ("Le chat dort sur le lit.", "fr"),
        ("用 numpy 和 pandas 处理数据", "zh"),
        (SERBIAN, "sr"),
        (INDONESIAN, "id"),
    ],
)
def test_names_do_not_decide_and_a_served_twin_comes_first(text, code):
    assert language_of([Evidence(text)]) == code


def test_what_is_short_or_only_names_or_a_heading_goes_with_its_file():
    doubtful = [
        "C'est la vie.",
        "Jürgen Müller, Günther Schröder, Bärbel Köhler, Jörg Weiß",
        GERMAN,
    ]
    assert set(of_file(ENGLISH, *doubtful, ENGLISH, minor=[GERMAN])) == {"en"}
    assert set(of_file(GERMAN, "Thank you.", "42", GERMAN)) == {"de"}


def test_a_twin_goes_with_its_file():
    assert of_file(CZECH, SLOVAK, CZECH) == ["cs"] * 3
    assert of_file(SLOVAK, CZECH, SLOVAK) == ["sk"] * 3


def test_what_is_short_goes_with_the_part_of_a_mixed_file_that_it_is_in():
    texts = ENGLISH, "Thank you.", ENGLISH, ENGLISH, GERMAN, "1912", GERMAN, "Das ist sehr schön."
    assert of_file(*texts) == ["en"] * 4 + ["de"] * 4


def test_a_file_of_short_rows_is_seen_to_turn():
    file = FileLanguages("en")
    assert set(file.of(["It is raining."] * 100, [False] * 100)) == {"en"}
    rows = ["Es regnet heute.", "Wir gehen nach Hause.", "Er ist nicht da.", "Sie hat Hunger."]
    assert set(file.of(rows * 25, [False] * 100)) == {"de"}


def test_english_does_not_load_the_identifier(monkeypatch):
    monkeypatch.setattr(telling, "_identifier", None)
    assert set(of_file(*SAMPLE_TEXT.split(". "), "Urbanization overcrowds megacities.")) == {"en"}


def test_no_file_of_one_language_is_scattered(shared_data):
    for code in ("da", "nb", "nn", "cs", "sk", "hr", "sr", "es", "gl", "pt", "id", "ja", "uk"):
        with gzip.open(
            shared_data / "raw_world" / f"{code}.txt.gz", "rt", encoding="utf-8"
        ) as file:
            assert set(of_file(*(next(file) for _ in range(60)))) == {code}
