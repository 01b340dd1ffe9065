import itertools
import random

import numpy as np
import pytest
import torch

from spacy_headsup.language_models import Sampling
from spacy_headsup.language_models.beam import beam_log_probs
from spacy_headsup.language_models.derivations import GENERATE, REDUCE, STOP, closings_of
from spacy_headsup.language_models.objectives import variational_bound
from spacy_headsup.language_models.plain import plain_log_prob
from tests.grammar_support import sentence
from tests.language_models.support import VOCABULARY, every_joint, every_tree, untrained

WORDS = ["the", "dogs", "bark", "the", "unheard", "dog"]
SHORT = [WORDS[:length] for length in range(1, 7)]


@pytest.fixture(scope="module", params=[1, 2], ids=["one layer", "two layers"])
def model(request):
    return untrained(layers=request.param)


def gradient(objective, network):
    found = torch.autograd.grad(objective, list(network.parameters()), materialize_grads=True)
    return torch.cat([slopes.flatten() for slopes in found])


def exact_bound(rnng, words):
    posterior = rnng.inference([words])
    q = posterior.log_probs(every_tree(len(words))[None])[0].exp()
    return (q * every_joint(rnng, words)).sum() + posterior.entropy()[0]


def test_a_batch_equals_the_one_sentence_oracle_in_value_and_gradient(model):
    rnng, chooser, pairs = model.network, random.Random(0), []
    for length in [1, 1, *(chooser.randint(2, 8) for _ in range(30))]:
        words = [chooser.randrange(3) for _ in range(length)]  # Few words, so stacks are shared.
        pairs.append((words, chooser.choice(closings_of(every_tree(length)).tolist())))
    batched, plain = rnng(pairs), torch.stack([plain_log_prob(rnng, *pair) for pair in pairs])
    torch.testing.assert_close(batched, plain)
    ours, theirs = gradient(batched.mean(), rnng), gradient(plain.mean(), rnng)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("words", SHORT, ids=len)
@torch.no_grad()
def test_enumeration_agrees_with_sampling_and_a_wide_beam_and_lies_above_the_bound(model, words):
    numbers, text = VOCABULARY.encode(words), sentence(" ".join(words))
    exact = every_joint(model.network, numbers).logsumexp(0).item()
    for temperature in (1.0, 2.0):
        (estimate,) = model.log_probs([text], Sampling(5000, temperature))
        assert estimate == pytest.approx(exact, abs=0.1)
    assert -sum(model.surprisals(text, beam=100)) == pytest.approx(exact, abs=1e-4)
    assert -sum(model.surprisals(text, beam=2)) <= exact + 1e-4
    assert exact_bound(model.network, numbers) <= exact + 1e-4


@torch.no_grad()
def test_action_probabilities_sum_to_one_at_every_depth_and_forced_ones_are_certain(model):
    depths = torch.arange(6).repeat(20)
    summaries = 5 * torch.randn(len(depths), 16, generator=torch.Generator().manual_seed(0))
    found = model.network.action_log_probs(summaries, depths).exp()
    torch.testing.assert_close(found.sum(1), torch.ones(len(depths)))
    assert (found[depths == 0, GENERATE] == 1).all()
    assert not found[depths < 2, REDUCE].any() and not found[depths != 1, STOP].any()


@torch.no_grad()
def test_no_mass_is_lost_between_the_short_sentences_and_the_prefixes_of_longer_ones(model):
    rnng, known = model.network, range(len(VOCABULARY))
    ended = [w for length in (1, 2) for w in itertools.product(known, repeat=length)]
    total = sum(every_joint(rnng, words).exp().sum() for words in ended)
    for words in itertools.product(known, repeat=3):
        total += beam_log_probs(rnng, words, 10)[:-1].sum().exp()
    assert total.item() == pytest.approx(1, abs=1e-4)


def test_surprisal_does_not_look_ahead(model):
    first, second = (model.surprisals(sentence(f"the dog barks {w}"), beam=2) for w in WORDS[:2])
    assert first[:3] == second[:3] and first[3] != second[3]


def test_the_sampled_bound_and_its_gradient_are_unbiased():
    rnng, words = untrained().network, VOCABULARY.encode(WORDS[:5])
    torch.manual_seed(0)
    sampled, exact = variational_bound(rnng, [words] * 2000, 3).mean(), exact_bound(rnng, words)
    assert sampled.item() == pytest.approx(exact.item(), abs=0.05)
    ours, wanted = gradient(sampled, rnng), gradient(exact, rnng)
    of_inference = sum(weights.numel() for weights in rnng.inference.parameters())
    for part in (slice(-of_inference), slice(-of_inference, None)):
        assert (ours[part] - wanted[part]).norm() < 0.1 * wanted[part].norm()


@torch.no_grad()
def test_the_inference_network_ignores_padding(model):
    short, long = VOCABULARY.encode(WORDS[:3]), VOCABULARY.encode(WORDS)
    alone, together = (model.network.inference(s).scores for s in ([short], [short, long]))
    torch.testing.assert_close(together[0, :4, :4], alone[0])


@pytest.mark.parametrize("kind", ["lstm", "rnng"])
def test_a_sentence_scores_the_same_alone_and_among_others(kind):
    model, texts = untrained(kind), [sentence(" ".join(words)) for words in SHORT]
    alone = [model.log_probs([text])[0] for text in texts]
    np.testing.assert_allclose(model.log_probs(texts), alone, atol=1e-4)
    assert len(set(alone)) == len(texts) and np.exp(alone).sum() < 1
