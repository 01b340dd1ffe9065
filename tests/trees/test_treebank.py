import gzip

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup.errors import ConfigError, InputError
from spacy_headsup.trees import from_nltk, read_brackets, read_treebank, to_brackets, to_nltk
from spacy_headsup.trees.brackets import MAX_DEPTH
from spacy_headsup.trees.dialects import DIALECTS, detect_dialect
from spacy_headsup.trees.treebank import clean_tree

PENN = """( (S (NP-SBJ-1 (DT The) (NN café))
     (VP (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB close)))))
     (-LRB- -LRB-) (NP=2 (CD 1\\/2)) (-RRB- -RRB-) (. .)))
(ROOT (S (`` ``) (NP (PRP It)) (VP (VBZ 's) (RB n't)) ('' '')))
"""


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "trees.mrg"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_treebank(path, **options)

    return read


def brackets(treebank):
    return [to_brackets(gold.tree) for gold in treebank.trees]


def test_penn_trees_are_cleaned(read):
    treebank = read(PENN)
    assert treebank.dialect.name == "penn"
    assert to_brackets(treebank.trees[0].scored) == (
        "(S (NP (DT The) (NN café)) (VP (VBD tried) (S (VP (TO to) (VP (VB close)))))"
        " (NP (CD 1/2)))"
    )
    texts = [gold.sentence.text for gold in treebank.trees]
    assert texts == ["The café tried to close (1/2).", "\"It'sn't\""]


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize(
    "saved",
    [
        PENN.encode("utf-8-sig"),
        PENN.replace("\n", "\r\n").encode(),
        PENN.replace("\n", "\r").encode(),
        PENN.encode("utf-16"),
        PENN.encode("utf-16-be"),
        PENN.encode("utf-32"),
        PENN.encode("cp1252"),
        PENN.replace("\n", "\n\n \n"),
        PENN.replace("     ", "\u00a0 \t"),
        "*x* Copyright (C) 1995 *x*\n(c) Our trees (draft 2)\n\n" + PENN,
        "My trees\n" + PENN.replace("(ROOT", "# sentence 2 (short)\n/* a\n(note */\n(ROOT"),
        gzip.compress(PENN.encode("utf-16")),
    ],
    ids=lambda saved: str(len(saved)),
)
def test_a_file_as_people_save_it_gives_the_same_trees(read, saved):
    assert brackets(read(saved)) == brackets(read(PENN))


@pytest.mark.parametrize(
    ("dialect", "written", "text", "words"),
    [
        (
            "sequoia",
            "( (SENT (NP-SUJ (DET L') (NC eau)) (VN (V bout)) (ADV peu_à_peu) (PONCT .)))",
            "L'eau bout peu à peu.",
            4,
        ),
        ("icon", "(S (NP (NNO Kapal)) (VP (VBI tiba)) (PUN .))", "Kapal tiba.", 2),
        (
            "keyaki",
            "( (IP-MAT (NP-SBJ *pro*) (PP (NP (N 船)) (P で)) (VB 行く) (PU 。)) (ID 1_a;JP))",
            "船で行く。",
            3,
        ),
        (
            "icepahc",
            "( (IP-MAT (NP-SBJ (N-N Skip$-skip) (D-N $ið-hinn)) (C 0) (CODE {COM:x}) "
            "(VBDI fór-fara) (NPR-A Norður-Írland-norður-írland) (. .-.)) (ID A,.1))",
            "Skipið fór Norður-Írland.",
            4,
        ),
        (
            "ctb",
            "<S ID=1>\n( (IP (NP-SBJ (-NONE- *pro*)) (VP (AD 已) (VV 到达)) (PU 。)) )\n</S>",
            "已到达。",
            2,
        ),
        (
            "spmrl",
            "(VROOT (S (NE-SB##lem=Eva|case=nom## Eva) (VVFIN-HD##lem=lachen## lacht)) "
            "($.##lem=--|_## .))",
            "Eva lacht.",
            2,
        ),
        ("spmrl", '(VROOT ($( ") (S (NE Eva) (VVFIN lacht)) ($. .))', '"Eva lacht.', 2),
        ("generic", "(X (X the dog) barked !)", "the dog barked!", 3),
    ],
)
def test_dialects_are_detected(read, dialect, written, text, words):
    treebank = read(written)
    [gold] = treebank.trees
    assert (treebank.dialect.name, gold.sentence.text, len(gold.scored)) == (dialect, text, words)


def test_the_dialect_can_be_set(read):
    assert all(read(PENN, dialect="ICON").trees[0].is_scored)
    with pytest.raises(ConfigError, match="Choose from"):
        read(PENN, dialect="klingon")


