"""The lexicalised chart against enumeration of all trees, heads and symbols."""

from collections import Counter

import numpy as np
import pytest
import torch

from spacy_headsup.charts.lexicalised import HeadedScores, Trees, best_heads, inside_outside
from spacy_headsup.charts.lexicalised_viterbi import best_derivation

NONTERMINALS, SYMBOLS, KINDS = 2, 4, 3


def random_scores(batch, words, seed=0):
    generator = torch.Generator().manual_seed(seed)
    shapes = (
        (NONTERMINALS,),
        (batch, words, SYMBOLS),
        (batch, words, NONTERMINALS, KINDS),
        (SYMBOLS, KINDS),
        (2, SYMBOLS, KINDS),
    )
    return HeadedScores(*(torch.randn(*shape, generator=generator) - 1 for shape in shapes))


def derivations(rules, start, end):
    """Yield a probability, and the nodes from the top as (start, end, head word, symbol)."""
    _, emissions, kinds, heads, dependents = rules
    if end - start == 1:
        yield from ((1.0, [(start, end, start, tag)]) for tag in range(NONTERMINALS, SYMBOLS))
    for split in range(start + 1, end):
        rights = list(derivations(rules, split, end))
        for first, left in derivations(rules, start, split):
            for second, right in rights:
                for side, (kept, other) in enumerate([(right[0], left[0]), (left[0], right[0])]):
                    children = heads[kept[3]] * dependents[side, other[3]]
                    drawn = first * second * emissions[other[2], other[3]]
                    for symbol in range(NONTERMINALS):
                        weight = drawn * (kinds[kept[2], symbol] @ children)
                        yield weight, [(start, end, kept[2], symbol), *left, *right]


def enumerated(scores, row, trees):
    root, emissions, kinds, heads, dependents = (table.double().exp().numpy() for table in scores)
    rules = root, emissions[row], kinds[row], heads, dependents
    for weight, nodes in derivations(rules, 0, trees.length):
        phrases = [node for node in nodes if node[1] - node[0] > 1]
        if trees.shape and {node[:2] for node in phrases} != {(a, b) for a, _, b in trees.shape}:
            continue
        for start, end, head, _ in phrases if trees.head_bonus else ():
            is_preferred = trees.preferred_heads[start, end] == head
            weight *= np.exp(trees.span_bonus[start, end] + trees.head_bonus * is_preferred)
            weight *= np.exp(trees.word_bonus[head])
        yield weight * root[nodes[0][3]] * emissions[row][nodes[0][2:]], nodes


def batch_of_three():
    noise = np.random.default_rng(0)
    guide = noise.normal(size=(5, 5)), noise.integers(0, 4, (5, 5)), 1.5, noise.normal(size=4)
    return [Trees(4, None, *guide), Trees(2), Trees(4, [(1, 2, 3), (0, 1, 3), (0, 3, 4)])]


@pytest.mark.parametrize("seed", range(2))
def test_the_likelihood_and_the_marginals_equal_enumeration(seed):
    scores, batch = random_scores(3, 4, seed), batch_of_three()
    totals, posteriors = inside_outside(scores, batch)
    for row, (trees, posterior) in enumerate(zip(batch, posteriors, strict=True)):
        weighted = list(enumerated(scores, row, trees))
        total, counts = sum(weight for weight, _ in weighted), Counter()
        for weight, nodes in weighted:
            counts.update(dict.fromkeys(nodes, weight / total))
        assert totals[row].item() == pytest.approx(np.log(total), abs=1e-4)
        spans = np.zeros((trees.length + 1,) * 2)
        for (start, end, head, symbol), share in counts.items():
            if end - start == 1:
                found = posterior.tags[head, symbol - NONTERMINALS]
            else:
                found = posterior.of(start, end)[head - start, symbol]
                spans[start, end] += share
            assert found == pytest.approx(share, abs=1e-5)
        assert posterior.spans() == pytest.approx(spans, abs=1e-5)


def test_the_gradient_is_the_slope_of_the_enumerated_likelihood():
    scores, batch, step = random_scores(3, 4), batch_of_three()[1:], 1e-2
    scores = scores._replace(emissions=scores.emissions[:2], kinds=scores.kinds[:2])
    watched = HeadedScores(*(table.clone().requires_grad_() for table in scores))
    slopes = torch.autograd.grad(
        inside_outside(watched, batch)[0] @ torch.tensor([1.0, 2]), watched
    )
    for (name, table), slope in zip(scores._asdict().items(), slopes, strict=True):
        way, ends = torch.randn(table.shape, generator=torch.Generator().manual_seed(1)), []
        for sign in (1, -1):
            moved = scores._replace(**{name: table + sign * step * way})
            sums = [sum(w for w, _ in enumerated(moved, *pair)) for pair in enumerate(batch)]
            ends.append(np.log(sums) @ [1, 2])
        assert (slope * way).sum().item() == pytest.approx((ends[0] - ends[1]) / 2 / step, abs=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_best_heads_have_the_most_right_nodes_in_expectation(seed):
    scores, trees = random_scores(1, 4, seed), batch_of_three()[2]
    [posterior] = inside_outside(scores, [trees])[1]
    headings = {
        frozenset(node[:3] for node in nodes if node[1] - node[0] > 1)
        for _, nodes in enumerated(scores, 0, trees)
    }
    best = max(
        headings, key=lambda nodes: sum(posterior.of(a, b)[h - a].sum() for a, b, h in nodes)
    )
    heads = best_heads(posterior, trees.shape)
    assert heads.count(None) == 1
    for start, end, head in best:
        assert [at for at in range(start, end) if heads[at] not in range(start, end)] == [head]


def test_a_long_improbable_sentence_does_not_underflow():
    scores = random_scores(1, 60)
    total, [posterior] = inside_outside(scores._replace(kinds=scores.kinds - 12), [Trees(60)])
    assert total.item() == pytest.approx(inside_outside(scores, [Trees(60)])[0] - 12 * 59, abs=0.01)
    assert posterior.phrases.sum() == pytest.approx(59, abs=0.01)


@pytest.mark.parametrize(("words", "seed"), [(2, 0), (3, 1), (4, 2), (4, 3), (4, 4)])
def test_viterbi_finds_the_likeliest_of_all_derivations(words, seed):
    scores = random_scores(1, words, seed)
    _, nodes = max(enumerated(scores, 0, Trees(words)))
    found, heads = best_derivation(scores)
    labels = {(start, end): symbol for start, end, _, symbol in nodes}
    assert [labels[start, end] for start, _, end in found.shape] == found.nonterminals
    assert [labels[at, at + 1] - NONTERMINALS for at in range(words)] == found.preterminals
    # A word's head is that of the smallest phrase which holds it and has another head.
    above = [[h for a, b, h, _ in nodes if a <= at < b and h != at] for at in range(words)]
    assert heads == [larger[-1] if larger else None for larger in above]
