"""What the recipe takes from Kim et al. 2019, and what lets it train on millions of words."""

import pytest
import torch

from spacy_headsup.language_models import fit
from spacy_headsup.language_models.objectives import variational_bound
from spacy_headsup.language_models.words import WordLayer
from spacy_headsup.training.generative.examples import Example, PackedExamples
from tests.grammar_support import sentences_of
from tests.language_models.support import tiny_recipe, toy_trees, untrained


def weights(network):
    return torch.nn.utils.parameters_to_vector(network.parameters())


def test_the_inference_network_reads_the_generators_embeddings_and_leaves_have_no_cell():
    rnng = untrained().network
    rnng.inference([[1, 2, 3]]).entropy().sum().backward()
    assert rnng.words.embeddings.grad[1:4].any(1).all()
    assert not rnng.leaves(torch.tensor([1]))[:, rnng.size :].any()


def test_the_inference_network_has_its_own_rate():
    start, recipe = untrained(), tiny_recipe("urnng", batch_size=99)
    tuned = fit(toy_trees(20), recipe, init=start).model.network
    # Adam's first step moves a weight by the rate.
    moved = (weights(tuned.inference) - weights(start.network.inference)).abs().max()
    assert moved.item() == pytest.approx(1e-4, rel=0.01)
    assert (weights(tuned) - weights(start.network)).abs().max().item() == pytest.approx(
        0.03, rel=0.01
    )


def test_a_new_urnng_freezes_its_inference_network_after_the_warm_up():
    text = sentences_of(toy_trees(20))
    results = [
        fit(text, tiny_recipe("urnng", epochs=epochs, schedule="constant"), dev=text)
        for epochs in (1, 2, 3)
    ]
    assert results[2].record["best_epoch"] == 3
    one, two, three = (weights(result.model.network.inference) for result in results)
    assert torch.equal(two, three) and not torch.equal(one, two)


def test_before_the_warm_up_the_actions_do_not_count():
    rnng = untrained().network
    for kl_weight in (0.0, 0.5):
        bound = variational_bound(rnng, [[1, 2, 3]], 3, kl_weight).sum()
        assert bool(torch.autograd.grad(bound, rnng.actions.weight)[0].any()) == (kl_weight > 0)


@torch.no_grad()
def test_the_sampled_normaliser_is_right_on_average_and_only_trains():
    torch.manual_seed(0)
    layer, states, words = WordLayer(200, 4), 5 * torch.randn(3, 4), torch.tensor([7, 7, 150])
    exact = layer.log_probs(states, words)
    layer.sampled_share = 0.2
    ratios = torch.stack([(exact - layer.log_probs(states, words)).exp() for _ in range(300)])
    assert ratios.std() > 0.05 and ratios.mean(0).tolist() == pytest.approx([1] * 3, abs=0.04)
    assert torch.equal(layer.eval().log_probs(states, words), exact)


def test_packed_examples_come_back_whole():
    examples = [*map(Example.of, toy_trees(9)), Example(("a",), []), Example(("b", "ü"))]
    packed = PackedExamples(iter(examples))
    assert [packed[number] for number in range(len(packed))] == examples


def test_a_stream_trains_as_a_list_does():
    trees = toy_trees(20)
    first, second = (fit(corpus, tiny_recipe("rnng")).model for corpus in (trees, iter(trees)))
    assert first.to_bytes() == second.to_bytes()
