import re
from itertools import combinations, pairwise

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_headsup.errors import ConfigError
from spacy_headsup.pipeline.gold import gold_doc
from spacy_headsup.queries.chunks import best_cuts
from spacy_headsup.queries.packing import packed
from spacy_headsup.trees.treebank import gold_from_nltk

FERRY = """(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD did) (RB n't) (VP (VB leave) (NP (DT the)
    (NN harbour)) (PP (IN before) (NP (DT the) (NN dawn))))) (. .))"""


def doc_of(written):
    return gold_doc(spacy.vocab.Vocab(), *gold_from_nltk([written]))


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small"})
    return nlp


@pytest.mark.parametrize(
    ("most", "wanted"),
    [
        (80, "The old ferry didn't leave the harbour before the dawn."),
        (42, "The old ferry|didn't leave the harbour before the dawn."),
        (25, "The old ferry|didn't leave the harbour|before the dawn."),
        (7, "The old|ferry|didn't|leave|the|harbour|before|the|dawn."),
    ],
)
def test_cuts_fall_between_phrases_and_never_inside_a_word(most, wanted):
    assert "|".join(chunk.text for chunk in doc_of(FERRY)[:]._.chunks(max_chars=most)) == wanted


def test_text_without_spaces_is_cut_between_phrases_and_not_before_a_mark():
    doc = doc_of("(S (PP (N 古い) (N 船) (P は)) (PU 、) (PP (N 港) (P を)) (V 出た) (PU 。))")
    assert [chunk.text for chunk in doc._.chunks(6)] == ["古い船は、", "港を出た。"]


def test_a_postposition_stays_with_the_word_before_it_and_a_preposition_with_the_next():
    hindi = "(PP (NP (ADJ purane) (NOUN bandar)) (ADP se))"
    doc = doc_of(f"(S (VP {hindi} (VERB chali)))")
    assert [chunk.text for chunk in doc._.chunks(15)] == ["purane", "bandar se chali"]
    doc = doc_of("(S (VP (VERB kam) (PP (ADP aus) (NP (ADJ altem) (NOUN Hafenbau)))))")
    assert [chunk.text for chunk in doc._.chunks(14)] == ["kam aus altem", "Hafenbau"]


def test_a_blank_line_is_in_no_chunk_and_uses_up_no_length(nlp):
    doc = nlp("\n\nThe ferry left.\n\n\nWe stayed.\n")
    assert [chunk.text for chunk in doc._.chunks(15)] == ["The ferry left.", "We stayed."]
    words = ["The", "ferry", "\r\n \r\n", "left", "\n", "us"]
    doc = nlp(Doc(nlp.vocab, words, [True, *[False] * 5], sent_starts=[True, *[False] * 5]))
    assert [chunk.text for chunk in doc._.chunks(99)] == ["The ferry", "left\nus"]


@pytest.mark.parametrize(
    "text",
    [
        "Le gardien_: «_Le pont sera fermé pendant trois jours_!_»",
        "Il dit «_oui_»_, puis l'«_ami_» rit_; et toi_?",
        "Er rief „_Halt_“ und dann ‚_nein_‘ und ging",
        "Er rief_: »_Halt_« und dann »Weiter« und ging",
        'She said "_no more_" and (_then_) [_left_] us_…',
        "Dijo ¿_vienes_? y ¡_ven_! ya",
        "قال ⟨_نعم_⟩ ثم ذهب_، هل_؟",
    ],
)
@pytest.mark.parametrize("space", [" ", "\xa0", "\u202f"])
def test_a_mark_stays_with_its_word_at_every_length(nlp, text, space):
    """`_` is a space at which no cut may fall."""
    parts = re.findall(r"\w+'?|\S| ", text.replace("_", "\0"))
    words = [space if part == "\0" else part for part in parts]
    starts = [True] + [False] * (len(words) - 1)
    doc = nlp(Doc(nlp.vocab, words, [False] * len(words), sent_starts=starts))
    for most in range(max(map(len, text.split())), len(text)):
        assert {text[chunk.start_char - 1] for chunk in doc._.chunks(most)[1:]} == {" "}


def test_quotes_without_spaces_stay_with_their_words():
    leaves = "他说 ： “ 我们 走吧 。 ” 她读 《 春天 》 和 「 港 」 。"
    doc = doc_of(f"(S {' '.join(f'(W {leaf})' for leaf in leaves.split())})")
    for most in range(4, len(doc.text)):
        for chunk in doc._.chunks(most):
            assert chunk.text[0] not in "：。”》」" and chunk.text[-1] not in "“《「"


def test_the_reported_guillemet(shared_data):
    nlp = spacy.blank("fr")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    doc = nlp((shared_data.parent / "inputs/reported_3/chunk_guillemet.txt").read_text("utf-8"))
    for most in range(len("jours ! »"), 70):
        assert all(c.text[0] not in "»:?!" and c.text[-1] != "«" for c in doc._.chunks(most))


