"""`learn` and `distil` with dependencies."""

import pytest
import spacy
from spacy.tokens import Doc

from spacy_headsup import HeadsupError
from spacy_headsup.formats.conllu import read_conllu
from tests.support import SAMPLE_TEXT, headsup

NAME, TEXT = "headsup_parser", "The ferry left the pier at dawn"
TAGS = ["DET", "NOUN", "VERB", "DET", "NOUN", "ADP", "NOUN"]
HEADS, RELATIONS = [1, 2, 2, 4, 2, 6, 2], ["det", "nsubj", "ROOT", "det", "obj", "case", "obl:at"]
OTHER_TREE = "(S (NP (DET A) (NOUN gull)) (VP (VERB met) (NP (DET the) (NOUN boat))))"


def taught_doc(nlp):
    return Doc(nlp.vocab, TEXT.split(), pos=TAGS, heads=HEADS, deps=RELATIONS)


def arcs(doc):
    return [token.head.i for token in doc], [token.dep_ for token in doc]


def test_learn_takes_the_arcs_of_docs_and_later_lessons_keep_them(load_tiny, tmp_path):
    nlp = load_tiny(method="refined")
    nlp.get_pipe(NAME).learn([taught_doc(nlp)] * 10, progress=False)
    nlp.to_disk(tmp_path)
    doc = (nlp := spacy.load(tmp_path))(TEXT)
    assert arcs(doc) == (HEADS, RELATIONS)
    assert [span.text for span in doc._.search("NP-SBJ|PP")] == ["The ferry", "at dawn"]

    before = arcs(nlp("A gull met the boat"))
    nlp.get_pipe(NAME).learn([OTHER_TREE] * 10, progress=False)
    assert arcs(nlp("A gull met the boat")) == before
    taught = arcs(nlp(TEXT))

    with pytest.warns(UserWarning, match="will be poor"):
        agreed = nlp.get_pipe(NAME).distil([SAMPLE_TEXT, *[TEXT] * 150], epochs=4, progress=False)
    assert 0 < agreed["las"] <= 100 and arcs(nlp(TEXT)) == taught
    design = nlp.get_pipe(NAME).core().method.labelling
    assert design.has_roles_of_arcs and not design.roles


def test_fit_reads_conllu(tiny_pipeline, tmp_path):
    rows = zip(TEXT.split(), TAGS, HEADS, RELATIONS, strict=True)
    block = "".join(
        f"{at}\t{word}\t_\t{tag}\t_\t_\t{(head + 1) * (at != 3)}\t{relation.lower()}\t_\t_\n"
        for at, (word, tag, head, relation) in enumerate(rows, 1)
    )
    (gold := tmp_path / "gold.conllu").write_text(f"{block}\n" * 10)
    options = "--pipeline", tiny_pipeline, "--output", (saved := tmp_path / "saved")
    assert headsup("fit", "--trees", gold, *options).status == 0
    headsup("parse", gold, "--pipeline", saved, "-o", found := tmp_path / "found.conllu")
    assert next(read_conllu(found)).tree.arcs == next(read_conllu(gold)).tree.arcs


def test_a_doc_without_arcs_is_refused(load_tiny):
    nlp = load_tiny(method="refined")
    with pytest.raises(HeadsupError, match="needs a head and a dep_"):
        nlp.get_pipe(NAME).learn(nlp.make_doc(TEXT))
