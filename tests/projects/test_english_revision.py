from itertools import islice

import numpy as np
import pytest

from projects.data.english.raw_text import EVERYDAY, whole_lines
from projects.data.files import lines_in
from projects.recipes.common.english_revision import FIRST_WEIGHTS, English
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.shipped import shipped
from spacy_headsup.trees import Sentence


@pytest.fixture(scope="module")
def english(shared_data):
    lines = filter(None, map(str.strip, lines_in(shared_data, EVERYDAY)))
    return English(whole_lines(islice(lines, 0, None, 50)), shipped(Cues, "en")[0])


def marked(english, text, cue):
    """Return the spans that have the cue. A token that starts with ' is joined to the last."""
    tokens = tuple(text.split())
    sentence = Sentence(tokens, (*(not token.startswith("'") for token in tokens[1:]), False))
    size = len(sentence.words) + 1
    chart = english.charts(sentence, None, np.zeros((size, size)))[cue]
    return {" ".join(sentence.words[a:b]) for a, b in np.argwhere(np.triu(chart, 2))}


@pytest.mark.parametrize(
    ("kind", "members", "others"),
    [
        ("determiner", "the a", "of he"),
        ("preposition", "of in with", "the was"),
        ("tight_linker", "of", "in and"),
        ("subject", "he she we they", "the of"),
        ("verb", "was said had", "the of court"),
    ],
)
def test_neighbours_in_raw_text_tell_the_kinds_of_word(english, kind, members, others):
    assert english.kinds[kind] & {*members.split(), *others.split()} == {*members.split()}


def test_a_possessive_ends_a_phrase_and_a_contracted_verb_does_not(english):
    owned, contracted = "The pilot 's boat sank", "Now he 's home again"
    assert marked(english, owned, "ends_with_suffix") == {"The pilot 's", "pilot 's"}
    assert marked(english, owned, "starts_with_suffix") == {"'s boat", "'s boat sank"}
    assert not marked(english, contracted, "starts_with_suffix")


def test_a_verbs_phrase_runs_to_a_break(english):
    text = "She had the boat , and he slept"
    assert "had the boat" in (spans := marked(english, text, "verb_to_break"))
    assert "had the" not in spans


def test_only_the_cues_of_attention_are_missing_without_it(english):
    charts = english.charts(Sentence(("It", "sank"), (True, False)), None, np.zeros((3, 3)))
    assert FIRST_WEIGHTS.keys() - charts.keys() == {"leak", "votes"}
