import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.corpus.plain import PARAGRAPH_CHARS, Lines, cut_text, read_plain
from spacy_headsup.corpus.records import Lookahead
from tests.support import SAMPLE_TEXT

PARAGRAPHS = SAMPLE_TEXT.strip().split("\n\n")


def texts(text, layout=Lines.auto):
    return [r.text for r in read_plain("a.txt", Lookahead(text.split("\n"), len), layout)]


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n \t\n\n"])
def test_a_paragraph_a_line(gap):
    assert texts(gap.join(PARAGRAPHS)) == PARAGRAPHS


@pytest.mark.parametrize("width", [30, 50, 72, 80, 120])
def test_wrapped_text_is_joined(width):
    assert texts("\n\n".join(textwrap.fill(p, width) for p in PARAGRAPHS)) == PARAGRAPHS


def test_a_heading_in_wrapped_text_stands_alone():
    assert texts("The Ferry\n" + textwrap.fill(PARAGRAPHS[1], 70)) == ["The Ferry", PARAGRAPHS[1]]


@pytest.mark.parametrize(
    "lines",
    [
        ["The ferry left before dawn.", "Nobody saw it go at all.", "The tide was turning."],
        ["Ferry leaves", "The old ferry left the harbour before dawn."],
        ["the author laughs loudly", "the authors laugh loudly", "the pilots smile widely"],
        ["well i was going to say that", "did you see it?", "no i was not there", "okay"],
        ["The ferry left the harbour", "Nobody saw it go that day", "The tide was turning fast"],
        ["古いフェリーは夜明け前に港を出た。", "誰もそれを見なかった。"],
    ],
)
def test_a_sentence_a_line_is_not_joined(lines):
    assert texts("\n".join(lines)) == lines


def test_a_sentence_broken_by_hand_is_joined():
    assert texts("The old ferry left\nthe harbour before dawn.") == [
        "The old ferry left the harbour before dawn."
    ]


def test_wrapping_adds_no_space_inside_a_word():
    assert texts("a well-\nknown ferry", Lines.wrapped) == ["a well-known ferry"]
    japanese = "古いフェリーは夜明け前に港を出たが、誰もそれを見なかった。" * 4
    assert texts(textwrap.fill(japanese, 35)) == [japanese]


def test_the_option_overrides_the_guess():
    text = "The ferry left the\nharbour. It was\ndark."
    assert len(texts(text, Lines.paragraph)) == len(texts(text, Lines.sentence)) == 3
    assert texts("Dogs bark.\nCats mew.\n\nYes.", Lines.wrapped) == ["Dogs bark. Cats mew.", "Yes."]


def test_a_book_on_one_line_is_cut_between_sentences():
    line = "Mr. Smith met the U.S. Senate at dawn. " * 40_000
    pieces = texts(line)
    assert " ".join(pieces) == line.strip()
    assert all(len(piece) <= PARAGRAPH_CHARS and piece.endswith("dawn.") for piece in pieces)


@given(st.text("abc .。\n"), st.integers(2, 30))
def test_cutting_loses_nothing(text, size):
    pieces = list(cut_text(text, size))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= size
