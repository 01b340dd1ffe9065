import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_headsup.pipeline.sentences import placed_sentences
from spacy_headsup.processing.inputs import Corpus
from spacy_headsup.runs import Reading
from tests.support import SAMPLE_TEXT, headsup


def read_docs(nlp, source):
    return Corpus(source, Reading()).docs(nlp)


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def test_a_treebank_gives_its_words_one_doc_a_tree(nlp, tmp_path):
    (tmp_path / "trees").write_text("(S (NN U.S.) (. .) (VB can't) (-NONE- *))\n(S (UH Hi))\n")
    docs = list(read_docs(nlp, str(tmp_path / "trees")))
    assert [[[t.text for t in s] for s in doc.sents] for doc in docs] == [
        [["U.S.", ".", "can't"]],
        [["Hi"]],
    ]
    assert not docs[0].spans and not docs[0].has_annotation("TAG")


def test_a_long_record_is_tokenised_as_a_short_one_is(nlp, tmp_path):
    text = SAMPLE_TEXT * 8
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    whole = nlp.make_doc(text)
    strict = spacy.blank("en")
    strict.max_length = len(text) - 1
    (doc,) = read_docs(strict, str(tmp_path / "a.jsonl"))
    assert doc.text == text
    assert placed_sentences(doc) == placed_sentences(whole)


def test_a_docbin_keeps_its_annotations(nlp, tmp_path):
    doc = Doc(nlp.vocab, ["New York", "sleeps"], tags=["NNP", "VBZ"], ents=["B-GPE", "O"])
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    (read,) = read_docs(spacy.blank("en"), str(tmp_path / "a.spacy"))
    assert [(t.text, t.tag_, t.ent_type_) for t in read] == [
        ("New York", "NNP", "GPE"),
        ("sleeps", "VBZ", ""),
    ]


def test_a_bad_record_is_skipped_with_a_warning(nlp, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Hi"}\n{oops\n')
    with pytest.warns(match="a.jsonl, line 2: not JSON"):
        assert [doc.text for doc in read_docs(nlp, str(tmp_path / "a.jsonl"))] == ["Hi"]


def test_rank_and_fit_take_the_input_options(tiny_encoder, tmp_path):
    rows = [
        f"{n};{paragraph}"
        for n, paragraph in enumerate(SAMPLE_TEXT.replace(";", ",").split("\n\n"))
    ]
    (tmp_path / "table").write_text("\n".join(["n;body", *rows]))
    options = (
        tmp_path / "table",
        "--input-format",
        "csv",
        "--field",
        "body",
        "--encoder",
        tiny_encoder,
    )
    assert headsup("rank", *options).out.count("\n") == 13
    assert (
        headsup("fit", *options, "--method", "heads", "--output", tmp_path / "fitted").status == 0
    )
    assert (tmp_path / "fitted" / "config.cfg").exists()
