"""The small model's fast paths, against plain ones."""

import itertools
from functools import cache
from unittest import mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.encoders.devices import seeded
from spacy_headsup.encoders.pieces import Encoded, Piece
from spacy_headsup.models.networks import SmallDesign
from spacy_headsup.models.shipped import shipped_small
from spacy_headsup.parsing.decoding import Spans, decode
from spacy_headsup.parsing.labelling import shape_of, tagged_leaves
from spacy_headsup.parsing.network import Padding
from spacy_headsup.parsing.small import words
from spacy_headsup.parsing.small.reader import SmallReader
from spacy_headsup.parsing.small.wordpieces import Wordpieces, piece_cost
from spacy_headsup.parsing.small.words import UNKNOWN, Lexicon
from spacy_headsup.training.student import Student, token_numbers
from spacy_headsup.trees import Sentence
from tests.support import SAMPLE_TEXT, all_trees

WORDS = ["the", ",", "ferry", "left", "0000", '"']
SENTENCES = st.lists(
    st.lists(st.sampled_from([*WORDS, "Oslo", "'"]), max_size=6).map(
        lambda tokens: Sentence.from_tokens([*tokens, "go"])
    ),
    min_size=1,
    max_size=4,
)
ROLES = [(label, function) for label in ("NP", "S", "VP") for function in ("SBJ", "TMP")]
LABELS = {"chains": [("NP",), ("S", "VP")], "tags": ["A", "B"], "word_tags": ["A"], "roles": ROLES}
LABELS["relations"] = ["det", "nsubj", "obj"]
PIECES = ["▁", "▁the", "y", "▁fer", "r", "▁le", "ft", "o", "▁Os", "l", "▁go"]
# What 8 bits may change a chance or a score by.
ROUNDING = 0.05


def random_student(vocabulary=WORDS, **design):
    with seeded(1):
        student = Student(SmallDesign(vocabulary, 3, size=16, edge_size=8, **design))
        student.word_vectors.normal_()
        student.edges.weight.data *= 4
        if student.functions:
            student.functions.bias.data.zero_()
            student.heads.weight.data.normal_()
            student.arcs.distances.weight.data.normal_()
    return Student.of(student.stored())


@pytest.fixture(scope="module")
def plain():
    return random_student()


@pytest.fixture(scope="module", params=["by words", "by pieces"])
def labelled(request):
    has_pieces = request.param == "by pieces"
    vocabulary = PIECES if has_pieces else WORDS
    return random_student(vocabulary, **LABELS, has_heads=True, has_pieces=has_pieces)


@cache
def reader_of(student):
    return SmallReader(student.stored())


def scores_of(student, sentences):
    return reader_of(student).scores([Encoded(Piece(0, 0, sentence)) for sentence in sentences])


def is_nearly_best(scores, chosen):
    return scores[chosen] > scores.max() - ROUNDING


def vectors_and_gaps(student, sentence):
    padding = Padding([len(sentence)], student.widths)
    vectors = student(token_numbers(student.lexicon, [sentence]), padding)
    return vectors, student.gaps(vectors, padding)


def small_trees(student, sentences, whole):
    return decode(scores_of(student, sentences), sentences, whole)


@given(SENTENCES)
@torch.no_grad()
def test_onnx_runtime_in_a_batch_equals_torch_on_each_sentence(labelled, sentences):
    student, scores = labelled, scores_of(labelled, sentences)
    for row, (sentence, leaves) in enumerate(zip(sentences, scores.leaves, strict=True)):
        vectors, gaps = vectors_and_gaps(student, sentence)
        tags = scores.tags[row]
        assert all(map(is_nearly_best, student.tagger(vectors)[0], map("AB".index, tags)))
        assert leaves == tagged_leaves(sentence, tags, ["A"])
        chances = student.span_scores(gaps, torch.tensor([leaves]))[0].sigmoid()
        for start, end in itertools.combinations(range(len(leaves) + 1), 2):
            assert scores.phrases[row, start, end] == pytest.approx(
                chances[start, end].item(), abs=ROUNDING
            )
        phrase = [0, leaves[0], leaves[-1] + 1, shape_of(len(leaves), len(leaves))]
        [hidden] = student.phrase_vectors(gaps, torch.tensor([phrase]))
        chains, odds = student.output(hidden).softmax(-1), student.functions(hidden)
        labels = scores.labeller(Spans.of([*[()] * row, [(0, len(leaves))]]), np.ones(1))
        best = student.design.chains.index(tuple(labels.names))
        assert is_nearly_best(chains, best)
        roles = {(label, role) for (_, label), each in labels.functions.items() for role in each}
        sure, possible = (set(itertools.compress(ROLES, odds > at)) for at in (0.01, -0.01))
        assert sure <= roles <= possible
        heads = student.heads(vectors).flatten().tolist()
        assert scores.head_scores[row] == pytest.approx(heads, abs=4 * ROUNDING)
        assert labels.confidences[0] == pytest.approx(chains[best].item(), abs=ROUNDING)


@given(SENTENCES)
@torch.no_grad()
def test_the_arcs_are_a_tree_with_torchs_scores_and_relations(labelled, sentences):
    scores = scores_of(labelled, sentences)
    trees = decode(scores, sentences, [()] * len(sentences))
    for row, (sentence, tree) in enumerate(zip(sentences, trees, strict=True)):
        (vectors, _), size, arcs = vectors_and_gaps(labelled, sentence), len(sentence), tree.arcs
        found = scores.attachments.scores[row, :size, :size]
        assert found == pytest.approx(labelled.arcs(vectors)[0].numpy(), abs=ROUNDING)
        assert arcs.heads.count(None) == 1 and len(arcs.top_down()) == size
        assert {arcs.heads.index(None), *arcs.heads} <= {None, *scores.leaves[row]}
        offsets = np.array([0 if head is None else head - at for at, head in enumerate(arcs.heads)])
        expected = labelled.arcs.relation_scores(vectors[0], offsets)
        for offset, name, each in zip(offsets, arcs.relations, expected, strict=True):
            assert (
                is_nearly_best(each, LABELS["relations"].index(name)) if offset else name == "root"
            )