def test_an_unlabelled_root_keeps_both_children(read):
    assert brackets(read("( (NP (NN a)) (VP (VB b)))")) == ["(X (NP (NN a)) (VP (VB b)))"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PENN + "(S (NN a)))", r"line 5: a surplus '\)'"),
        (PENN + "(S (NN a)\n(S (NN b))", "line 5: the tree that starts here is never closed"),
        (PENN + "stray words", "line 5: text outside any tree"),
        ("Just some text.", "no bracketed trees"),
        ("", "no bracketed trees"),
        ("(X " * (MAX_DEPTH + 1), "levels deep"),
        (gzip.compress(PENN.encode())[:-20], "packed data is damaged"),
        ("(S (N 日本語です))".encode("shift-jis"), "neither UTF-8 nor Windows-1252"),
    ],
    ids=lambda value: str(len(value)),
)
def test_bad_files_get_a_clear_error(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_folder_is_read_in_order_without_its_notes(tmp_path):
    (tmp_path / "b.mrg.gz").write_bytes(gzip.compress(b"(S (NN b))"))
    (tmp_path / "a.mrg").write_text("(S (NN a))")
    (tmp_path / "README").write_text("(see the paper) for more")
    assert brackets(read_treebank(tmp_path)) == ["(S (NN a))", "(S (NN b))"]


def test_deep_trees_do_not_recurse(read):
    written = "(S (NN a) " * 5000 + "(NN b)" + ")" * 5000
    [gold] = read(written).trees
    assert to_brackets(from_nltk(to_nltk(gold.tree))) == written


def test_nltk_reads_the_same_tree():
    written = "(S (NP (NP (NN a))) (VP (VB b) (NP (DT c) (NN d))))"
    [(_, tree)] = read_brackets([written])
    assert to_nltk(tree) == nltk.Tree.fromstring(written)
    assert from_nltk(nltk.Tree.fromstring(written)) == tree


PARTS = [
    *"((())) \n",
    "S",
    "a-a",
    "(ID x)",
    "-NONE-",
    "CODE",
    "*",
    "$",
    "-",
    "_",
    "##",
    "/*",
    "\xa0",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_fuzzed_text_gives_trees_or_our_error(text):
    try:
        written = [tree for _, tree in read_brackets(f"(S {text})".split("\n"))]
    except InputError as error:
        assert 1 <= error.line <= text.count("\n") + 1
        return
    for dialect in [detect_dialect(written), *DIALECTS.values()]:
        for tree in written:
            assert all(clean_tree(tree, dialect).tree.tokens)


@given(
    content=st.binary(max_size=60), start=st.sampled_from([b"(S ", b"\x1f\x8b", b"\xff\xfe", b""])
)
@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_fuzzed_bytes_give_trees_or_our_error(tmp_path_factory, content, start):
    path = tmp_path_factory.getbasetemp() / "fuzz.mrg"
    path.write_bytes(start + content + b")")
    try:
        assert read_treebank(path).trees
    except InputError as error:
        assert "fuzz.mrg" in str(error)


@pytest.mark.parametrize(
    ("name", "dialect", "count"),
    [
        ("en_craft/dev.mrg", "penn", 2780),
        ("en_masc/dev.mrg", "penn", 2090),
        ("en_masc/test.mrg", "penn", 3769),
        ("fr_sequoia", "sequoia", 3099),
        ("ja_keyaki/wikipedia.psd", "keyaki", 2745),
        ("ja_keyaki/diet.psd", "keyaki", 1698),
        ("ja_keyaki/tanaka.psd", "keyaki", 904),
        ("id_icon/dev.txt", "icon", 1000),
        ("id_icon/test.txt", "icon", 1000),
        ("is_icepahc/1985.sagan.nar-fic.psd", "icepahc", 2045),
        ("is_icepahc/2008.mamma.nar-fic.psd", "icepahc", 1845),
        ("is_icepahc/2008.ofsi.nar-sag.psd", "icepahc", 1210),
    ],
)
def test_real_treebanks_read(shared_data, name, dialect, count):
    treebank = read_treebank(shared_data / name)
    assert (treebank.dialect.name, len(treebank.trees)) == (dialect, count)


def test_every_masc_file_reads_but_the_broken_one(shared_data):
    folder = shared_data / "en_masc"
    for row in (folder / "split.tsv").read_text().splitlines()[1:]:
        name, *_, count = row.split("\t")
        if name == "ch5.mrg":
            with pytest.raises(InputError, match=r"ch5\.mrg, line 297"):
                read_treebank(folder / "files" / name)
        else:
            treebank = read_treebank(folder / "files" / name)
            assert (treebank.dialect.name, len(treebank.trees)) == ("penn", int(count))
