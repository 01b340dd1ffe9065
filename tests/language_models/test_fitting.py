import re

import pytest
import torch

from projects.reports.language_models.bigram import Bigrams
from spacy_headsup.errors import ConfigError, InputError, TooLittleTextError
from spacy_headsup.language_models import (
    LanguageModel,
    LanguageModelError,
    Sampling,
    fit,
    model,
    preset,
)
from spacy_headsup.training import loop as training
from spacy_headsup.trees import Tree
from tests.grammar_support import sentence, sentences_of
from tests.language_models.support import VOCABULARY, tiny_recipe, toy_trees, untrained

KINDS = ["lstm", "rnng", "urnng"]


@pytest.fixture(scope="module")
def trees():
    return toy_trees(500)


@pytest.fixture(scope="module")
def trained(trees):
    models = {kind: fit(trees, tiny_recipe(kind, epochs=6, dropout=0.0)).model for kind in KINDS}
    recipe = tiny_recipe("urnng", learning_rate=0.003)
    return models | {"fine-tuned": fit(trees, recipe, init=models["rnng"]).model}


def test_every_model_beats_the_bigrams_over_the_same_tokens(trees, trained):
    held_out = sentences_of(toy_trees(200, seed=1))
    bigrams = Bigrams(sentences_of(trees), trained["lstm"].vocabulary)
    floors = [
        bigrams.perplexity(p, held_out) for p in (bigrams.linear(held_out), bigrams.kneser_ney())
    ]
    found = [fitted.perplexity(held_out, Sampling(10, 1.0)) for fitted in trained.values()]
    assert max(perplexity.value for perplexity in found) < min(floor.value for floor in floors)
    assert {perplexity.tokens for perplexity in found + floors} == {
        sum(len(s) + 1 for s in held_out)
    }


def test_bigram_probabilities_sum_to_one_after_seen_and_unseen_words():
    texts = [sentence("the dog barks"), sentence("the dogs"), sentence("dog")]
    bigrams = Bigrams(texts, VOCABULARY)
    for conditional in (bigrams.linear(texts[:1]), bigrams.kneser_ney()):
        for first in range(bigrams.outcomes):
            following = [conditional(first, second) for second in range(bigrams.outcomes)]
            assert min(following) > 0 and sum(following) == pytest.approx(1)


def test_the_inference_network_learns_the_trees(trained):
    rnng, spans = trained["rnng"], [(0, 5), (0, 2), (2, 5), (3, 5)]
    words = rnng.vocabulary.encode(["the", "dog", "saw", "a", "cat"])
    assert rnng.network.inference([words]).log_probs(torch.tensor([[spans]]).numpy()).exp() > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_killed_training_resumes_to_the_same_weights(kind, trees, tmp_path, monkeypatch):
    recipe, corpus, steps = tiny_recipe(kind, epochs=2), trees[:70], []
    whole = fit(corpus, recipe).model
    descend = training._descend

    def dying(*arguments):
        steps.append(None)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return descend(*arguments)

    monkeypatch.setattr(training, "_descend", dying)
    with pytest.raises(KeyboardInterrupt):
        fit(corpus, recipe, checkpoint_dir=tmp_path, checkpoint_seconds=0)
    resumed = fit(corpus, recipe, checkpoint_dir=tmp_path).model
    assert len(steps) == 2 * 3 + 1
    assert resumed.to_bytes() == whole.to_bytes()
    with pytest.raises(training.TrainingError, match="other data or settings"):
        fit(corpus, recipe, init=whole, checkpoint_dir=tmp_path)


def test_fine_tuning_starts_from_the_model_and_leaves_it_alone(trees, trained):
    start = trained["rnng"]
    before = start.to_bytes()
    tuned = fit(trees[:40], tiny_recipe("urnng", size=4, learning_rate=1e-5), init=start).model
    assert start.to_bytes() == before != tuned.to_bytes()
    text = [sentence("the dog saw a cat")]
    assert tuned.log_probs(text) == pytest.approx(start.log_probs(text), abs=0.05)
    with pytest.raises(LanguageModelError, match="cannot be fine-tuned"):
        fit(trees, tiny_recipe("lstm"), init=start)


@pytest.mark.parametrize("kind", KINDS)
def test_one_word_sentences_train_and_empty_ones_are_skipped(kind):
    corpus = [Tree.from_spans(tokens, []) for tokens in [["yes", "."], ["no"], ["..."]] * 3]
    record = fit(corpus, tiny_recipe(kind, epochs=30, dropout=0.0)).record
    # A fair choice of two words and a sure end give √2, and an even guess gives 4.
    assert record["skipped"] == 3 and record["dev_perplexity"] < 1.8
    with pytest.raises(TooLittleTextError):
        fit(corpus[:1], tiny_recipe(kind))


@pytest.mark.parametrize("kind", ["lstm", "rnng"])
def test_odd_sentences_get_a_finite_score_or_a_clear_error(kind):
    lm = untrained(kind)
    for text in map(sentence, ["dog", "zzz qqq 17"]):
        assert lm.log_probs([text])[0] == pytest.approx(-sum(lm.surprisals(text)), abs=0.5)
    for text in map(sentence, ["", "? !"]):
        for score in (lm.log_probs, lm.perplexity, lambda texts: lm.surprisals(texts[0])):
            with pytest.raises(LanguageModelError, match="word"):
                score([text])
    found = lm.perplexity([sentence("The dog ."), sentence(""), sentence("dog " * 201)])
    assert (found.tokens, found.skipped) == (3, 2)


def test_a_runaway_sentence_gets_its_surprisals_in_pieces(monkeypatch):
    lm = untrained()
    first, rest = lm.surprisals(sentence("the dog barks")), lm.surprisals(sentence("the dogs"))
    monkeypatch.setattr(model, "MAX_WORDS", 3)
    assert lm.surprisals(sentence("the dog barks the dogs")) == first[:-1] + rest


def test_an_rnng_refuses_sentences_without_trees(trees):
    with pytest.raises(LanguageModelError, match="trains on trees"):
        fit(sentences_of(trees), tiny_recipe("rnng"))


def test_a_saved_model_scores_the_same_and_a_damaged_or_later_one_is_refused(trained, tmp_path):
    text = [sentence("ada saw the hill")]
    for lm in trained.values():
        lm.save(tmp_path)
        assert LanguageModel.load(tmp_path).log_probs(text) == lm.log_probs(text)
    data = lm.to_bytes()
    with pytest.raises(InputError, match="not a headsup-lm file"):
        LanguageModel.from_bytes(data[:-9])
    with pytest.raises(InputError, match="Upgrade"):
        LanguageModel.from_bytes(data.replace(rb"version\": 4", rb"version\": 5"))


def test_the_paper_preset_has_the_papers_sizes():
    recipe = preset("paper", "urnng")
    sizes = recipe.architecture
    assert (sizes.size, sizes.layers, sizes.inference_size, sizes.dropout) == (650, 2, 256, 0.5)
    assert (recipe.samples, recipe.training.batch_size) == (8, 16)


@pytest.mark.parametrize(
    "change",
    [{"size": 0}, {"dropout": 1.0}, {"samples": 1}, {"max_words": 999}, {"kind": "x"}, {"sise": 3}],
    ids=str,
)
def test_a_setting_that_cannot_work_is_named(change):
    with pytest.raises(ConfigError, match=re.escape(*change)):
        preset().changed(**change)
