"""The labeller's fast paths, each against a plain oracle."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.pieces import Encoded, Piece
from spacy_headsup.models.networks import LabellerDesign
from spacy_headsup.parsing.decoding import Spans, decode
from spacy_headsup.parsing.network import Padding
from spacy_headsup.parsing.refined.labeller import SPAN_PARTS
from spacy_headsup.training.examples import encoded_examples
from spacy_headsup.training.labellers import started
from spacy_headsup.training.spans import fit_calibration
from spacy_headsup.trees import Node, Sentence, is_word, read_treebank, to_brackets
from spacy_headsup.trees.punctuation import with_tagged_punctuation
from spacy_headsup.trees.tree import in_preorder
from tests.support import DEMO_TREES, all_trees

CHAINS = [(), ("NP",), ("S", "VP"), ("VP",)]


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return Encoder.load(tiny_encoder)


@pytest.fixture(scope="module")
def labeller(encoder):
    design = LabellerDesign(
        encoder=encoder.identity,
        layers=[1, 2],
        chains=CHAINS,
        tags=["NN", "VB"],
        context_size=16,
        span_size=8,
    )
    labeller = started(design, None, seed=0)
    with torch.no_grad():
        labeller.output.weight.mul_(6)
        labeller.output.bias.copy_(torch.tensor([1.0, 0, 0, 0]))
        labeller.shapes.weight.copy_(torch.linspace(-1, 1, 32).view(4, 8))
    return labeller


def random_states(*lengths):
    generator = torch.Generator().manual_seed(sum(lengths))
    pieces = (Piece(0, 0, Sentence.from_tokens(["word"] * length)) for length in lengths)
    return [
        Encoded(
            piece,
            states=torch.randn(len(piece.sentence), 2, 32, generator=generator),
            layers=[1, 2],
        )
        for piece in pieces
    ]


def vectors_of(labeller, batch):
    states = labeller.states_of(batch)
    return labeller(states, Padding([len(encoded.states) for encoded in batch], states))


def all_spans(*leaves):
    return Spans.of(itertools.combinations(range(count + 1), 2) for count in leaves)


@torch.no_grad()
def test_a_padded_batch_gives_what_torchs_own_bilstm_gives_each_piece(labeller):
    states = random_states(5, 1, 9)
    for encoded, found in zip(states, vectors_of(labeller, states).split([5, 1, 9]), strict=True):
        vectors = labeller.projection(nn.functional.layer_norm(encoded.states, [32]).flatten(1))
        for layer in labeller.context:
            plain = nn.LSTM(16, 8, bidirectional=True)
            back = {f"{name}_reverse": w for name, w in layer.backwards.state_dict().items()}
            plain.load_state_dict(layer.forwards.state_dict() | back)
            vectors = layer.norm(vectors + 2 * plain(vectors)[0])
        torch.testing.assert_close(found, vectors)


@torch.no_grad()
def test_the_scores_of_all_spans_are_those_of_one_at_a_time(labeller):
    vectors, leaves = vectors_of(labeller, random_states(6, 3)), [[0, 1, 3, 5], [6, 7]]
    found = iter(
        labeller.span_vectors(vectors[[0, 1, 3, 5, 6, 7]], np.array([4, 2]), all_spans(4, 2))
    )
    for places in leaves:
        roles = labeller.roles(vectors[places]).chunk(SPAN_PARTS, -1)
        before, first, last, after, inside, opening, closing = roles
        for start, end in itertools.combinations(range(len(places) + 1), 2):
            hidden = first[start] + last[end - 1] + inside[start:end].mean(0)
            hidden += (before[start - 1] if start else 0) + (after[end] if end < len(places) else 0)
            hidden += opening[start] * closing[end - 1]
            hidden += (
                4 * labeller.shapes.weight[(end - start == 1) + 2 * (end - start == len(places))]
            )
            torch.testing.assert_close(next(found), nn.functional.gelu(hidden))


@torch.no_grad()
@pytest.mark.parametrize(("length", "whole"), [(1, []), (4, []), (6, []), (7, []), (7, [(2, 5)])])
def test_the_phrases_are_the_best_of_all_trees(labeller, length, whole):
    [states], spans = random_states(length), all_spans(length)
    hidden = labeller.span_vectors(vectors_of(labeller, [states]), np.array([length]), spans)
    scores = labeller.chain_scores(hidden, spans)
    gains = dict(
        zip(
            itertools.combinations(range(length + 1), 2),
            0.5 - scores.softmax(-1)[:, 0],
            strict=True,
        )
    )
    allowed = (tree for tree in all_trees(0, length) if set(whole) <= set(tree))
    best = max(allowed, key=lambda tree: sum(max(gains[span], 0) for span in tree))
    words = [(at, at + 1) for at in range(length)]
    [tree] = decode(labeller.scores([states]), [states.piece.sentence], [whole])
    wanted = {(0, length), *whole, *(span for span in best + words if gains[span] > 0)}
    assert {node.span for node in tree.nodes} == wanted
    assert length < 6 or 2 < len(wanted) < 2 * length - 1


def test_a_labeller_with_other_labels_starts_from_the_rows_that_they_share(labeller):
    design = replace(labeller.design, chains=[(), ("AP",), ("VP",)], tags=["VB"])
    new = started(design, labeller, seed=1)
    assert torch.equal(new.output.weight[[0, 2]], labeller.output.weight[[0, 3]])
    assert torch.equal(new.tagger.weight, labeller.tagger.weight[1:])
    assert torch.equal(new.roles.weight, labeller.roles.weight)


def test_calibration_undoes_overconfidence():
    generator = np.random.default_rng(0)
    odds = generator.normal(2, 2, 20_000)
    right = generator.random(len(odds)) < 1 / (1 + np.exp(-odds))
    stated = 1 / (1 + np.exp(-(1.5 * odds + 0.6)))
    assert fit_calibration(stated, right) == pytest.approx((1 / 1.5, -0.4), abs=0.06)


def test_stored_states_are_the_encoders_and_are_not_made_twice(encoder, tmp_path, monkeypatch):
    gold = read_treebank(DEMO_TREES).trees
    batches = encoder.read([tree.sentence for tree in gold], (), [3])
    wanted = {encoded.piece.index: encoded.states for batch in batches for encoded in batch}
    encoded_examples(encoder, gold, [1, 3], tmp_path, False)
    monkeypatch.setattr(encoder, "read", None)
    examples = encoded_examples(encoder, gold, [1, 3], tmp_path, False)
    assert [example.gold for example in examples] == list(gold)
    for number, example in enumerate(examples):
        assert (example.source.with_layers([3]).states - wanted[number]).abs().mean() < 0.1


def marked(text, *nodes):
    tokens = text.split()
    leaves = [at for at, token in enumerate(tokens) if is_word(token)]
    tree = with_tagged_punctuation(
        tokens, leaves, [Node(*fields) for fields in nodes], ["T"] * len(tokens)
    )
    return to_brackets(tree).replace("(T ", "(")


def test_only_an_aside_takes_its_own_brackets():
    nodes = (0, 2, "NP"), (0, 1, "NP"), (1, 2, "PRN"), (1, 2, "NP")
    assert marked("gene [ Shh ] .", *nodes) == "(NP (NP (gene)) (PRN ([) (NP (Shh)) (])) (.))"
    nodes = (0, 3, "S"), (0, 3, "VP"), (1, 3, "NP")
    assert marked("read « a book » .", *nodes) == "(S (VP (read) («) (NP (a) (book)) (»)) (.))"


@given(st.lists(st.sampled_from(list('aaa()",[]')), max_size=14), st.randoms())
def test_marks_never_change_the_nodes_over_the_words(tokens, random):
    tokens = [*tokens[:3], "a", *tokens[3:]]
    leaves = [at for at, token in enumerate(tokens) if token == "a"][:7]
    is_leaf = [at in leaves for at in range(len(tokens))]
    spans = random.choice(all_trees(0, len(leaves))) + [(at, at + 1) for at in range(len(leaves))]
    chosen = [spans[0], *random.choices(spans, k=len(spans))]
    nodes = [Node(*span, random.choice(["NP", "PRN"])) for span in chosen]
    tree = with_tagged_punctuation(tokens, leaves, in_preorder(nodes), ["T"] * len(tokens))
    assert list(tree.select(is_leaf).nodes) == sorted(nodes, key=lambda n: (n.start, -n.end))