@given(SENTENCES)
@torch.no_grad()
def test_each_tree_is_the_best_of_all_trees_for_its_sentence_alone(plain, sentences):
    batch = small_trees(plain, sentences, [()] * len(sentences))
    for nodes, sentence in zip(batch, sentences, strict=True):
        _, gaps = vectors_and_gaps(plain, sentence)
        chances = plain.span_scores(gaps, torch.tensor([sentence.word_positions]))[0].sigmoid()

        def total(spans, chances=chances):
            return sum(chances[span].item() for span in spans)

        trees, found = all_trees(0, len(sentence.words)), [node.span for node in nodes]
        assert found in trees and total(found) == pytest.approx(
            max(map(total, trees)), abs=ROUNDING
        )
        for node in nodes[1:]:
            assert node.confidence == pytest.approx(chances[node.span].item(), abs=ROUNDING)


@pytest.mark.parametrize("language", ["en", "xx"])
def test_a_shipped_models_scores_are_near_torchs_and_identical_in_any_batch(language, monkeypatch):
    monkeypatch.setattr("spacy_headsup.parsing.small.reader._AT_ONCE", 200)  # Several parts.
    model = shipped_small(language, True)
    reader, student = SmallReader(model), Student.of(model)
    lines = ["Go", "☃ " * 60 + "go", *SAMPLE_TEXT.splitlines()]
    sentences = [Sentence.from_tokens(line.split()[:80]) for line in lines if line.strip()]
    batch = [Encoded(Piece(0, 0, sentence)) for sentence in sentences]
    together, errors = reader.scores(batch), []
    for row, (sentence, leaves) in enumerate(zip(sentences, together.leaves, strict=True)):
        alone, cells = reader.scores([batch[row]]), np.triu_indices(len(leaves) + 1, 1)
        assert (alone.phrases[0][cells] == together.phrases[row][cells]).all()
        with torch.no_grad():
            _, gaps = vectors_and_gaps(student, sentence)
            plain = student.span_scores(gaps, torch.tensor([leaves]))[0].sigmoid().numpy()[cells]
        errors += abs(alone.phrases[0][cells] - plain)[plain > 0.01].tolist()
    assert len(errors) > 200 and np.mean(errors) < 0.015


@given(SENTENCES)
def test_labelled_trees_do_not_depend_on_their_batch(labelled, sentences):
    with mock.patch("spacy_headsup.parsing.small.reader._AT_ONCE", 8):
        batch = small_trees(labelled, sentences, [()] * len(sentences))
    for tree, sentence in zip(batch, sentences, strict=True):
        [alone] = small_trees(labelled, [sentence], [()])
        assert (tree.tags, tree.arcs) == (alone.tags, alone.arcs)
        assert [node[:3] for node in tree.nodes] == [node[:3] for node in alone.nodes]


def test_a_word_is_known_in_any_case_and_by_the_end_of_its_compound():
    lexicon = Lexicon(SmallDesign(WORDS, 3))
    assert [lexicon[token][0] for token in ("The", "car-ferry", "1999", "“", "``")] == [
        1,
        3,
        5,
        6,
        6,
    ]
    assert lexicon["left"][:2] == (4, UNKNOWN) and lexicon["Oslo"][:2] == (UNKNOWN, UNKNOWN)
    assert lexicon["The"] != lexicon["the"]


def test_the_lexicon_forgets_so_that_memory_stays_flat(monkeypatch):
    monkeypatch.setattr(words, "_REMEMBERED", 10)
    lexicon = Lexicon(SmallDesign(WORDS, 3))
    first = lexicon["ferry"]
    for token in (f"w{'x' * (n % 7)}{n}" for n in range(100)):
        assert lexicon[token] == Lexicon(SmallDesign(WORDS, 3))[token]
    assert len(lexicon) <= 10 and lexicon["ferry"] == first


@given(st.lists(st.text("abc", min_size=1, max_size=3), unique=True), st.text("abc", max_size=7))
def test_the_pieces_are_the_cheapest_of_all_cuts(vocabulary, text):
    ranks = {piece: 50 * rank for rank, piece in enumerate(vocabulary, 1)}

    def cuts(rest):
        starts = (rest[:size] for size in range(1, len(rest) + 1))
        usable = [start for start in starts if start in ranks or len(start) == 1]
        return [(start, *others) for start in usable for others in cuts(rest[len(start) :])] or [()]

    costs = {cut: sum(piece_cost(ranks.get(piece, 0)) for piece in cut) for cut in cuts(text)}
    cost, pieces = Wordpieces(ranks).cheapest(text)
    assert cost == pytest.approx(costs[pieces]) == pytest.approx(min(costs.values()))


def test_a_token_is_read_by_its_first_longest_and_last_pieces():
    pieces = Wordpieces({piece: rank for rank, piece in enumerate(PIECES, 1)})
    assert pieces.of("FERRY") == pieces.of("ｆerry") == ["▁fer", "r", "y"]
    assert pieces.of("Oslo") == ["▁Os", "l", "o"] and pieces.of("go left") == ["▁go", "▁le", "ft"]
    read = [pieces.first_middle_last(token) for token in ("the", "gorfty", "☃", "go" + "y" * 10**6)]
    assert read == [(2, 0, 2), (11, 7, 3), (0, 0, 0), (11, 3, 3)]
