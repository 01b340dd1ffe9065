"""A contraction is one token, and two words in CoNLL-U."""

from dataclasses import replace

import conllu
import pytest

from projects.data.ud import dependency_trees
from projects.data.world.treebanks import more_trees
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.formats.conllu_output import conllu_text
from spacy_headsup.formats.tokens import FromOthers
from spacy_headsup.trees import Arcs, Sentence, Tree
from spacy_headsup.trees.contractions import in_words
from tests.support import headsup


def tree_of(text, tags, heads, relations, spans=()):
    tree = Tree.from_spans(text.split(), spans)
    return replace(tree, tags=tuple(tags.split()), arcs=Arcs(heads, tuple(relations.split())))


def words_of(token, language, tag="ADP"):
    tree = tree_of(f"{token} x", f"{tag} NOUN", (1, None), "case root")
    return " ".join(in_words(tree, [True, False], language).tree.tokens[:-1])


BREAD = tree_of(
    "Mange du pain près du port",
    "VERB DET NOUN ADP ADP NOUN",
    (None, 2, 0, 5, 3, 0),
    "root det obj case fixed obl",
    [(1, 3), (3, 6)],
)


@pytest.mark.parametrize(
    ("language", "token", "words"),
    [
        ("de", "Im", "In dem"),
        ("de", "ZUR", "ZU DER"),
        ("es", "del", "de el"),
        ("fr", "aux", "à les"),
        ("gl", "coa", "con a"),
        ("it", "dell’", "di l'"),
        ("pt", "À", "A a"),
        ("en", "am", "am"),
        ("de", "an", "an"),
        (None, "du", "du"),
    ],
)
def test_a_preposition_is_parted_from_its_article(language, token, words):
    assert words_of(token, language) == words


def test_a_word_that_only_looks_like_one_stays():
    assert words_of("nos", "pt", "PRON") == "nos"


def test_the_article_hangs_on_the_noun_and_the_phrases_keep_their_words():
    gold = in_words(BREAD, [True] * 6, "fr")
    assert gold.tree.tokens == ("Mange", "du", "pain", "près", "de", "le", "port")
    assert gold.tree.arcs.heads == (None, 2, 0, 6, 3, 6, 0)
    assert gold.tree.arcs.relations[4:6] == ("fixed", "det")
    assert (gold.tree.inner_spans(), gold.contractions) == ({(1, 3), (3, 7)}, ((4, 6, "du"),))


def test_conllu_has_a_row_for_the_token_and_for_each_word(tmp_path):
    spaces = [True, True, True, True, False, False]
    lemmas = [FromOthers(lemma=token.upper()) for token in BREAD.tokens]
    text = conllu_text("1", BREAD, spaces, lemmas, "fr")
    assert text.splitlines()[1] == "# text = Mange du pain près duport"
    assert text.splitlines()[6:10] == [
        "5-6\tdu\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No",
        "5\tde\t_\tADP\t_\t_\t4\tfixed\t_\t_",
        "6\tle\t_\tDET\t_\t_\t7\tdet\t_\t_",
        "7\tport\tPORT\tNOUN\t_\t_\t1\tobl\t_\tSpaceAfter=No",
    ]
    (file := tmp_path / "a.conllu").write_text(text, "utf-8")
    [read], written = read_conllu(file), in_words(BREAD, spaces, "fr")
    assert (read.tree.arcs, read.contractions) == (written.tree.arcs, written.contractions)


@pytest.mark.parametrize("language", ["de", "es", "fr", "gl", "it", "pt"])
def test_nearly_all_of_a_treebanks_contractions_get_its_words(shared_data, language):
    main = dependency_trees(shared_data / "ud", "dev", language)
    pairs = [
        (words_of(spelling, language).lower(), " ".join(gold.tree.tokens[start:end]).lower())
        for gold in (main or more_trees(shared_data, "train", language))[language]
        for start, end, spelling in gold.contractions
        if gold.tree.tags[start:end] == ("ADP", "DET")
    ]
    assert sum(ours == theirs for ours, theirs in pairs) > 0.97 * len(pairs) > 100


@pytest.mark.parametrize("stored", ["jsonl", "spacy"])
def test_the_commands_part_raw_text_and_leave_given_words(tmp_path, monkeypatch, stored):
    def forms(file):
        [sentence] = conllu.parse((tmp_path / file).read_text("utf-8"))
        return [token["form"] for token in sentence]

    monkeypatch.chdir(tmp_path)
    options, tokens = (
        ("--method", "small", "--lang", "de", "--labels"),
        ["Wir", "sind", "im", "Haus"],
    )
    (tmp_path / "raw.txt").write_text(" ".join(tokens), "utf-8")
    given = Tree.from_spans(tokens, ())
    text = conllu_text("1", given, Sentence.from_tokens(tokens).spaces)
    (tmp_path / "given.conllu").write_text(text, "utf-8")
    assert headsup("parse", "raw.txt", *options, "-o", "a.conllu").status == 0
    assert headsup("parse", "raw.txt", *options, "-o", f"a.{stored}").status == 0
    assert headsup("convert", f"a.{stored}", "-o", "b.conllu").status == 0
    assert headsup("parse", "given.conllu", *options, "-o", "c.conllu").status == 0
    assert forms("a.conllu") == forms("b.conllu") == ["Wir", "sind", "im", "in", "dem", "Haus"]
    assert forms("c.conllu") == tokens
