"""spaCy's own tools on our arcs, and our arcs beside another component's."""

import copy
import pickle
import warnings
from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy import displacy
from spacy.language import Language
from spacy.matcher import DependencyMatcher
from spacy.pipeline import merge_noun_chunks
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_headsup import NotParsedError
from spacy_headsup.pipeline.codec import PlacedTree, read_trees, store_trees
from spacy_headsup.pipeline.noun_chunks import _offsets, _saved_offsets
from spacy_headsup.trees import Arcs, Tree
from spacy_headsup.trees.relations import rooted_arcs
from tests.relation_support import COSTS, DENIED, TEXT, give_trees, related, small
from tests.support import ROOT

NAME = "headsup_parser"
CHUNKS = ["The mayor", "she", "the offer", "Monday", "Ann's map", "Rome", "$5"]
OTHER_COSTS = replace(COSTS, arcs=Arcs((5, 5, 5, 5, 5, None, 5, 5, 5), COSTS.arcs.relations))


@pytest.fixture(scope="module")
def english():
    return small()


@pytest.fixture
def nlp(english, monkeypatch):
    give_trees(monkeypatch)
    yield english
    for name in set(english.pipe_names) - {NAME}:
        english.remove_pipe(name)
    english.get_pipe(NAME).configure(dependencies=True, labels=True)


@Language.component("chain_parser", assigns=["token.dep", "token.head"])
def chain_parser(doc):
    """As spaCy's parser does, it leaves a head that it finds on its root."""
    for token in doc[1:]:
        token.head, token.dep_ = doc[token.i - 1], "dobj"
    doc[0].dep_ = "ROOT"
    return doc


def chunks(doc):
    return [chunk.text for chunk in doc.noun_chunks]


def arcs(doc):
    return [(token.head.i, token.dep_) for token in doc]


def trees(doc):
    return [placed.tree for placed in read_trees(doc)]


def through_docbin(doc, vocab):
    [read] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    return read


def stored(tree, vocab):
    doc = Doc(vocab, list(tree.tokens))
    store_trees(doc, [PlacedTree(tree, tuple(range(len(tree))))], dependencies=True)
    return doc


def test_spacys_tools_read_our_arcs(nlp):
    doc = nlp(TEXT)
    assert (doc[1].head.text, doc[1].dep_, doc[2].dep_) == ("denied", "nsubj", "ROOT")
    assert chunks(doc) == CHUNKS and chunks(list(doc.sents)[1]) == CHUNKS[4:]
    assert (doc[8:10].root.text, doc[-3:-1].root.text) == ("offer", "$")
    spans = [doc[a:b] for b in range(len(doc) + 1) for a in range(b)]
    assert [span.root for span in spans] == [span._.head_word for span in spans]
    assert [token.head for token in doc] == [token._.grammar_head for token in doc]
    assert "compound:prt" in displacy.render(doc)
    words = displacy.parse_deps(doc, {"collapse_phrases": True})["words"]
    assert "the offer" in [word["text"] for word in words]
    matcher = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "it", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("objects", [[verb, thing]])
    assert [found for _, found in matcher(doc)] == [[6, 9], [18, 19]]


@pytest.mark.parametrize(
    "move",
    [
        lambda doc: through_docbin(doc, spacy.blank("en").vocab),
        lambda doc: through_docbin(doc, Vocab()),
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: Doc(doc.vocab).from_json(doc.to_json()),
        lambda doc: pickle.loads(pickle.dumps(through_docbin(doc, Vocab()))),
        lambda doc: copy.copy(through_docbin(doc, Vocab())),
        lambda doc: doc.copy(),
        lambda doc: Doc.from_docs([doc]),
    ],
)
def test_a_doc_that_is_moved_keeps_its_arcs_and_chunks(nlp, move):
    moved = move(doc := nlp(TEXT))
    assert (arcs(moved), chunks(moved), trees(moved)) == (arcs(doc), CHUNKS, [DENIED, COSTS])


