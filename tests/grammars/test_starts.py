from unittest import mock

import pytest
import torch

from spacy_headsup.errors import ConfigError, TrainingError
from spacy_headsup.grammars import GrammarError, induce, preset, sample, starts
from spacy_headsup.grammars.material import Material
from spacy_headsup.io.outputs import forcing
from spacy_headsup.training import loop
from tests.grammar_support import known_grammar, sentences_of, small_recipe

RECIPE = small_recipe(start="random", batch_size=2, restarts=3, seed=7)


@pytest.fixture(scope="module")
def drawn():
    return sample(known_grammar(), 60, max_words=9)


@pytest.fixture(scope="module")
def text(drawn):
    return sentences_of(drawn)


def second_wins():
    return mock.patch.object(starts, "promise", side_effect=[40.0, 50.0, 45.0])


def test_the_grammar_is_that_of_the_seed_that_agrees_most_with_the_cues(text):
    material = Material.of(text, RECIPE, dev=text[:20])
    found = {
        seed: starts.promise(starts.after_trial(material, seed), material)
        for seed in (7, 1007, 2007)
    }
    assert found[7] < max(found.values())  # Else a run with no trials would pass.
    result, best = induce(text, RECIPE, dev=text[:20]), max(found, key=found.get)
    alone = induce(text, RECIPE.changed(restarts=1, seed=best), dev=text[:20])
    assert result.grammar.to_bytes() == alone.grammar.to_bytes()
    assert result.record["seeds_tried"] == list(found)
    assert result.record["recipe"]["training"]["seed"] == best


def test_a_trial_is_the_beginning_of_its_seeds_run(text):
    weights, descend = [], loop._descend

    def noting(loss, optimizer, settings):
        weights.append(optimizer.param_groups[0]["params"][0].detach().clone())
        return descend(loss, optimizer, settings)

    with mock.patch.object(loop, "_descend", noting):
        induce(text, RECIPE.changed(restarts=1))
    tried = starts.after_trial(Material.of(text, RECIPE), 7).network
    assert torch.equal(next(tried.parameters()), weights[round(0.4 * len(weights))])
    assert not tried.training


def test_a_run_goes_on_with_its_winner_and_has_no_more_trials(text, tmp_path):
    with second_wins():
        first = induce(text, RECIPE, checkpoint_dir=tmp_path)
    with mock.patch.object(starts, "after_trial", side_effect=AssertionError):
        again = induce(text, RECIPE, checkpoint_dir=tmp_path)
        with pytest.raises(TrainingError, match="other data or settings"):
            induce(text, RECIPE.changed(restarts=2), checkpoint_dir=tmp_path)
    assert again.record == first.record and again.record["recipe"]["training"]["seed"] == 1007
    assert again.grammar.to_bytes() == first.grammar.to_bytes()
    with forcing(), second_wins():
        forced = induce(text[1:], RECIPE, checkpoint_dir=tmp_path)
    assert forced.record["recipe"]["training"]["seed"] == 1007


@pytest.mark.parametrize(
    ("name", "start", "count"), [("cpu", "random", 4), ("cpu", "cues", 1), ("paper", "random", 1)]
)
def test_only_the_cpu_presets_random_start_has_restarts_by_default(text, name, start, count):
    material = Material.of(text, preset(name).changed(start=start))
    assert len(starts.seeds_to_try(material)) == count


def test_given_trees_have_one_start(drawn):
    assert starts.seeds_to_try(Material.of(drawn, preset(from_trees=True))) == [0]
    with pytest.raises(GrammarError, match="Leave restarts out"):
        induce(drawn, RECIPE)
    with pytest.raises(ConfigError, match="restarts must be"):
        RECIPE.changed(restarts=0)
