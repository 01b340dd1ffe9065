import pickle
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import nltk
import pytest

from spacy_headsup.render.forest import to_dependency, to_forest
from spacy_headsup.render.layout import is_right_to_left
from spacy_headsup.render.notebook import drawable
from spacy_headsup.render.pictures import to_svg
from spacy_headsup.render.style import Style
from spacy_headsup.render.terminal import to_text
from spacy_headsup.trees import Arcs, Node, Tree, read_brackets, to_nltk

MARKUP = ["<script>", "&", "$5", "100%", "a_b", "#1", "{x}", "[y]", "a,b=c", "\\end", "~^", "--"]


def right_branching(tokens):
    return Tree.from_spans(tokens, [(n, len(tokens)) for n in range(len(tokens) - 1)])


def svg_words(svg):
    return ElementTree.fromstring(svg).findall(".//*[@class='word']")


def test_markup_stays_text_in_svg():
    svg = to_svg([right_branching([*MARKUP, "\x07"])])
    assert [word.text for word in svg_words(svg)] == [*MARKUP, "\ufffd"]
    assert "$" not in svg


def test_markup_is_escaped_for_latex():
    forest = to_forest(right_branching(MARKUP))
    for escaped in [
        r"\textless{}script\textgreater{}",
        r"{\&}",
        r"\$5",
        r"100\%",
        r"a\_b",
        "{[y]}",
    ]:
        assert escaped in forest


def test_markup_stays_text_in_a_typeset_forest(tmp_path):
    tools = all(map(shutil.which, ["pdflatex", "pdftotext", "kpsewhich"]))
    if not tools or subprocess.run(["kpsewhich", "forest.sty"], capture_output=True).returncode:
        pytest.skip("needs pdflatex, forest.sty and pdftotext")
    words = [word for word in MARKUP if word not in ("a_b", "~^")]
    ((_, labelled),) = read_brackets(["(S (NP_1 (PRP$ my) (NN dog)) (VBZ barks))"])
    forests = "\n".join(map(to_forest, [right_branching(words), right_branching(MARKUP), labelled]))
    forests += to_forest(labelled, style=Style(roof="NP_1"))
    heads = Arcs((None, *range(len(MARKUP) - 1)), ("root", *MARKUP[1:]))
    forests += "\n" + to_dependency(replace(right_branching(MARKUP), arcs=heads))
    preamble = r"\documentclass{article}\usepackage{forest,tikz-dependency}\begin{document}\tiny"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{forests}\n\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, input=b"")
    text = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"], text=True)
    assert all(word in text for word in [*words, "PRP$", "barks", "my dog", "root"])


def test_the_terminal_drawing():
    tree = Tree.from_spans(["The", "old", "ferry", "left", "\x1b"], [(0, 3), (1, 3)])
    assert to_text(tree).splitlines() == [
        "┬─┬─ The",
        "│ └─┬─ old",
        "│   └─ ferry",
        "├─ left",
        "└─ \x1b",
    ]


def test_right_to_left_text_runs_from_the_right():
    places = [
        float(w.get("x")) for w in svg_words(to_svg([right_branching(["שלום", "עולם", "!"])]))
    ]
    assert places == sorted(places, reverse=True)


def test_a_doubtful_node_is_fainter_also_in_a_notebook():
    tree = Tree(("a", "b", "c"), (Node(0, 3), Node(1, 3, confidence=0.2)), ("XX",) * 3)
    dots = ElementTree.fromstring(drawable(tree)._repr_svg_()).findall(".//*[@class='dot']")
    assert [dot.get("opacity") for dot in dots] == ["1.00", "0.28"]


def test_a_very_deep_tree_draws():
    tree = drawable(right_branching(["a"] * 1500))
    assert len(svg_words(tree.to_svg())) == len(tree.to_text().splitlines()) == 1500
    assert tree.to_forest().count("{a}") == 1500


def test_a_sentence_s_tree_is_a_plain_nltk_tree_that_draws_itself(load_tiny):
    nlp = load_tiny()
    doc = nlp("The old ferry left the harbour.")
    tree, plain = doc[:]._.tree, to_nltk(nlp.get_pipe("headsup_parser").trees(doc)[0])
    assert isinstance(tree, nltk.Tree) and repr(tree) == repr(plain)
    assert tree == plain and plain == tree and not plain != tree  # noqa: SIM202
    assert tree != plain[0] and tree == pickle.loads(pickle.dumps(tree)) == tree.copy(deep=True)
    for part in (tree, tree[0], doc[1:2]._.tree):
        assert [word.text for word in svg_words(part._repr_svg_())] == part.leaves()
    tree.set_label("ROOT")
    assert ">ROOT<" in tree.to_svg()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Microsoft Corporation הודיעה", True),
        ("ראיתי Gone with the Wind", True),
        ("اشترى iPhone Pro Max 15", True),
        ("He said שלום", False),
        ("שלום is the word for peace", False),
        ("NASA 1958 .", False),
    ],
)
def test_foreign_names_do_not_turn_a_sentence_round(text, wanted):
    assert is_right_to_left(text.split()) == wanted