def test_chunks_are_an_error_where_trees_are_missing(nlp):
    doc = nlp(TEXT)
    assert chunks(Doc.from_docs([doc, doc])) == 2 * CHUNKS
    saved = through_docbin(doc[:13].as_doc(), spacy.blank("en").vocab)
    for broken in (doc[:13].as_doc(), saved, Doc.from_docs([doc, nlp.make_doc("No tree")])):
        with pytest.raises(NotParsedError, match="parse the Doc again"):
            chunks(broken)
    assert chunks(nlp(doc[:13].as_doc())) == chunks(nlp(saved)) == CHUNKS[:4]


def test_chunks_outlast_merging(nlp):
    doc = merge_noun_chunks(nlp(TEXT))
    assert chunks(doc) == CHUNKS and doc[0].text == "The mayor"
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[11:14])
    assert chunks(doc) == [*CHUNKS[:4], "Ann's map of Rome", "$5"]


@pytest.mark.parametrize("merges", [0, 1, 2])
@pytest.mark.parametrize("splits", [0, 1])
def test_a_groups_offsets_are_those_of_its_saved_form_whatever_is_retokenised(nlp, merges, splits):
    doc = nlp(TEXT)
    group = doc.spans["constituents"]
    written = [(span.start_char, span.end_char, span.label) for span in group]
    if splits:
        with doc.retokenize() as retokenizer:
            retokenizer.split(doc[1], ["may", "or"], heads=[(doc[1], 1), doc[1].head])
    for _ in range(merges):
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[11:13])
    assert _offsets(group) == _saved_offsets(group) == written


@pytest.mark.parametrize(
    ("language", "brackets", "written", "wanted"),
    [
        ("ja", "(NP (PP (NP (PROPN 太郎)) (ADP の)) (NOUN 本))", "3:nmod 1:case 0:root", "太郎|本"),
        (
            "de",
            "(NP (DET das) (NOUN Haus) (PUNCT ,) (NP (DET des) (NOUN Königs)))",
            "2:det 0:root 5:punct 5:det 2:nmod",
            "das Haus|des Königs",
        ),
        ("en", "(NP (NP (NNP Ann) (POS 's)))", "0:root 1:case", "Ann 's"),
        ("en", "(SBAR (WHNP (WP who)) (S (VP (VBD left))))", "2:nsubj 0:root", "who"),
        ("xx", "(VP (VERB go))", "0:root", ""),
    ],
)
def test_every_noun_phrases_head_is_in_a_chunk(language, brackets, written, wanted):
    vocab = Vocab() if language == "ja" else spacy.blank(language).vocab
    assert "|".join(chunks(stored(related(brackets, written), vocab))) == wanted


@pytest.mark.parametrize("place", ["first", "last"])
def test_another_parsers_arcs_and_chunks_stay_its_own(nlp, place):
    text = TEXT[:62]
    nlp.add_pipe("chain_parser", **{place: True})
    for doc in (nlp(text), nlp(nlp(text))):
        assert arcs(doc) == arcs(chain_parser(nlp.make_doc(text)))
        assert doc.noun_chunks_iterator is nlp.vocab.get_noun_chunks
        assert trees(doc) == [DENIED] and doc[8:10]._.head_word.text == "offer"


def test_arcs_that_another_wrote_over_ours_stay(nlp):
    doc = nlp(TEXT[:62])
    doc[2].head = doc[0].head = doc[0]
    wanted = arcs(chain_parser(doc))
    assert (
        chunks(doc) == [doc[a:b].text for a, b, _ in nlp.vocab.get_noun_chunks(doc)] != CHUNKS[:4]
    )
    assert trees(doc)[0].arcs is None
    assert arcs(nlp(doc)) == wanted and trees(doc) == [DENIED]


def test_a_users_edit_stays_and_the_chunks_stay_whole(nlp):
    doc = nlp(TEXT)
    doc[11].head = doc[9]
    assert trees(doc)[0].arcs.heads[11] == 9
    assert nlp(doc)[11].head.i == 9 and chunks(doc) == CHUNKS


