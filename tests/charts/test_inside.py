"""The inside algorithm against enumeration of all labelled trees."""

import math
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup.charts.inside import RuleScores, log_likelihood
from spacy_headsup.charts.inside_decoding import (
    Derivation,
    best_shapes,
    label_shapes,
    span_marginals,
    viterbi_trees,
)
from spacy_headsup.charts.inside_shapes import shape_log_likelihood, shape_of


def tables(scores):
    return scores.root, scores.binary, scores.emissions


def random_scores(lengths, nonterminals=2, preterminals=2, *, shared=True, seed=0, spread=1.0):
    generator = torch.Generator().manual_seed(seed)

    def noise(*shape):
        return spread * torch.randn(*shape, generator=generator, dtype=torch.float64)

    grammars, symbols = 1 if shared else len(lengths), nonterminals + preterminals
    return RuleScores(
        noise(grammars, nonterminals).log_softmax(-1),
        noise(grammars, nonterminals, symbols**2).log_softmax(-1).unflatten(-1, (symbols, -1)),
        noise(len(lengths), max(lengths), preterminals) - 5,
    )


def sentence(scores, row, length):
    grammar = slice(row, row + 1) if len(scores.root) > 1 else slice(1)
    return RuleScores(
        scores.root[grammar], scores.binary[grammar], scores.emissions[row : row + 1, :length]
    )


def all_shapes(start, end):
    if end - start == 1:
        return [[]]
    return [
        [*left, *right, (start, split, end)]
        for split in range(start + 1, end)
        for left in all_shapes(start, split)
        for right in all_shapes(split, end)
    ]


def all_derivations(scores):
    """Yield each labelled tree of one sentence with its probability, one rule at a time."""
    root, binary, emissions = (t[0].tolist() for t in tables(scores))
    size, length = len(root), len(emissions)
    for shape, labels, tags in product(
        all_shapes(0, length),
        product(range(size), repeat=length - 1),
        product(range(len(emissions[0])), repeat=length),
    ):
        symbol = {(word, word + 1): size + tag for word, tag in enumerate(tags)}
        total = root[labels[-1]] + sum(emissions[word][tag] for word, tag in enumerate(tags))
        for (start, split, end), label in zip(shape, labels, strict=True):
            symbol[start, end] = label
            total += binary[label][symbol[start, split]][symbol[split, end]]
        yield Derivation(shape, list(labels), list(tags)), math.exp(total)


def expected_counts(weighted, length, nonterminals, preterminals):
    total = sum(weight for _, weight in weighted)
    spans = torch.zeros(length + 1, length + 1, nonterminals, dtype=torch.float64).numpy()
    words = torch.zeros(length, preterminals, dtype=torch.float64).numpy()
    for tree, weight in weighted:
        for (start, _, end), label in zip(tree.shape, tree.nonterminals, strict=True):
            spans[start, end, label] += weight / total
        for word, tag in enumerate(tree.preterminals):
            words[word, tag] += weight / total
    return spans, words


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    others=st.lists(st.integers(2, 4), max_size=2),
    sizes=st.sampled_from([(1, 2), (2, 1), (2, 2), (3, 1)]),
    shared=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_likelihood_marginals_and_best_trees_equal_enumeration(others, sizes, shared, seed):
    lengths = [*others, 5]
    scores = random_scores(lengths, *sizes, shared=shared, seed=seed)
    marginals = span_marginals(scores, torch.tensor(lengths))
    viterbi = viterbi_trees(scores, torch.tensor(lengths))
    safest = best_shapes(marginals, torch.tensor(lengths))
    labelled = label_shapes(scores, safest)
    for row, length in enumerate(lengths):
        weighted = list(all_derivations(sentence(scores, row, length)))
        spans, words = expected_counts(weighted, length, *sizes)
        total = math.log(sum(weight for _, weight in weighted))
        assert marginals.log_likelihood[row].item() == pytest.approx(total, abs=1e-10)
        assert marginals.nonterminals[row, : length + 1, : length + 1].numpy() == pytest.approx(
            spans
        )
        assert marginals.nonterminals[row].sum().item() == pytest.approx(length - 1)
        assert marginals.preterminals[row, :length].numpy() == pytest.approx(words)

        # With few symbols, different trees can use the same rules, and so tie.
        found = next(weight for tree, weight in weighted if tree == viterbi[row])
        assert math.log(found) == pytest.approx(math.log(max(weight for _, weight in weighted)))

        gains = [sum(spans[i, j].sum() for i, _, j in shape) for shape in all_shapes(0, length)]
        assert gains[all_shapes(0, length).index(safest[row])] == pytest.approx(
            max(gains), abs=1e-5
        )

        same_shape = [(tree, weight) for tree, weight in weighted if tree.shape == safest[row]]
        spans, words = expected_counts(same_shape, length, *sizes)
        assert labelled[row].nonterminals == [spans[i, j].argmax() for i, _, j in safest[row]]
        assert labelled[row].preterminals == words.argmax(-1).tolist()


@pytest.mark.parametrize("length", [2, 3, 7])
def test_the_shapes_likelihoods_sum_to_the_sentences(length):
    scores, shapes = random_scores([length], 3, 4), all_shapes(0, length)
    repeated = RuleScores(scores.root, scores.binary, scores.emissions.expand(len(shapes), -1, -1))
    total = shape_log_likelihood(repeated, shapes).logsumexp(0, keepdim=True)
    torch.testing.assert_close(total, log_likelihood(scores, torch.tensor([length])))


