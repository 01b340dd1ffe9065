"""Sentences end where a reader ends them. In these samples, `|` marks each start but the first."""

import csv
import io
import json
import unicodedata
from itertools import pairwise

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from projects.data.world.treebanks import more_trees
from projects.reports.sentences import boundary_scores, paragraphs
from spacy_headsup.pipeline.sentences import sentence_spans, tokenise
from spacy_headsup.sentences.gaps import find_gaps
from spacy_headsup.sentences.splitter import shipped_splitter
from spacy_headsup.trees.sentence import STOPS
from tests.support import SAMPLE_TEXT, headsup

SMALL = "--method", "small", "--labels"


def cut(text, language):
    starts = [0, *shipped_splitter().starts(text, language), len(text)]
    return [text[start:end] for start, end in pairwise(starts)]


def parsed(path, language):
    result = headsup("parse", path, *SMALL, "--lang", language, "--format", "jsonl")
    [record] = map(json.loads, result.out.splitlines())
    return record["text"], record["headsup"]["sentences"]


@pytest.mark.parametrize(
    ("name", "language", "starts"),
    [
        ("armenian_stop", "hy", ["Ուղևորները"]),
        ("indic_stop", "gu", ["માતાએ", "બધા"]),
        ("greek_question", "el", ["Το άφησα", "Θα", "Δεν"]),
        ("ordinal_stop", "cs", ["Most"]),
        ("year_ends_sentence", "de", ["Danach"]),
        ("foreign_abbreviation", "uk", ["Схему"]),
        ("foreign_title", "pl", ["Wczoraj"]),
        ("opening_quote_zh", "zh", ["“我们"]),
        ("opening_guillemet", "fr", ["«"]),
        ("dialogue_dash", "ru", []),
        ("title_marks_zh", "zh", ["她"]),
        ("quote_then_speaker_zh", "zh", ["我们"]),
        ("wide_decimal", "zh", ["我们"]),
    ],
)
def test_the_reported_inputs(reported, name, language, starts):
    text, sentences = parsed(reported.with_name("reported_3") / f"{name}.txt", language)
    assert [sentence["start"] for sentence in sentences] == [0, *map(text.index, starts)]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("am", "ልጁ መጣ። |እሷ ሄደች፡፡ |እኛ በላን።"),
        ("ar", "ذهب الولد إلى المدرسة. |هل تعرفه؟ |قال د. أحمد ذلك."),
        ("de", "Am 14. April kam er. |Sie zog z. B. nach Bonn. |Im 19. Jahrhundert war das so."),
        ("de", "„Wo bist du?“, fragte er. |„Hier.“ |Er kam. |»Gut.« |»Und du?«"),
        ("el", "Θα βρέξει απόψε\u037e |Μάλλον όχι."),
        ("en", "The U.S. Senate met. |Dr. Lee flew to St. Louis on Jan. 5. |It was cold."),
        ("en", '"It is late. |We must go. |Hurry up," she said. |"Fine."'),
        ("en", "Thank you for the map. |It shows two towns: Bath and Wells."),
        ("es", "¿Dónde estás? |¡Ven aquí! |El Sr. García llegó. |—¿Qué? —dijo él."),
        ("fi", "Hän syntyi 3. toukokuuta 1950. |Sitten hän muutti esim. Turkuun."),
        ("fr", "Il pleut. |«\u00a0Pourquoi\u202f?\u00a0» demanda-t-il. |M. Dupont se tut."),
        ("hi", "राम घर गया। |डॉ. शर्मा आए। |क्या तुम आओगे? |हाँ।"),
        ("hy", "Անձրև է գալիս: |Ժամը 10:30 էր: |Մենք տուն գնացինք:"),
        ("ja", "「もう帰ろう。」と兄が言った。|雨が降っていた。|長さは２．５メートルだ。"),
        ("ka", "მატარებელი სადგურში მივიდა. |მგზავრები ჩამოვიდნენ."),
        ("ml", "കുട്ടികൾ കളിച്ചു. |അമ്മ വന്നു. |ഡോ. രാജൻ പോയി."),
        ("ru", "— Куда ты? |— Домой. |— Стой! — крикнул он. |— Я с тобой."),
        ("ru", "А. С. Пушкин родился в 1799 г. в Москве. |Его помнят."),
        ("tr", "II. Mahmut 19. yüzyılda yaşadı. |Dr. Ayşe geldi."),
        ("zh", "他说：“门锁好了。”|我们就走了。|“你去哪儿？”姐姐问。|天黑了。"),
        # It has not learnt from these two.
        ("hu", "A vonat megérkezett. |Az utasok 1998. május 5-én leszálltak."),
        ("my", "မိုးရွာသည်။ |သူလာသည်။"),
        ("xx", "Dogs bark. |Mr. Smith left. |Der Hund bellt. |Это всё."),
    ],
)
def test_other_languages(language, marked):
    assert cut(marked.replace("|", ""), language) == marked.split("|")


