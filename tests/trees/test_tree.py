import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup.evaluation.baselines import split_top_down
from spacy_headsup.trees import (
    Node,
    Sentence,
    Tree,
    binary_spans,
    is_word,
    read_brackets,
    to_brackets,
    with_punctuation,
)
from spacy_headsup.trees.sampling import sample_sentences


def punctuated(tokens, spans):
    sentence = Sentence.from_tokens(tokens)
    return with_punctuation(tokens, sentence.word_positions, [Node(*span) for span in spans])


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("a , b c .", [(0, 2)], "(X (X a , b) c .)"),
        ("a b , c .", [(0, 2)], "(X (X a b) , c .)"),
        ('a " b c , " d', [(1, 3), (1, 4)], '(X a (X (X " b c , ") d))'),
        ("a [ b c ] d", [(0, 2)], "(X (X a [ b) c ] d)"),
        ("a b [ c ] .", [(1, 3)], "(X a (X b (X [ c ])) .)"),
        ("... !", [], "(X ... !)"),
        ("a", [], "(X a)"),
    ],
)
def test_where_punctuation_goes(text, spans, expected):
    assert re.sub(r"\(XX (\S+?)\)", r"\1", to_brackets(punctuated(text.split(), spans))) == expected


@settings(max_examples=300)
@given(st.lists(st.sampled_from("aaaa,()\"'«»"), min_size=1, max_size=14), st.integers(0, 99))
def test_punctuation_leaves_the_words_brackets_alone(tokens, seed):
    generator, words = random.Random(seed), tokens.count("a")
    spans = split_top_down(words, lambda start, end: generator.randrange(start + 1, end))
    over_words = punctuated(tokens, spans).select([token == "a" for token in tokens])
    assert over_words.inner_spans() == set(spans) - {(0, words)}


def test_spoken_signs_are_words():
    assert all(map(is_word, ["%", "&", "$", "+", "'s", "猫"]))
    assert not any(map(is_word, [",", "--", "``", "。", "\u200b"]))


def test_binarising():
    [(_, tree)] = read_brackets(["(S (A a) (B (C b) (C c) (C d)) (D (E e)))"])
    assert binary_spans(tree) == {(0, 5), (1, 5), (1, 4), (2, 4)}
    assert binary_spans(tree, left=True) == {(0, 5), (0, 4), (1, 4), (1, 3)}


def test_crossing_spans_are_no_tree():
    with pytest.raises(ValueError, match="crossing"):
        Tree.from_spans("abcd", [(0, 2), (1, 3)])


def test_a_sample_is_distinct_seeded_and_independent_of_order():
    sentences = [Sentence.from_tokens(["word", str(number % 50)]) for number in range(200)]
    sample = sample_sentences([*sentences, Sentence.from_tokens(["Stop", "!"])], 100)
    assert len(sample) == len(set(sample)) == 50
    assert sample_sentences(reversed(sentences), 10) == sample[:10]
    assert sample_sentences(sentences, 10, seed=1) != sample[:10]
