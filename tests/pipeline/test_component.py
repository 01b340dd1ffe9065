import copy
import pickle
import zlib

import nltk
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_headsup import HeadsupWarning, NonConstituentError, NotParsedError
from spacy_headsup.errors import ConfigError, HeadsupError
from tests.support import METHODS, SAMPLE_TEXT, assert_whole_trees, parse_strings, shared_records

TEXT = "The old ferry left the harbour before dawn.\n Nobody in New York saw it go. "
HARD_TEXTS = shared_records("texts.jsonl")


@pytest.fixture(scope="module", params=[*METHODS, "small"])
def nlp(request, load_tiny):
    return load_tiny(method=request.param)


@pytest.fixture(scope="module")
def cued(load_tiny):
    return load_tiny()


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab()))


@pytest.mark.parametrize("record", HARD_TEXTS)
def test_hard_texts_alone(nlp, record):
    text = record["text"] * record["repeat"]
    doc = nlp(text)
    assert doc.text == text
    assert_whole_trees(doc)
    assert parse_strings(through_docbin(doc)) == parse_strings(doc)


def test_hard_texts_in_one_batch(nlp, shared_data):
    texts = [record["text"] * record["repeat"] for case in HARD_TEXTS for record in case.values]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        assert doc.text == text
        assert_whole_trees(doc)


def test_batching_and_wrapping_do_not_change_trees(nlp):
    together = nlp(SAMPLE_TEXT)
    alone = [nlp(sentence.text.replace(" ", "\n", 1)) for sentence in together.sents]
    assert [tree for doc in alone for tree in parse_strings(doc)] == parse_strings(together)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ('He left. "Go," she said. (It rained.) Fine', 4),
        ("A title\n\nThe text\ngoes on.", 2),
        ("\n\nOne sentence.\n\n", 1),
    ],
)
def test_sentences_are_found(cued, text, sentences):
    found = [sentence.text.strip() for sentence in cued(text).sents]
    assert len(found) == sentences
    assert all(
        sentence.count('"') % 2 == sentence.count("(") - sentence.count(")") for sentence in found
    )


def test_existing_boundaries_and_annotations_are_kept(cued):
    words, starts = ["A", ".", "B", "c", "d"], [True, False, False, True, False]
    doc = Doc(cued.vocab, words, sent_starts=starts, tags=["T"] * 5, ents=["B-E", *"OOOO"])
    before = doc.to_json()
    assert {**cued(doc).to_json(), "spans": {}} == {**before, "spans": {}}
    assert parse_strings(doc)[1] == "(X (T c) (T d))"


def test_the_extensions_describe_one_tree(nlp):
    doc = nlp(TEXT)
    first, second = doc.sents
    assert second._.tree == nltk.Tree.fromstring(second._.parse_string)
    assert (first._.parent, first._.labels, first._.confidence) == (None, ("X",), 1)
    assert doc[9].is_space and doc[9]._.parent is None

    def preorder(span):
        children = list(span._.children)
        assert all(child._.parent == span for child in children)
        assert [t.i for child in children for t in child] == [t.i for t in span if len(span) > 1]
        return [span, *(node for child in children for node in preorder(child))]

    assert list(second._.constituents) == preorder(second)
    stored = [(span.start, span.end) for span in doc.spans["constituents"] if span.start >= 10]
    assert stored == [(span.start, span.end) for span in preorder(second) if len(span) > 1]
    assert (doc[1:2]._.labels, doc[1]._.parse_string) == ((), "(XX old)")
    assert doc[1:2] in list(doc[1]._.parent._.children)


def test_a_one_word_sentence_is_a_node(cued):
    [sentence] = cued("Stop").sents
    assert (sentence._.parse_string, sentence._.labels) == ("(X (XX Stop))", ("X",))
    assert list(sentence._.children) == []


def test_named_errors(cued):
    with pytest.raises(NonConstituentError):
        _ = cued(TEXT)[7:12]._.children
    with pytest.raises(NotParsedError, match="add_pipe"):
        _ = cued.make_doc(TEXT)[:]._.children


def test_a_merge_in_a_one_sentence_doc_asks_to_parse_again(cued):
    doc = cued("Nobody in New York saw it")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    with pytest.raises(NotParsedError, match="Parse it again"):
        _ = doc[:]._.parse_string