@pytest.mark.parametrize(
    ("language", "spaced"),
    [
        ("hy", "Անձրև է գալիս|։ Մենք գնացինք|։"),
        ("gu", "વરસાદ પડ્યો|. ડૉ. શાહ ઘરે ગયા|."),
        ("ml", "മഴ പെയ്തു|. അമ്മ വന്നു|."),
        ("xx", "წვიმა წამოვიდა|. ჩვენ წავედით|."),
        ("xx", "ዝናብ ጣለ|። እኛ ሄድን|።"),
        ("ar", "ذَهَبَ الوَلَدُ|. ثُمَّ عَادَ|."),
        ("de", "Am 14. April 1912|. Danach kam der Krieg (|um 1914|.|)"),
        ("da", "Den 3. maj blev hun 12|. Så flyttede hun|."),
    ],
)
def test_a_stop_is_a_token_in_every_script(language, spaced):
    doc = tokenise(spacy.blank(language), spaced.replace("|", ""))
    assert [token.text for token in doc] == spaced.replace("|", " ").split()
    assert len(sentence_spans(doc)) == 2


@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_accents_that_are_typed_apart_give_the_same_tokens(language):
    nlp, text = spacy.blank(language), "Il a vu René-Lévesque à l'été (déjà). Ça s'est passé là."
    apart = tokenise(nlp, unicodedata.normalize("NFD", text))
    wanted = [token.text for token in tokenise(nlp, text)]
    assert [unicodedata.normalize("NFC", token.text) for token in apart] == wanted


ESSAY = """My name is Tom and I am ten
I live in a small town by the sea.
My father works on a big ferry
My mother is a nurse at a school
We have a brown dog called Max.
I walk with him every morning
He likes to run after the birds
I want to be a pilot one day."""


@pytest.mark.parametrize("name", ["essay.txt", "essay.jsonl", "essay.html"])
def test_a_beginners_line_ends_a_sentence(tmp_path, name):
    forms = {".jsonl": json.dumps({"text": ESSAY}), ".html": ESSAY.replace("\n", "<br>")}
    (path := tmp_path / name).write_text(forms.get(path.suffix, ESSAY))
    [row] = csv.DictReader(io.StringIO(headsup("measure", path, *SMALL).out))
    assert (row["sentences"], row["t_units"]) == ("8", "9")


@given(st.text([*STOPS[:8], *'aB1 \n"«»”(:;—\u0301։α🙂'], max_size=30))
def test_any_text_is_cut_only_after_a_stop(text):
    *earlier, last = cut(text, "en")
    assert all(set(sentence) & {*STOPS, *":;"} for sentence in earlier)
    assert "".join([*earlier, last]) == text and (not earlier or not last[0].isspace())


def test_the_model_agrees_on_the_ends_that_are_too_plain_to_ask_it():
    splitter = shipped_splitter()
    plain = [gap for gap in find_gaps(SAMPLE_TEXT) if splitter.is_plain_end(SAMPLE_TEXT, gap)]
    assert len(plain) > 5
    assert [splitter.best_place(SAMPLE_TEXT, gap, "en") for gap in plain] == [
        gap.places[0] for gap in plain
    ]


def test_the_test_files_of_ud_more(shared_data):
    scores = {}
    for language, trees in more_trees(shared_data, "test").items():
        texts, gold = paragraphs(trees[:100], language)
        scores[language] = boundary_scores([cut(text, language) for text in texts], gold)["F1"]
    assert len(scores) == 49 and sum(scores.values()) / 49 > 98