def test_parsing_again_renews_ours(nlp, monkeypatch):
    doc, merged = through_docbin(nlp(TEXT), nlp.vocab), nlp(TEXT)
    with merged.retokenize() as retokenizer:
        retokenizer.merge(merged[:2])
    give_trees(monkeypatch, DENIED, OTHER_COSTS)
    assert nlp(doc)[13].head.text == nlp(merged)[12].head.text == "costs"
    assert trees(doc) == [DENIED, OTHER_COSTS]


@pytest.mark.parametrize("change", [{"dependencies": False}, {"labels": False}])
def test_a_parser_that_fills_none_takes_ours_away(nlp, change):
    doc = nlp(TEXT)
    nlp.get_pipe(NAME).configure(**change)
    for each in (nlp(doc), nlp(TEXT)):
        assert not each.has_annotation("DEP") and not list(each[2].children)
        assert [len(sentence) for sentence in each.sents] == [13, 9]
        assert (trees(each)[0].arcs == DENIED.arcs) == ("dependencies" in change)
        with pytest.raises(ValueError, match="E029"):
            chunks(each)


def test_white_space_and_marks_leave_the_sentences_as_they_are(nlp):
    text = "\n " + TEXT.replace(". ", ".\n\n* * *\n\n").replace("had ", "had\n") + "  \n"
    doc = nlp(text)
    nlp.get_pipe(NAME).configure(dependencies=False)
    wanted = [sentence.text for sentence in nlp(text).sents]
    assert len(wanted) == 3 and chunks(doc) == CHUNKS
    assert {token.pos_ for token in doc if token.text == "*"} == {"PUNCT"}
    for each in (doc, through_docbin(doc, Vocab())):
        assert [sentence.text for sentence in each.sents] == wanted
        assert [sentence.root.text for sentence in each.sents] == ["denied", "*", "costs"]


def test_the_manuals_lemmas_and_entities_come_beside_our_arcs(monkeypatch):
    pytest.importorskip("en_core_web_sm", reason="en_core_web_sm is not installed")
    give_trees(monkeypatch)
    page, names = (ROOT / "docs" / "dependencies.md").read_text("utf-8"), {}
    exec(
        next(block for block in page.split("```py\n") if "attribute_ruler" in block).split("```")[
            0
        ],
        names,
    )
    with warnings.catch_warnings(action="error", category=UserWarning):
        doc = names["nlp"](TEXT.replace(". ", ".\n\n"))
    assert [token.lemma_ for token in doc[2:7]] == ["deny", "that", "she", "have", "turn"]
    assert (doc[3].pos_, doc[5].pos_, chunks(doc)) == ("SCONJ", "AUX", CHUNKS)
    assert {"Monday", "Rome"} <= {entity.text for entity in doc.ents}


def test_workers_hand_back_docs_with_chunks(nlp):
    assert [chunks(doc) for doc in nlp.pipe([TEXT, TEXT], n_process=2)] == [CHUNKS, CHUNKS]


@st.composite
def any_arcs(draw, size):
    """They may cross, and have several roots."""
    order, heads = draw(st.permutations(range(size))), [None] * size
    for count, token in enumerate(order):
        heads[token] = draw(st.sampled_from([*order[:count], None]))
    return Arcs(tuple(heads), tuple(draw(st.sampled_from(["obj", "punct"])) for _ in heads))


@given(st.lists(st.text("w\n", min_size=1, max_size=12), min_size=1, max_size=4), st.data())
def test_any_arcs_keep_any_sentences(sentences, data):
    starts = [at == 0 for sentence in sentences for at in range(len(sentence))]
    doc, placed = Doc(Vocab(), list("".join(sentences)), sent_starts=list(starts)), []
    for sentence in doc.sents:
        if positions := tuple(token.i for token in sentence if token.text == "w"):
            tree = Tree.from_spans("w" * len(positions), ())
            tree = replace(tree, arcs=data.draw(any_arcs(len(tree))))
            placed.append(PlacedTree(replace(tree, arcs=rooted_arcs(tree)), positions))
    store_trees(doc, placed, dependencies=True)
    for each in (doc, through_docbin(doc, Vocab())):
        assert [token.is_sent_start for token in each] == starts
        assert not placed or read_trees(each) == placed