PARTS = ["we", " left", " the", " harbour", ",", ".", " It", "\n\n", "  ", " (", ")", " can't"]


def words(text):
    return len(text.split())


# The last two do not add up over tokens, and one of them can shrink as a text grows.
SIZES = [len, words, lambda text: 2 + len(text) // 4, lambda text: len(text) ** 2 % 37]


@given(
    st.lists(st.sampled_from(PARTS), max_size=25).map("".join),
    st.integers(1, 30),
    st.booleans(),
    st.sampled_from(SIZES),
)
def test_chunks_cover_the_text_and_only_a_single_token_is_too_long(nlp, text, most, pack, size):
    doc = nlp(text)
    for whole in (doc, doc[1:-1], *doc.sents):
        found = whole._.chunks(most, pack=pack, size=size)
        leaves = [token.i for chunk in found for token in chunk if not token.is_space]
        assert leaves == [token.i for token in whole if not token.is_space]
        assert all(c.text == c.text.strip() and (pack or "\n\n" not in c.text) for c in found)
        assert all(len(chunk) == 1 or size(chunk.text) <= most for chunk in found)


def test_a_sentence_is_cut_by_the_given_size():
    found = doc_of(FERRY)._.chunks(4, size=words)
    assert (
        "|".join(c.text for c in found) == "The old ferry|didn't leave the harbour|before the dawn."
    )


@pytest.mark.parametrize(
    "wanted",
    [
        "We left. It sank.¶We swam. It rained.",
        "We left.|¶It sank. We swam. It rained. We slept.",
        "We left. It sank.|\nWe swam. It rained. We slept.",
        "We left.¶It sank. We swam. It rained.| We slept. We woke.¶We ate.",
        "We left. We ate.|¶It sank. We swam. It rained. We slept.| We woke.",
        "We left. It sank. We swam.|¶The Shore¶It rained. We slept.",
        "We left.| The old ferry with forty sheep on board| sank at sea.| We swam. It rained.",
    ],
)
def test_packing_prefers_a_paragraphs_end_and_then_a_sentences(nlp, wanted):
    wanted = wanted.replace("¶", "\n\n")
    found = nlp(wanted.replace("|", ""))._.chunks(8, pack=True, size=words)
    assert [chunk.text for chunk in found] == [part.strip() for part in wanted.split("|")]


@given(st.lists(st.integers(1, 9), min_size=1, max_size=30), st.data())
def test_packing_equals_adding_one_sentence_at_a_time(sizes, data):
    count, start, wanted = len(sizes), 0, []
    ends = sorted({*data.draw(st.sets(st.integers(1, count))), count})
    while start < count:
        end = max(at for at in range(start + 1, count + 1) if sum(sizes[start:at]) <= 20)
        if end not in ends and (earlier := max([0, *(at for at in ends if at < end)])) > start:
            after = min(at for at in ends if at > end)
            if sum(sizes[start:earlier]) >= 10 or sum(sizes[earlier:after]) <= 20:
                end = earlier
        wanted.append((start, start := end))
    assert list(packed(count, ends, lambda first, after: sum(sizes[first:after]) / 20)) == wanted


@pytest.mark.parametrize("text", ["We left. ", "We left.\n\n", "we left the harbour and "])
def test_what_size_is_given_grows_in_step_with_the_text(nlp, text):
    def read(repeats):
        given = []
        nlp(text * repeats)._.chunks(100, pack=True, size=lambda s: given.append(s) or len(s))
        return sum(map(len, given)) / len(text * repeats)

    assert read(240) < 1.25 * read(60) < 12


def test_a_size_that_gives_no_number_is_refused():
    for size in (str.split, 256):
        with pytest.raises(ConfigError, match="size must be"):
            doc_of(FERRY)._.chunks(9, size=size)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 9)), min_size=2, max_size=8))
def test_the_cuts_are_the_cheapest_of_all(tokens):
    most, bonds = 7, [1 + bond / 3 for _, bond in tokens]
    places = [
        (sum(n for n, _ in tokens[:at]), sum(n for n, _ in tokens[: at + 1]))
        for at in range(len(tokens))
    ]

    def cost(cuts):
        sizes = [places[end - 1][1] - places[start][0] for start, end in pairwise(cuts)]
        shortness = sum(2 * (1 - size / most) ** 2 for size in sizes)
        return 1e9 * (max(sizes) > most) + shortness + sum(bonds[at] for at in cuts[1:-1])

    inner = range(1, len(tokens))
    every = ([0, *cuts, len(tokens)] for n in range(len(tokens)) for cuts in combinations(inner, n))
    assert cost(best_cuts(places, bonds, most)) == pytest.approx(min(map(cost, every)))


@pytest.mark.parametrize("most", [0, -3, 2.5, "20", None, True])
def test_a_length_that_is_no_count_is_refused(most):
    with pytest.raises(ConfigError, match="max_chars"):
        doc_of(FERRY)._.chunks(most)
