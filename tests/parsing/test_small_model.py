"""The small model's fast paths, against plain ones."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.encoders.devices import seeded
from spacy_headsup.encoders.pieces import Encoded, Piece
from spacy_headsup.models.networks import SmallDesign
from spacy_headsup.parsing.decoding import Spans, decode
from spacy_headsup.parsing.labelling import shape_of, tagged_leaves
from spacy_headsup.parsing.small import words
from spacy_headsup.parsing.small.reader import SmallReader
from spacy_headsup.parsing.small.words import UNKNOWN, Lexicon
from spacy_headsup.training.student import Student
from spacy_headsup.trees import Sentence
from tests.support import all_trees

WORDS = ["the", ",", "ferry", "left", "0000", '"']
SENTENCES = st.lists(
    st.lists(st.sampled_from([*WORDS, "Oslo", "'"]), max_size=6).map(
        lambda tokens: Sentence.from_tokens([*tokens, "go"])
    ),
    min_size=1,
    max_size=4,
)


def random_student(**design):
    with seeded(1):
        student = Student(SmallDesign(WORDS, 3, size=16, edge_size=8, **design))
        student.word_vectors.normal_()
        student.edges.weight.data *= 10
        if student.functions:
            student.functions.bias.data.zero_()
            student.heads.weight.data.normal_()
    return Student.of(student.stored())


PLAIN = random_student()
ROLES = [(label, function) for label in ("NP", "S", "VP") for function in ("SBJ", "TMP")]
LABELLED = random_student(
    chains=[("NP",), ("S", "VP")], tags=["A", "B"], word_tags=["A"], roles=ROLES, has_heads=True
)
READERS = {own: SmallReader(own.stored()) for own in (PLAIN, LABELLED)}


def scores_of(student, sentences):
    return READERS[student].scores([Encoded(Piece(0, 0, own)) for own in sentences])


def small_trees(student, sentences, whole):
    return decode(scores_of(student, sentences), sentences, whole)


@given(SENTENCES)
@torch.no_grad()
def test_onnx_runtime_in_a_batch_equals_torch_on_each_sentence(sentences):
    scores = scores_of(LABELLED, sentences)
    for row, (sentence, leaves) in enumerate(zip(sentences, scores.leaves, strict=True)):
        gaps = LABELLED.gaps(vectors := LABELLED([sentence]), [len(sentence)])
        tags = ["AB"[best] for best in LABELLED.tagger(vectors)[0].argmax(-1)]
        assert (scores.tags[row], leaves) == (tags, tagged_leaves(sentence, tags, ["A"]))
        chances = LABELLED.span_scores(gaps, torch.tensor([leaves]))[0].sigmoid()
        for start, end in itertools.combinations(range(len(leaves) + 1), 2):
            assert scores.phrases[row, start, end] == pytest.approx(
                chances[start, end].item(), abs=1e-4
            )
        phrase = [0, leaves[0], leaves[-1] + 1, shape_of(len(leaves), len(leaves))]
        [hidden] = LABELLED.phrase_vectors(gaps, torch.tensor([phrase]))
        chance, best = LABELLED.output(hidden).softmax(-1).max(0)
        labels = scores.labeller(Spans.of([*[()] * row, [(0, len(leaves))]]), np.ones(1))
        assert tuple(labels.names) == LABELLED.design.chains[best]
        roles = {(label, own) for (_, label), each in labels.functions.items() for own in each}
        assert roles == set(itertools.compress(ROLES, LABELLED.functions(hidden) > 0))
        heads = LABELLED.heads(vectors).flatten().tolist()
        assert scores.head_scores[row] == pytest.approx(heads, abs=1e-4)
        assert labels.confidences[0] == pytest.approx(chance.item(), abs=1e-4)


@given(SENTENCES)
@torch.no_grad()
def test_each_tree_is_the_best_of_all_trees_for_its_sentence_alone(sentences):
    batch = small_trees(PLAIN, sentences, [()] * len(sentences))
    for nodes, sentence in zip(batch, sentences, strict=True):
        gaps = PLAIN.gaps(PLAIN([sentence]), [len(sentence)])
        chances = PLAIN.span_scores(gaps, torch.tensor([sentence.word_positions]))[0].sigmoid()

        def total(spans, chances=chances):
            return sum(chances[span].item() for span in spans)

        trees, found = all_trees(0, len(sentence.words)), [node.span for node in nodes]
        assert found in trees and total(found) == pytest.approx(max(map(total, trees)), abs=1e-4)
        for node in nodes[1:]:
            assert node.confidence == pytest.approx(chances[node.span].item(), abs=1e-4)


@given(SENTENCES)
def test_labelled_trees_do_not_depend_on_their_batch(sentences):
    batch = small_trees(LABELLED, sentences, [()] * len(sentences))
    for tree, sentence in zip(batch, sentences, strict=True):
        [alone] = small_trees(LABELLED, [sentence], [()])
        assert (tree.tags, [n[:3] for n in tree.nodes]) == (
            alone.tags,
            [n[:3] for n in alone.nodes],
        )


def test_a_word_is_known_in_any_case_and_by_the_end_of_its_compound():
    lexicon = Lexicon(WORDS, 3)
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
    lexicon = Lexicon(WORDS, 3)
    first = lexicon["ferry"]
    assert len({lexicon[f"w{'x' * (n % 7)}{n}"] for n in range(100)}) > 1
    assert len(lexicon) <= 10 and lexicon["ferry"] == first