def test_a_merged_token_is_one_leaf(cued):
    doc = cued.make_doc(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[12:14])
    assert "(XX New_York)" in parse_strings(cued(doc))[1]
    assert_whole_trees(doc)


# spaCy itself refuses to save a Doc whose spans a merge has pushed past its end.
@pytest.mark.parametrize(
    ("change", "saved"),
    [("merge", False), ("split", False), ("both", False), ("split", True), ("both", True)],
)
def test_changing_tokens_after_parsing_never_gives_a_wrong_tree(cued, change, saved):
    doc = cued(TEXT + TEXT)
    before = parse_strings(doc)
    if change != "merge":
        with doc.retokenize() as retokenizer:
            retokenizer.split(doc[15], ["i", "t"], heads=[(doc[15], 0), (doc[15], 0)])
    if change != "split":
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[12:14])
    sentences = list((through_docbin(doc) if saved else doc).sents)
    assert sentences[0]._.parse_string == before[0]
    with pytest.raises(NotParsedError, match="Parse it again"):
        _ = sentences[1]._.parse_string
    for sentence, tree in zip(sentences[2:], before[2:], strict=True):
        try:
            assert sentence._.parse_string == tree
        except NotParsedError:
            assert change != "both"
    assert_whole_trees(cued(doc))


def test_trees_survive_every_way_of_copying_a_doc(cued):
    doc = cued(TEXT)
    confidences = [span._.confidence for span in doc.spans["constituents"]]
    for twin in (
        through_docbin(doc),
        Doc(spacy.vocab.Vocab()).from_json(doc.to_json()),
        Doc(spacy.vocab.Vocab()).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
        copy.deepcopy(doc),
    ):
        assert parse_strings(twin) == parse_strings(doc)
        assert [span._.confidence for span in twin.spans["constituents"]] == confidences
    assert parse_strings(Doc.from_docs([doc, cued(""), doc])) == parse_strings(doc) * 2


def test_the_stored_form_of_version_1_stays_readable():
    doc = Doc(spacy.vocab.Vocab(), ["Dogs", "bark", "loudly"])
    doc.spans["mine"] = [
        Span(doc, 0, 3, "S", kb_id="headsup:1:root:a420:"),
        Span(doc, 0, 1, "NP", kb_id="headsup:1:phrase:0.250"),
        Span(doc, 0, 1, "NNS", kb_id="headsup:1:tag"),
        Span(doc, 1, 3, "VP", kb_id="headsup:1:phrase:0.900"),
    ]
    assert doc[:]._.parse_string == "(S (NP (NNS Dogs)) (VP (XX bark) (XX loudly)))"
    assert (doc[:1]._.labels, doc[:1]._.confidence) == (("NP",), 0.25)
    doc.spans["mine"] = [Span(doc, 0, 3, "S", kb_id="headsup:2:root")]
    with pytest.raises(HeadsupError, match="Upgrade"):
        _ = doc[:]._.parse_string


def test_two_parsers_live_side_by_side(load_tiny, cued):
    other = load_tiny(method="heads", prefix="paper_", spans_key="paper")
    doc = other(cued(TEXT))
    sentence = next(doc.sents)
    assert sentence._.parse_string == parse_strings(cued(TEXT))[0]
    assert sentence._.paper_parse_string == next(other(TEXT).sents)._.paper_parse_string
    assert sentence._.paper_parse_string != sentence._.parse_string


def test_another_packages_extension_is_not_clobbered(request):
    request.addfinalizer(lambda: Span.remove_extension("taken_labels"))
    Span.set_extension("taken_labels", getter=lambda span: "theirs")
    nlp = spacy.blank("en")
    with pytest.warns(HeadsupWarning, match="prefix"):
        nlp.add_pipe("headsup_parser", config={"prefix": "taken_"})
    assert nlp.make_doc("a")[:]._.taken_labels == "theirs"


@pytest.mark.parametrize("method", [*METHODS, "small"])
def test_min_confidence_drops_exactly_the_doubtful_nodes(load_tiny, tiny_encoder, method):
    nlp = load_tiny(method=method)
    full, learned = nlp(SAMPLE_TEXT), nlp.get_pipe("headsup_parser").learned
    for limit in sorted(span._.confidence for span in full.spans["constituents"])[100:200:10]:
        # A new component reads the limit from its config, and is far quicker than a new pipeline.
        config = {"method": method, "encoder": tiny_encoder, "min_confidence": limit}
        nlp.replace_pipe("headsup_parser", "headsup_parser", config=config).learned = learned
        flat = nlp(SAMPLE_TEXT)
        sure = [(s.start, s.end) for s in full.spans["constituents"] if s._.confidence >= limit]
        assert [(s.start, s.end) for s in flat.spans["constituents"]] == sure
        assert len(sure) < len(full.spans["constituents"])


