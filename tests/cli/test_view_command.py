import re
from xml.etree import ElementTree

import pytest

from tests.support import headsup

TEXT = b"The old ferry left. Nobody saw it go. Dogs bark."
GOLD = "(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD left) (RB early)) (. .))\n"
GUESS = "(X (X (XX The) (X (XX old) (XX ferry))) (XX left) (XX early) (XX .))\n"


@pytest.fixture
def view(tiny_pipeline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.mrg").write_text(GOLD)
    return lambda *arguments, stdin=TEXT: headsup(
        "view", *arguments, "--pipeline", tiny_pipeline, stdin=stdin
    )


def test_the_terminal_is_the_default(view):
    assert view("-", "--sentence", 3).out == "┬─ Dogs\n├─ bark\n└─ .\n"


def test_the_suffix_chooses_the_picture(view, tmp_path):
    for name in ("a.svg", "a.tex"):
        assert view("-", "--output", name).status == 0
    assert (tmp_path / "a.tex").read_text().count(r"\begin{forest}") == 3
    assert len(ElementTree.parse(tmp_path / "a.svg").findall(".//*[@class='word']")) == 13


def test_a_long_input_is_cut_with_a_notice(view, tmp_path):
    assert "first 2 sentences" in view("-", "--max-sentences", 2, "-o", "a.html").err
    assert (tmp_path / "a.html").read_text().count("<article") == 2


def test_bracketed_trees_are_drawn_as_they_are_with_no_encoder():
    result = headsup("view", "-", "--encoder", "none", stdin=GOLD.encode())
    assert result.out.startswith("S─┬─NP─┬─DT The\n")


def test_predictions_are_marked_against_gold(view, tmp_path):
    view("-", "--gold", "gold.mrg", "-o", "a.html", stdin=GUESS.encode())
    page = (tmp_path / "a.html").read_text()
    assert re.findall(r'class="node (\w+)".*?data-start="(\d)" data-end="(\d)"', page) == [
        *[("correct", "0", "3"), ("extra", "1", "3")],
        *[("correct", "0", "3"), ("missed", "3", "5")],
    ]
    assert "<b>50.0</b>" in page


def test_gold_words_and_the_same_text_give_the_same_marks(view, tmp_path):
    view("--gold", "gold.mrg", "-o", "a.html")
    view("-", "--gold", "gold.mrg", "-o", "b.html", stdin=b"The old ferry left early.")
    first, second = ((tmp_path / f"{name}.html").read_text().partition("</h1>")[2] for name in "ab")
    assert first == second and "missed</span>" in first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give INPUT"),
        (["-", "-o", "a.png"], "End --output in"),
        (["-", "--heads"], "page.html"),
        (["-", "--sentence", 4], "no sentence 4"),
        (["-", "-o", "a.html", "--head", "seven"], "a layer and a head"),
        (["-", "-o", "a.html", "--head", "3,0"], "Layers run from 0 to 2"),
        (["-", "-o", "a.html", "--gold", "gold.mrg"], "Sentence 1 differs at token 5"),
        (["gold.mrg", "-o", "gold.mrg", "--format", "svg"], "is the input"),
    ],
)
def test_mistakes_are_messages(view, arguments, message):
    result = view(*arguments)
    assert result.status == 1 and message in result.err


def test_a_pipeline_s_own_sentences_are_drawn(load_tiny, tmp_path):
    nlp = load_tiny()
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": [";"]})
    nlp.to_disk(tmp_path)
    result = headsup("view", "-", "--sentence", 2, "--pipeline", tmp_path, stdin=b"A. B c; d e")
    assert result.out == "┬─ d\n└─ e\n"