def test_with_all_weights_one_the_trees_counted_are_a_catalan_number():
    scores = RuleScores(torch.zeros(1, 1), torch.zeros(1, 1, 2, 2), torch.zeros(3, 12, 1))
    counts = log_likelihood(scores, torch.tensor([2, 6, 12])).exp()
    assert counts.tolist() == pytest.approx([1, 42, 58786], rel=1e-5)
    # All of these trees tie, and the best one is still one tree.
    assert viterbi_trees(scores, torch.tensor([2, 6, 12]))[1].shape in all_shapes(0, 6)


@pytest.mark.parametrize("shared", [True, False])
def test_gradients_pass_gradcheck(shared):
    lengths = [5, 3]
    tensors = [t.requires_grad_() for t in tables(random_scores(lengths, shared=shared))]
    shapes = [all_shapes(0, 5)[5], all_shapes(0, 3)[1]]
    assert torch.autograd.gradcheck(
        lambda *rules: log_likelihood(RuleScores(*rules), torch.tensor(lengths)), tensors
    )
    assert torch.autograd.gradcheck(
        lambda *rules: shape_log_likelihood(RuleScores(*rules), shapes), tensors
    )


def test_long_sentences_stay_finite_in_single_precision():
    exact = random_scores([200], 3, 4, spread=6.0)
    single = exact.mapped(torch.Tensor.float)
    lengths = torch.tensor([200])
    marginals = span_marginals(single, lengths)
    assert marginals.log_likelihood.item() < -104  # the smallest float32 is exp(-103.3)
    assert marginals.log_likelihood.item() == pytest.approx(log_likelihood(exact, lengths).item())
    assert marginals.nonterminals.sum().item() == pytest.approx(199, rel=1e-4)
    shapes = best_shapes(marginals, lengths)
    assert shape_log_likelihood(single, shapes).item() == pytest.approx(
        shape_log_likelihood(exact, shapes).item(), rel=1e-5
    )


def test_an_impossible_sentence_does_not_spoil_its_batch():
    scores, lengths = random_scores([5, 5]), torch.tensor([5, 5])
    scores.emissions[0, 2] = -torch.inf
    with torch.inference_mode():
        marginals = span_marginals(scores, lengths)
    assert marginals.log_likelihood[0] == -torch.inf
    assert marginals.nonterminals.sum(dim=(1, 2, 3)).tolist() == pytest.approx([0, 4])


def test_span_scores_weight_the_trees_that_hold_the_span():
    scores, shape = random_scores([5]), all_shapes(0, 5)[6]
    only_this_shape = torch.full((1, 6, 6, 1), -torch.inf, dtype=torch.float64)
    for start, _, end in shape:
        only_this_shape[0, start, end] = 0.5
    torch.testing.assert_close(
        log_likelihood(scores, torch.tensor([5]), span_scores=only_this_shape),
        shape_log_likelihood(scores, [shape]) + 4 * 0.5,
    )


def test_shapes_come_back_from_their_spans():
    for shape in all_shapes(0, 6):
        assert shape_of({(start, end) for start, _, end in shape}) == shape


def test_bad_lengths_and_shapes_are_refused():
    scores = random_scores([3])
    with pytest.raises(ValueError, match="from 2 to 3"):
        log_likelihood(scores, torch.tensor([1]))
    with pytest.raises(ValueError, match="before one of its children"):
        shape_log_likelihood(scores, [[(0, 1, 3), (1, 2, 3)]])
    with pytest.raises(ValueError, match="not a binary tree"):
        shape_log_likelihood(scores, [[(1, 2, 3)]])


@pytest.mark.parametrize(("size", "labels"), [(3, 3), (3, 1), (33, 33), (2, 0)])
def test_the_compiled_chart_has_the_value_and_the_gradients_of_the_plain_one(size, labels):
    lengths, generator = [9, 2, 6], torch.Generator().manual_seed(size)
    given = [*tables(random_scores(lengths, size, 4)), torch.randn(3, size, generator=generator)]
    given.append(torch.randn(3, 10, 10, labels, generator=generator))
    found = []
    for precision in (torch.float32, torch.float64):
        *rules, uses, spans = tensors = [table.to(precision, copy=True) for table in given]
        wanted = [table.requires_grad_() for table in (tensors if labels else rules)]
        scores = RuleScores(*rules, uses if labels else None)
        total = log_likelihood(scores, torch.tensor(lengths), span_scores=spans if labels else None)
        found.append([total, *torch.autograd.grad((total * torch.arange(1, 4)).sum(), wanted)])
    torch.testing.assert_close(*found, check_dtype=False, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("precision", [torch.float32, torch.float64])
def test_weights_on_pairs_of_children_equal_a_table_for_each_sentence(precision):
    lengths, shapes = torch.tensor([7, 2, 5]), [all_shapes(0, size)[-size] for size in (7, 5)]
    shared = random_scores(lengths.tolist(), 3, 4).mapped(lambda table: table.to(precision))
    pairs = torch.randn(3, 7, 7, generator=torch.Generator().manual_seed(0)).to(precision)
    wanted = [table.requires_grad_() for table in (*tables(shared), pairs)]
    spelt_out = RuleScores(shared.root, shared.binary + pairs[:, None], shared.emissions)
    found, best = [], []
    for scores in (RuleScores(*tables(shared), pairs=pairs), spelt_out):
        total = log_likelihood(scores, lengths)
        slopes = torch.autograd.grad((total * torch.arange(1, 4)).sum(), wanted, retain_graph=True)
        shaped = shape_log_likelihood(scores, [shapes[0], [(0, 1, 2)], shapes[1]])
        found.append([total, shaped, *slopes])
        best.append(viterbi_trees(scores, lengths))
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    assert best[0] == best[1]
