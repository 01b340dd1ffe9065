import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.refine.control import control_trees
from spacy_headsup.refine.counts import CueCounts, classify_gaps
from spacy_headsup.refine.cues import WEIGHTS, cue_charts
from spacy_headsup.trees import Sentence

LINES = ["the dog saw the cat , the cat ran .", "The bird sang , the sun rose ."]


def sentence(line):
    return Sentence.from_tokens(line.split())


def backwards(line):
    return sentence(" ".join(reversed(line.split())))


COUNTS = CueCounts.count(map(sentence, LINES * 20))
MIRRORED = CueCounts.count(map(backwards, LINES * 20))
TOKENS = st.lists(st.sampled_from(["the", "dog", "cat", "saw", "new", ","]), max_size=10).filter(
    lambda tokens: len(tokens) - tokens.count(",") > 1
)


def test_punctuation_is_a_break_and_a_tight_hyphen_is_a_join():
    breaks, joins = classify_gaps(sentence("Well , blue - green seas ."))
    assert breaks.tolist() == [True, True, False, False, True]
    assert joins.tolist() == [False, False, True, False, False]


def test_counts_ignore_case_and_give_the_direction():
    assert (COUNTS.total["the"], COUNTS.before_break["the"], COUNTS.after_break["the"]) == (
        100,
        0,
        80,
    )
    firsts = 4 * math.log(100)
    lasts = math.log(40) + 3 * math.log(20)
    assert COUNTS.direction == pytest.approx((firsts - lasts) / 4)
    assert MIRRORED.direction == pytest.approx(-COUNTS.direction)


def test_counts_survive_a_file(tmp_path):
    COUNTS.save(tmp_path / "cues.json")
    assert CueCounts.load(tmp_path / "cues.json") == COUNTS


@given(TOKENS, st.randoms(use_true_random=False))
def test_cues_equal_their_plain_definitions(tokens, generator):
    given = Sentence.from_tokens(tokens)
    size, (breaks, _) = len(given.words), classify_gaps(given)
    heights = np.array([generator.sample(range(1, size), size - 1) for _ in range(3)])
    charts = cue_charts(given, COUNTS, heights)
    assert set(charts) == set(WEIGHTS)
    strength = [1, *(heights / (size - 1)).mean(0), 1]
    ends = np.clip(COUNTS.log_ratios(given.words)[0] / 3, -1, 1)
    for start in range(size):
        for end in range(start + 2, size + 1):
            inside = range(start + 1, end)
            wanted = {
                "last_ends": 0 if breaks[end] else ends[end - 1],
                "reaches_break": breaks[end],
                "fills_stretch": breaks[start] and breaks[end] and not any(breaks[inside]),
                "contrast": min(strength[start], strength[end]) - max(strength[g] for g in inside),
            }
            assert {name: charts[name][start, end] for name in wanted} == pytest.approx(wanted)


@given(TOKENS)
def test_a_head_final_language_gets_the_mirror_image(tokens):
    forwards = cue_charts(Sentence.from_tokens(tokens), COUNTS, None)
    mirrored = cue_charts(Sentence.from_tokens(tokens[::-1]), MIRRORED, None)
    for name, chart in forwards.items():
        np.testing.assert_allclose(mirrored[name][::-1, ::-1].T, chart)


def test_the_control_never_ends_a_phrase_on_a_function_word():
    [tree] = control_trees([sentence("the dog saw the cat")], COUNTS)
    assert (3, 5) in tree.inner_spans()
    assert all(end != 4 for _, end in tree.inner_spans())
