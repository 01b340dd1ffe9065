import re
from xml.etree import ElementTree

import pypdfium2
import pytest

from tests.relation_support import TEXT as RELATED_TEXT
from tests.relation_support import give_trees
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


@pytest.mark.parametrize("suffix", ["svg", "html", "tex", "txt", "pdf"])
def test_a_handout_has_roofs_and_no_tags(view, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    assert view("gold.mrg", "--plain", "--no-tags", "--roof", "NP", "-o", path).status == 0
    if suffix == "pdf":
        drawn = pypdfium2.PdfDocument(path.read_bytes())[0].get_textpage().get_text_range()
    else:
        drawn = " ".join(re.sub("<[^>]*>", " ", path.read_text("utf-8")).split())
    assert "The old ferry" in drawn and "NP" in drawn and "VBD" not in drawn


def test_a_roof_that_matches_nothing_is_told(view):
    assert "No phrase matches --roof PP" in view("gold.mrg", "--roof", "PP").err


def test_roofs_and_arcs_ask_for_a_labelled_model(monkeypatch):
    give_trees(monkeypatch)

    def view(*options):
        return headsup("view", "-", "--method", "small", *options, stdin=RELATED_TEXT.encode()).out

    assert "◁ on Monday\n" in view("--roof", "PP")
    assert "compound:prt(turned-7, down-8)\n" in view("--arcs")
    page = view("--arcs", "--format", "html")
    assert page.count('class="arcs"') == page.count('class="tree"') == 2 and ">nmod:poss<" in page


@pytest.mark.parametrize(
    ("options", "header"),
    [
        ("--search NP", "The sentences that match NP."),
        ("--search NP --max-sentences 2", "The first 2 sentences that match NP."),
        ("--search NP --sentence 2", "Number 2 of the sentences that match NP."),
        ("--max-sentences 1", "The first sentence."),
        ("--sentence 3", "Sentence 3."),
        ("", "The trees are"),
    ],
)
def test_the_header_says_which_sentences_are_drawn(options, header):
    page = headsup("view", "-", "--format", "html", *options.split(), stdin=3 * GOLD.encode()).out
    assert f'<p class="muted">{header}' in page


def test_a_conllu_file_s_own_arcs_are_drawn(view, tmp_path):
    rows = "1 Dogs _ NOUN _ _ 0 root _ _\n2 bark _ VERB _ _ 1 orphan _ _\n"
    (tmp_path / "a.conllu").write_text(rows.replace(" ", "\t"))
    assert view("a.conllu", "--arcs").out == "root(ROOT-0, Dogs-1)\norphan(Dogs-1, bark-2)\n"


def test_a_long_input_is_cut_with_a_notice(view, tmp_path):
    assert "first 2 sentences" in view("-", "--max-sentences", 2, "-o", "a.html").err
    assert (tmp_path / "a.html").read_text().count("<article") == 2


def test_bracketed_trees_are_drawn_as_they_are_with_no_encoder():
    result = headsup("view", "-", "--encoder", "none", stdin=GOLD.encode())
    assert result.out.startswith("S─┬─NP─┬─DT The\n")


def test_each_file_is_drawn_in_its_own_language(tmp_path):
    (tmp_path / "a.txt").write_text(
        "Der alte Hund schläft seit dem Morgen unter dem Tisch.", "utf-8"
    )
    (tmp_path / "b.txt").write_text("The old dog has been sleeping under the table since dawn.")
    page = headsup("view", tmp_path, "--method", "small", "--labels", "--format", "html").out
    cards = re.findall(r'<article.*?lang="(\w*)".*?>(DET|DT)<', page, re.DOTALL)
    assert cards == [("de", "DET"), ("en", "DT")]


TRACED = b"( (S (NP-SBJ-1 (PRP It)) (VP (VBD was) (VP (VBN sold) (NP (-NONE- *-1))) (NP (DT a)))))"


@pytest.mark.parametrize("search", [(), ("--search", "DT"), ("--search", "NP < DT")])
def test_a_given_tree_keeps_its_traces_and_function_tags(search):
    lines = headsup("view", "-", *search, stdin=TRACED).out.splitlines()
    assert "NP-SBJ-1" in lines[0] and lines[3].endswith("-NONE- *-1")
    assert ["★" in line for line in lines] == [False] * 4 + [bool(search)]
    assert "SBJ" not in headsup("view", "-", *search, "--no-function-tags", stdin=TRACED).out


def test_the_sentence_on_a_page_has_no_traces():
    page = headsup("view", "-", "--format", "html", stdin=TRACED).out
    text = re.sub("<[^>]*>", "", page.partition("<article")[2])
    assert "It was sold a" in text and "*-1" in text


def test_a_match_of_a_written_root_marks_it():
    tree = b"(ROOT (S (NP (PRP It)) (VBD left)))"
    assert headsup("view", "-", "--search", "ROOT", stdin=tree).out.startswith("★ROOT───S")


@pytest.mark.parametrize("search", [(), ("--search", "NP")])
def test_the_dialect_of_given_trees_is_used(search):
    def view(*dialect):
        tree = b"(ROOT (S (NP (N hestar-hestur)) (NP *T*-1)))"
        return headsup("view", "-", *search, *dialect, stdin=tree)

    named = view("--dialect", "icepahc")
    assert re.search(r"ROOT.*hestar\n.*\*T\*-1\n", named.out) and not named.err
    assert "hestar-hestur" in view().out
    assert view("--dialect", "nonsense").err.startswith("Error: There is no dialect")


def test_a_dialect_for_plain_text_is_refused(view):
    assert "is for bracketed trees" in view("-", "--dialect", "penn").err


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
        (["-", "-o", "a.jpg"], "End --output in"),
        (["-", "--format", "png"], "--output tree.png"),
        (["-", "--roof", "NP <"], "NP <"),
        (["-", "-o", "a.html", "--gold", "gold.mrg", "--roof", "NP"], "Leave one out"),
        (["gold.mrg", "--arcs", "-o", "a.html"], "no arcs with relations"),
        (["gold.mrg", "--search", "NP", "--sentence", 2], "no sentence 2 that matches"),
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
