"""Words are cut as the treebanks cut them, and a user's own tokens are left."""

from collections import Counter

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from projects.data.world.tokens import pipeline
from projects.recipes.word_cuts import Stretch, trained
from spacy_headsup.pipeline.sentences import tokenise
from spacy_headsup.pipeline.tokens import mend_tokens
from spacy_headsup.sentences.words import WordCutter

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
HEBREW = "בשנת 1948 הוקמה המדינה."


def words(doc):
    return "|".join(token.text for token in doc)


@pytest.mark.parametrize(
    ("language", "wanted"),
    [
        ("he", "ב|שנת |1948 |הוקמה |ה|מדינה|."),
        ("ar", "و|قال |إن|ها |س|تكون |في |بيت|ه|."),
        ("fr", "Donne|-moi |le |porte-monnaie|, |dit|-il|."),
        ("zh", "我们|这|个|学期|学习|中国|历史|。"),
    ],
)
def test_a_blank_pipeline_gets_the_treebanks_words_as_the_commands_do(language, wanted):
    if language == "zh":
        pytest.importorskip("jieba", reason="jieba is not installed")
    nlp, text = spacy.blank(language), wanted.replace("|", "")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    for doc in (nlp(text), nlp(tokenise(pipeline(language), text))):
        assert "|".join(token.text_with_ws for token in doc) == wanted


def test_given_tokens_special_cases_and_addresses_are_left():
    nlp, given_words = spacy.blank("he"), ["בשנת", "המדינה"]
    for more in ({}, {"spaces": [True, False], "sent_starts": [True, False]}):
        mend_tokens(nlp, doc := Doc(nlp.vocab, given_words, **more))
        assert words(doc) == "בשנת|המדינה"
    address = "https://example.org/המדינה"
    assert words(tokenise(nlp, f"בשנת {address}")) == f"ב|שנת|{address}"
    nlp.tokenizer.add_special_case("המדינה", [{"ORTH": "המדינה"}])
    assert words(tokenise(nlp, HEBREW)) == "ב|שנת|1948|הוקמה|המדינה|."


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["he", "ar", "tr", "fr"]), st.text("בהוَّوالİdır-'’\"1 \n", max_size=20))
def test_the_text_is_kept_and_no_letter_loses_its_accent(language, text):
    doc = tokenise(pipeline(language), text)
    assert doc.text == text
    spacys = {token.idx for token in pipeline(language).make_doc(text)}
    assert not [
        t for t in doc if t.text[0] in "َّ" and t.idx not in spacys and text[t.idx - 1].isalpha()
    ]


def test_the_recipe_learns_to_cut_and_to_join():
    stems = ["ab", "cad", "efe", "gohi"]
    cut = Counter({Stretch(f"l'{stem}", (), (2,)): 3 for stem in stems})
    joined = Counter({Stretch(f"ex-{stem}", (2, 3), ()): 3 for stem in stems})
    cutter = WordCutter(trained({"fr": cut + joined}))
    assert (cutter.cuts("l'uzu", (), "fr"), cutter.cuts("ex-uzu", (2, 3), "fr")) == ([2], [])
