import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.charts.cky import best_tree
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.cues.counts import classify_gaps, unpaired_breaks
from spacy_headsup.cues.direction import Direction
from spacy_headsup.cues.leaks import leak_charts, link_weights
from spacy_headsup.cues.scores import WEIGHTS, Attention, cue_charts, cue_scores
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.learned import Learned
from spacy_headsup.parsing.cued.control import Control
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.trees import Sentence

LINES = ["the dog saw the cat , the cat ran .", "The bird sang , the sun rose ."]


def sentence(line):
    return Sentence.from_tokens(line.split())


def backwards(line):
    return sentence(" ".join(reversed(line.split())))


def random_view(size, seed):
    """Return four trees' heights, and attention."""
    generator = np.random.default_rng(seed)
    heights = np.array([1 + generator.permutation(size - 1) for _ in range(4)])
    return heights, generator.random((size, size))


SEEDS = st.integers(0, 1000)
TOKENS = st.lists(st.sampled_from(["the", "dog", "cat", "saw", "new", ","]), max_size=10).filter(
    lambda tokens: len(tokens) - tokens.count(",") > 1
)


@pytest.fixture(scope="module")
def counts():
    return replace(Cues.count(map(sentence, LINES * 20)), direction=Direction.initial)


@pytest.fixture(scope="module")
def mirrored_counts():
    return replace(Cues.count(map(backwards, LINES * 20)), direction=Direction.final)


def test_punctuation_is_a_break_and_a_tight_hyphen_is_a_join():
    breaks, joins = classify_gaps(sentence("Well , blue - green seas ."))
    assert breaks.tolist() == [True, True, False, False, True]
    assert joins.tolist() == [False, False, True, False, False]


def test_a_particle_after_a_quote_is_not_counted_as_starting_a_phrase():
    given = sentence("彼 は 、 「 猫 」 と 言う 。")
    assert unpaired_breaks(given).tolist() == [True, False, True, False, False, True]
    assert Cues.count([given]).after_break == {"彼": 1, "猫": 1}
    # Stored scorers were trained with a break there.
    assert classify_gaps(given)[0][3]


def test_counts_ignore_case(counts):
    assert (counts.total["the"], counts.before_break["the"], counts.after_break["the"]) == (
        100,
        0,
        80,
    )


def test_counts_survive_a_file(counts, tmp_path):
    counts.save(tmp_path / "cues.json")
    assert Cues.load(tmp_path / "cues.json") == counts


@given(TOKENS, SEEDS)
def test_cues_equal_their_plain_definitions(counts, tokens, seed):
    given = Sentence.from_tokens(tokens)
    size, (breaks, _) = len(given.words), classify_gaps(given)
    heights, links = random_view(size, seed)
    charts = cue_charts(given, counts, Attention(heights, links))
    assert set(charts) == set(WEIGHTS)
    strength = [1, *(heights / (size - 1)).mean(0), 1]
    ends = np.clip(counts.log_ratios(given.words)[0] / 3, -1, 1)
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


@given(st.integers(2, 9), SEEDS)
def test_leaks_equal_their_plain_sums(size, seed):
    _, attention = random_view(size, seed)
    links, charts = link_weights(attention), leak_charts(attention)
    assert links.sum() == pytest.approx(size) and np.allclose(links, links.T)
    for start in range(size):
        for end in range(start + 2, size + 1):
            inside, outside = range(start, end), [*range(start), *range(end, size)]
            wanted = {
                "leak": sum(links[a, b] for a in inside for b in outside),
                "leak_after_first": sum(links[a, b] for a in inside[1:] for b in outside),
                "links_inside": sum(links[a, b] for a in inside for b in inside),
            }
            found = {name: math.exp(chart[start, end]) - 0.05 for name, chart in charts.items()}
            assert found == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(
    ("groups", "wanted"),
    [("aaabb", {(0, 3), (3, 5)}), ("aabbb", {(0, 2), (2, 5)})],
)
@pytest.mark.parametrize("fixture", ["counts", "mirrored_counts", None])
def test_words_that_attend_to_each_other_form_a_phrase(request, groups, wanted, fixture):
    counts = fixture and request.getfixturevalue(fixture)
    links = np.array([[1.0 if a == b else 0.05 for b in groups] for a in groups])
    scores = cue_scores(sentence("v w x y z"), counts, Attention(np.ones((4, 4), int), links))
    assert wanted <= set(best_tree(span_marginals(scores)[0]))


def test_a_word_that_only_draws_attention_changes_no_link():
    _, attention = random_view(6, 0)
    attention[0] = 0
    with_sink = attention + 50 * (np.arange(6) == 0) * (np.arange(6) > 0)[:, None]
    np.testing.assert_allclose(link_weights(with_sink), link_weights(attention))


@pytest.mark.parametrize(
    ("heights", "wanted"), [([1, 4, 2, 1], {(0, 2), (2, 5)}), ([2, 1, 4, 1], {(0, 3), (3, 5)})]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_left_to_right_model_follows_its_heads_trees_whatever_its_links(
    counts, heights, wanted, seed
):
    one_way = np.tril(random_view(5, seed)[1])
    one_way[1, 2] = 0.5  # These two words share a wordpiece.
    scores = cue_scores(sentence("v w x y z"), counts, Attention(np.array([heights]), one_way))
    assert wanted <= set(best_tree(span_marginals(scores)[0]))


@given(TOKENS, SEEDS)
def test_a_head_final_language_gets_the_mirror_image(counts, mirrored_counts, tokens, seed):
    given, reverse = Sentence.from_tokens(tokens), Sentence.from_tokens(tokens[::-1])
    heights, links = random_view(len(given.words), seed)
    forwards = cue_charts(given, counts, Attention(heights, links))
    mirrored = cue_charts(
        reverse, mirrored_counts, Attention(heights[:, ::-1], links[::-1, ::-1]), True
    )
    for name, chart in forwards.items():
        np.testing.assert_allclose(mirrored[name][::-1, ::-1].T, chart)


def test_the_control_never_ends_a_phrase_on_a_function_word(counts):
    [tree] = Parser(
        candidates=[Control], language="xx", learned=Learned(counts), encoder_giving=pytest.fail
    ).parse([sentence("the dog saw the cat")])
    assert (3, 5) in tree.inner_spans()
    assert all(end != 4 for _, end in tree.inner_spans())
