"""Arcs in and out of the commands: CoNLL-U, the table of tokens, JSONL, and their scores."""

import csv
import json
import unicodedata
from dataclasses import replace

import conllu
import pytest
from spacy.tokens import DocBin
from spacy.training import Example

from projects.reports import everyday
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.formats.conllu_output import conllu_text, with_distinct_names
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.processing.loading import Pipeline
from spacy_headsup.runs import ParserOptions, parse_corpus
from spacy_headsup.trees import Arcs, Sentence, Tree
from tests.relation_support import COSTS, DENIED, TEXT, give_trees, small
from tests.support import headsup

SMALL = "--method", "small", "--lang", "en"
COSTS_ROWS = """\
# sent_id = a_1-2
# text = Ann's map of Rome costs $5.
1	Ann	_	PROPN	NNP	_	3	nmod:poss	_	SpaceAfter=No
2	's	_	PART	POS	_	1	case	_	_
3	map	_	NOUN	NN	_	6	nsubj	_	_
4	of	_	ADP	IN	_	5	case	_	_
5	Rome	_	PROPN	NNP	_	3	nmod	_	_
6	costs	_	VERB	VBZ	_	0	root	_	_
7	$	_	SYM	$	_	6	obj	_	SpaceAfter=No
8	5	_	NUM	CD	_	7	nummod	_	SpaceAfter=No
9	.	_	PUNCT	.	_	6	punct	_	_

"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A table, parsed into each format."""
    folder = tmp_path_factory.mktemp("formats")
    wrapped = TEXT.replace("map of", "map\r\n\tof")
    rows = [("id", "text", "token"), ("a 1", wrapped, "=é"), ("a 1", "* * *", "2"), ("b", TEXT, "")]
    with open(folder / "in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        give_trees(patch)
        patch.chdir(folder)
        for name in ("out.conllu", "out.tsv", "out.jsonl --labels", "out.spacy --labels"):
            assert headsup("parse", "in.csv", *SMALL, "-o", *name.split()).status == 0
    return folder


def test_conllu_has_the_arcs_and_names_each_sentence_once(folder):
    text = (folder / "out.conllu").read_text("utf-8")
    assert COSTS_ROWS in text and text.startswith("# newpar\n")
    sentences = conllu.parse(text)
    assert [s.metadata["sent_id"] for s in sentences] == ["a_1-1", "a_1-2", "a_1-1.2", "b-1", "b-2"]
    assert [(t["head"], t["deprel"], t["upos"]) for t in sentences[2]] == [
        (0, "root", "PUNCT"),
        *2 * [(1, "punct", "PUNCT")],
    ]
    assert next(read_conllu(folder / "out.conllu")).tree.arcs == DENIED.arcs


def test_conllu_holds_no_odd_space_and_is_in_nfc():
    tree = Tree.from_spans(["cafe\u0301", "a\t\n b", "e", "\u0301"], ())
    tree = replace(tree, arcs=Arcs((None, 0, None, 2), ("dep", "root", "obj", "dep")))
    text = conllu_text("x/y/z\n1", tree, [False, True, False, True])
    [sentence] = conllu.parse(text)
    assert unicodedata.is_normalized("NFC", text)
    assert sentence.metadata == {"sent_id": "x_y_z_1", "text": "caféa b e \u0301"}
    assert [token["deprel"] for token in sentence] == ["root", "dep", "dep", "dep"]
    assert [token["head"] for token in sentence] == [0, 1, 1, 3]


def test_names_stay_distinct_whatever_the_user_gave():
    dumps = [f"# sent_id = {name}\n".encode() for name in ("a", "a.2", "a", "a", "a.3")]
    assert len(set(with_distinct_names(dumps))) == len(dumps)


def test_the_table_has_a_row_for_each_token(folder, monkeypatch):
    with open(folder / "out.tsv", encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 2 * (len(DENIED) + len(COSTS)) + 3
    assert " ".join(f"{name}={cell}" for name, cell in rows[1].items()) == (
        "file=in.csv id=a 1 line=2 sentence=1 token=2 text=mayor start=4 end=9 pos=NOUN tag=NN "
        "head=3 head_text=denied relation=nsubj language=en input_token='=é"
    )
    give_trees(monkeypatch)
    given = parse_corpus(
        [TEXT], parser=ParserOptions(method="small", lang="en"), output_format="csv"
    )
    assert [row["relation"] for row in given] == [*DENIED.arcs.relations, *COSTS.arcs.relations]


@pytest.mark.parametrize("stored", ["out.jsonl", "out.spacy"])
def test_stored_trees_keep_their_relations(folder, tmp_path, stored):
    assert headsup("convert", folder / stored, "--output", tmp_path / "a.conllu").status == 0
    assert (tmp_path / "a.conllu").read_bytes() == (folder / "out.conllu").read_bytes()
    assert headsup("search", "NP{obj}", folder / stored).out == 2 * "the offer\n$5\n"


@pytest.mark.parametrize("head", ["1", "99", "-1", '"2"'])
def test_jsonl_whose_heads_make_no_tree_is_refused(folder, tmp_path, head):
    text = (folder / "out.jsonl").read_text("utf-8").replace('"head": null', f'"head": {head}', 1)
    (tmp_path / "a.jsonl").write_text(text, "utf-8")
    result = headsup("convert", tmp_path / "a.jsonl", "--output", tmp_path / "a.csv")
    assert "line 1" in result.err and "Parse it again" in result.err
    assert not (tmp_path / "a.csv").exists()


def test_what_has_no_relations_is_refused(folder, tmp_path):
    output = tmp_path / "a.conllu"
    result = headsup("parse", folder / "in.csv", *SMALL, "--no-labels", "-o", output)
    assert "CoNLL-U needs dependencies" in result.err
    assert "headsup parse" in headsup("convert", folder / "in.csv", "--output", output).err
    assert not output.exists()


@pytest.fixture
def gold(tmp_path):
    """Beside our trees, it has a head and a relation that differ, and another subtype."""
    changed = COSTS_ROWS.replace("3\tnmod\t", "6\tnmod\t").replace("obj", "obl")
    (tmp_path / "gold.conllu").write_text(changed.replace(":poss", ""), "utf-8")
    return tmp_path / "gold.conllu"


def test_evaluate_gives_attachment_scores(gold, tmp_path, monkeypatch):
    give_trees(monkeypatch)
    ours = tmp_path / "ours.conllu"
    printed = headsup("evaluate", gold, *SMALL, "--labels", "--output", ours).out
    assert "UAS 88.89, LAS 77.78, UPOS 100.00" in printed
    report = json.loads(
        headsup("evaluate", gold, "--predicted", ours, "--compare", gold, "--json").out
    )
    assert (report["uas"], report["las"]) == pytest.approx((800 / 9, 700 / 9))
    assert report["compared_attachment"]["las"] == 100
    assert "LAS" not in headsup("evaluate", gold, *SMALL).out


def test_evaluate_aligns_predictions_that_have_other_words(gold, tmp_path):
    joined = COSTS_ROWS.replace("\t$\t_", "\t$5\t_").replace("9\t.", "8\t.").splitlines(True)
    (tmp_path / "ours.conllu").write_text("".join(joined[:9] + joined[10:]), "utf-8")
    printed = headsup("evaluate", gold, "--predicted", tmp_path / "ours.conllu").out
    assert "LAS 70.59" in printed and "tokens 82.35" in printed


def test_spacy_scores_our_arcs_on_converted_conllu(gold, tmp_path, monkeypatch):
    give_trees(monkeypatch)
    nlp, [truth] = small(), read_conllu(gold)
    assert headsup("convert", gold, "--output", tmp_path / "gold.spacy").status == 0
    [reference] = DocBin().from_disk(tmp_path / "gold.spacy").get_docs(nlp.vocab)
    scores = nlp.evaluate([Example(sentence_doc(nlp.vocab, truth.sentence), reference)])
    assert (scores["dep_uas"], scores["dep_las"]) == pytest.approx((8 / 9, 7 / 9))


def test_the_report_scores_gold_words_and_raw_paragraphs(gold, monkeypatch):
    give_trees(monkeypatch)
    first = conllu_text("1", DENIED, Sentence.from_tokens(DENIED.tokens).spaces)
    gold.write_text(first + gold.read_text("utf-8") + "# newpar\n" + first, "utf-8")
    assert everyday.paragraphs(gold) == [TEXT, TEXT[:62]]
    nlp = small()
    scores = everyday.dependency_scores(Pipeline(nlp, nlp.get_pipe("headsup_parser")), gold)
    assert scores["LAS"] == scores["Raw: LAS"] == pytest.approx(100 * 33 / 35)
