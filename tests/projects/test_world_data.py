"""The trees that the multilingual models learn from."""

import gzip
from dataclasses import replace

import pytest

from projects.data.world.raw_text import text_to_teach
from projects.data.world.spanish import without_subjects
from projects.data.world.tokens import on_spacy_tokens, on_tokens, without_marks
from projects.data.world.treebanks import TuningFile, treebank_of, tuning_files
from projects.reports.everyday import checked_heads
from projects.reports.multilingual import summary
from projects.reports.raw_text import paragraphs, sampled, scores
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.trees import Sentence, contractions, to_brackets
from spacy_headsup.trees.ud_phrases import labelled_phrases

FRENCH = """1 Jean-Luc PROPN 2 nsubj, 2 lit VERB 0 root, 3 Hugo PROPN 2 obj, 4-5 au _ _ _,
    4 à ADP 6 case, 5 le DET 6 det, 6 port NOUN 2 obl, 7 . PUNCT 2 punct"""


@pytest.fixture
def read(tmp_path):
    def read(*sentences):
        blocks = (
            "".join(
                "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(*row.split())
                for row in rows.split(",")
            )
            for rows in sentences
        )
        (file := tmp_path / "some.conllu").write_text("\n".join(blocks), "utf-8")
        return list(read_conllu(file))

    return read


def written(tree):
    return to_brackets(labelled_phrases(tree).with_functions)


def test_a_tree_moves_to_spacys_tokens_and_loses_its_marks(read):
    [tree] = read(FRENCH)
    assert "(PP (ADP à) (NP (DET le) (NOUN port)))" in written(tree)
    moved, rest = on_spacy_tokens(tree, "en"), "(PP (ADP au) (NP (NOUN port))))"
    assert written(moved) == (
        "(S (NP-SBJ (PROPN Jean) (PUNCT -) (PROPN Luc)) (VP (VERB lit) (NP-OBJ (PROPN Hugo)) "
        f"{rest} (PUNCT .))"
    )
    bare = without_marks(moved, capitals=False)
    assert bare.sentence.text == "jean luc lit hugo au port"
    assert bare.tree.arcs.heads == (2, 0, None, 2, 5, 2)


def test_only_the_widest_phrase_of_a_subject_has_the_role(read):
    words = "1 Al PROPN 4 nsubj, 2 and CCONJ 3 cc, 3 Bo PROPN 1 conj, 4 left VERB 0 root"
    assert written(*read(words)) == (
        "(S (NP-SBJ (NP (PROPN Al)) (CCONJ and) (NP (PROPN Bo))) (VP (VERB left)))"
    )


def test_no_copy_of_a_held_out_tree_is_learnt_from(read):
    file = TuningFile("fr", True, read(*(FRENCH.replace("Hugo", f"h{n}") for n in range(100))))
    held, learnt = (
        {word for gold in part for word in gold.tree.tokens if word[0] == "h"}
        for part in (file.trees_held_out(), file.trees_to_learn())
    )
    assert (len(held), len(learnt), held & learnt) == (20, 80, set())
    assert {"au", "à", "lit"} <= {
        word for gold in file.trees_to_learn() for word in gold.tree.tokens
    }


def test_a_wrong_head_is_counted_and_a_phrase_that_is_no_subtree_is_not(read):
    [gold] = read("1 old ADJ 2 amod, 2 men NOUN 3 nsubj, 3 eat VERB 0 root, 4 fish NOUN 3 obj")
    assert checked_heads({(0, 4): 2, (0, 2): 0, (2, 4): 2}, gold) == [True, False]


def rows_of(tree):
    arcs, tokens = tree.tree.arcs, tree.tree.tokens
    heads = ["-" if head is None else tokens[head] for head in arcs.heads]
    return ", ".join(map(" ".join, zip(tokens, arcs.relations, heads, strict=True)))


@pytest.mark.parametrize(
    ("language", "words", "tokens", "wanted"),
    [
        (
            "de",
            "1 Post-Amt NOUN 0 root",
            "Post - Amt",
            "Post compound Amt, - punct Post, Amt root -",
        ),
        ("fr", "1 mot-clé NOUN 0 root", "mot - clé", "mot root -, - punct clé, clé compound mot"),
        (
            "ru",
            "1 из-за ADP 2 case, 2 нас PRON 0 root",
            "из - за нас",
            "из case нас, - punct за, за fixed из, нас root -",
        ),
        (
            "zh",
            "1 好 ADJ 0 root, 2 —— PUNCT 1 punct",
            "好 — —",
            "好 root -, — punct 好, — punct 好",
        ),
        ("he", "1 a CCONJ 3 cc, 2 b ADP 3 case, 3 c NOUN 0 root", "ab c", "ab case c, c root -"),
        ("he", "1 a DET 2 det, 2 b NOUN 3 obj, 3 c VERB 0 root", "ab c", "ab obj c, c root -"),
    ],
)
def test_split_and_merged_words_get_fitting_relations(read, language, words, tokens, wanted):
    assert (
        rows_of(on_tokens(*read(words), Sentence.from_tokens(tokens.split()), language)) == wanted
    )