@pytest.mark.parametrize("method", [*METHODS, "small"])
def test_given_spans_are_kept_whole(load_tiny, method):
    nlp = load_tiny(method=method, keep_whole=["ents", "terms"], min_confidence=0.9)
    doc = nlp.make_doc(TEXT + "red and " * 80)
    doc.ents = [Span(doc, 2, 5, "A"), Span(doc, 15, 18, "B"), Span(doc, 90, 105, "C")]
    doc.spans["terms"] = [doc[3:5], doc[4:7], doc[7:12]]
    stored = {(span.start, span.end) for span in nlp(doc).spans["constituents"]}
    assert {(2, 5), (3, 5), (15, 18), (90, 105)} <= stored
    assert doc[2:5]._.confidence == doc[15:18]._.confidence == 1
    assert_whole_trees(doc)


@pytest.mark.parametrize(
    "config", [{"method": "best"}, {"k": 0}, {"k": "some"}, {"min_confidence": 2.0}]
)
def test_bad_settings_are_refused_at_once(config):
    with pytest.raises(ConfigError, match=next(iter(config))):
        spacy.blank("en").add_pipe("headsup_parser", config=config)


def test_pipe_calls_the_error_handler(load_tiny):
    nlp, seen = load_tiny(keep_whole="noun_chunks"), []
    nlp.set_error_handler(lambda name, component, docs, error: seen.append((name, str(error))))
    assert list(nlp.pipe([TEXT])) == []
    assert seen[0][0] == "headsup_parser" and "dependency parser" in seen[0][1]


def test_parsing_adds_only_a_bounded_set_of_strings_to_the_vocabulary(load_tiny):
    strings = load_tiny()(SAMPLE_TEXT).vocab.strings
    marks = [string for string in strings if string.startswith("headsup:")]
    assert marks and all(len(mark) <= len("headsup:1:phrase:0.000") for mark in marks)


def test_a_sentence_of_only_white_space_is_empty(load_tiny):
    nlp = load_tiny()
    nlp.add_pipe("sentencizer", first=True)
    _, blank = nlp("The mill burned down.\n").sents
    assert (list(blank._.children), list(blank._.constituents)) == ([], [])
    assert (blank._.parse_string, blank._.labels, blank._.tree.leaves()) == ("", (), [])


def test_the_string_of_a_tree_reads_back_with_a_leaf_for_each_token(cued):
    words = ["The", "(", "New York", ")", ":)", "\\", "[", "won"]
    tree = cued(Doc(cued.vocab, words))[:]._.tree
    assert tree.leaves() == words
    assert len(nltk.Tree.fromstring(str(tree)).leaves()) == len(words)


def test_getters_read_a_sentence_once_however_many_tokens_ask(cued, monkeypatch):
    doc, checksums, crc32 = cued("red and " * 150), [], zlib.crc32
    monkeypatch.setattr(zlib, "crc32", lambda data: checksums.append(data) or crc32(data))
    assert all(token in token._.parent and not token._.labels for token in doc)
    assert len(checksums) == 1


def test_getters_see_edits_that_follow_their_first_call(cued):
    doc = cued("Nobody in New York saw it go away")
    assert doc[:]._.labels == ("X",)
    root = doc.spans["constituents"][0]
    root.label_, doc[0].tag_ = "S", "NN"
    doc.spans["constituents"][0] = root
    assert (doc[:]._.labels, doc[0]._.parse_string) == (("S",), "(NN Nobody)")
    with doc.retokenize() as retokenizer:  # The number of tokens stays the same.
        retokenizer.merge(doc[2:4])
        retokenizer.split(doc[7], ["a", "way"], heads=[(doc[7], 0), (doc[7], 0)])
    for getter in (lambda: doc[:]._.parse_string, lambda: doc[3]._.parent):
        with pytest.raises(NotParsedError):
            getter()
    assert_whole_trees(cued(doc))