def test_a_tree_names_its_treebank_and_no_reported_sentence_is_taught(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))

    block = "# sent_id = Dutch-{}-dev-1\n1\tHij\t_\tX\t_\t_\t2\tnsubj\t_\t_\n"
    block += "2\tslaapt\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    write("ud_more/nl-train.conllu.gz", block.format("Alpino") + block.format("Lassy"))
    write("ud_more/nl-test.conllu.gz", block.format("Alpino"))
    write("raw_world/nl.txt.gz", "De trein is vertrokken. HIJ slaapt!\nDe trein is vertrokken.\n")
    [file] = tuning_files(tmp_path)
    assert list(map(treebank_of, file.trees_to_learn())) == ["nl_alpino", "nl_lassy", "nl_alpino"]
    assert [s.text for s in text_to_teach(tmp_path, "nl", 99)] == ["De trein is vertrokken."]
    assert not text_to_teach(tmp_path, "nl", 4)


def test_raw_text_costs_the_words_of_an_unknown_contraction_and_no_phrase(read, monkeypatch):
    gold, asked = read(FRENCH, "1 Il PRON 2 nsubj, 2 dort VERB 0 root, 3 . PUNCT 2 punct"), []
    right = [*gold, on_spacy_tokens(gold[0], "fr")]
    known = {tree.sentence: labelled_phrases(tree).tree for tree in right}

    def parse(sentences):
        asked.extend(sentences)
        return [known[sentence] for sentence in sentences]

    assert set(scores(parse, gold, "fr").values()) == {100}
    asked.clear()
    monkeypatch.delitem(contractions._CONTRACTIONS, "fr")
    row = scores(parse, gold, "fr")
    # Of 10 gold words and 9 tokens, 8 are the same.
    wanted = dict.fromkeys(row, 100) | dict.fromkeys(["Words", "Tags", "LAS"], 200 * 8 / 19)
    assert (row, len(asked)) == (pytest.approx(wanted), 3)
    means = summary({"fr": row, "zh": row | {"LAS": 0}})
    assert means["LAS lost, with spaces"] == pytest.approx(100 - row["LAS"])
    assert means["Worst: LAS"] == "0.0 (zh)"
    known = {s: replace(tree, nodes=tree.nodes[:1]) for s, tree in known.items()}
    row = scores(parse, gold, "fr")
    assert row["Phrases"] == pytest.approx(row["Phrases, gold words"]) and row["Phrases"] < 50


def test_a_sample_is_of_runs_and_keeps_the_files_paragraphs(tmp_path):
    blocks = ("# newpar\n" * (n == 3) + f"1\t{n}\t_\tX\t_\t_\t0\troot\t_\t_\n" for n in range(40))
    (file := tmp_path / "runs.conllu").write_text("\n".join(blocks))
    texts = paragraphs(sampled(list(read_conllu(file)), 20), "de")
    assert texts == ["0 1 2", "3 4 5 6 7 8 9", " ".join(map(str, range(20, 30)))]


def test_spanish_copies_front_an_object_or_join_two_verbs(read):
    trees = read(
        """1 Ana PROPN 2 nsubj, 2 firmó VERB 0 root, 3 la DET 4 det, 4 carta NOUN 2 obj,
        5 en ADP 6 case, 6 mayo NOUN 2 obl""",
        "1 Luis PROPN 2 nsubj, 2 vende VERB 0 root, 3 fruta NOUN 2 obj",
        "1 Para ADP 2 mark, 2 cortar VERB 0 root, 3 leña NOUN 2 obj",
        "1 Eva PROPN 2 nsubj, 2 pinta VERB 0 root, 3 barcos NOUN 2 obj",
    )
    fronted, joined = without_subjects(trees)
    assert fronted.sentence.text == "La carta la firmó en mayo."
    assert fronted.tree.arcs.heads == (1, 3, 3, None, 5, 3, 3)
    assert fronted.tree.arcs.relations[1:3] == ("obj", "expl")
    assert joined.sentence.text == "Vende fruta y pinta barcos."
    assert joined.tree.arcs.heads == (None, 0, 3, 0, 3, 0)
