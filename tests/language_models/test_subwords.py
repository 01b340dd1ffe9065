import json

import pytest
import torch

from spacy_headsup.errors import ConfigError
from spacy_headsup.language_models import LanguageModel, Sampling, choose_pairs, fit, score_pairs
from spacy_headsup.language_models.pairs import Pair
from spacy_headsup.language_models.subwords import StemLayer, StemVocabulary
from spacy_headsup.trees import Sentence, Tree
from tests.grammar_support import sentence
from tests.language_models.support import tiny_recipe, toy_trees
from tests.support import headsup

NOUNS, VERBS = ["dog", "cat", "bird", "frog"], ["bark", "sing", "jump", "sleep"]
# "admire" is seen only after a plural, so "admires" is never seen.
TEXT = [
    *(f"the {noun} {verb}s" for noun in NOUNS for verb in VERBS),
    *(f"the {noun}s {verb}" for noun in NOUNS for verb in [*VERBS, "admire"]),
] * 6


def vocabulary(words, stems=9, suffixes=2):
    return StemVocabulary.of([words.split() * 4], stems=stems, suffixes=suffixes, min_count=2)


def test_any_stem_takes_any_suffix_and_other_words_are_unknown():
    known = vocabulary("walk walks walked talk talks talked look 12")
    words = ["walk", "Walks", "walked", "look", "looks", "looked", "3.5", "<unk>", "flies"]
    stems, suffixes = zip(*(divmod(number, 3) for number in known.encode(words)), strict=True)
    names = ["walk"] * 3 + ["look"] * 3 + ["<num>", "<unk>", "<unk>"]
    assert [known.terminals[stem] for stem in stems] == names
    assert [list(known.suffixes)[suffix] for suffix in suffixes] == ["", "s", "ed"] * 2 + [""] * 3
    assert list(map(known.knows, words)) == [True] * 7 + [False] * 2 and len(known) == 5 * 3


def test_a_word_with_forms_of_its_own_is_a_stem():
    known = vocabulary("hat hat hat hats hate hates plan plane plans box boxes fox foxes", 9, 3)
    assert set(known.suffixes) == {"", "s", "e", "es"}
    assert known.encode(["hates"])[0] // 4 == known.terminals.index("hate")


def test_a_word_is_never_taken_for_a_stored_suffix():
    known = vocabulary("walk walks <SUFFIX>s")
    assert max(known.encode(known.terminals)) < len(known) and list(known.suffixes) == ["", "s"]


@torch.no_grad()
def test_the_probabilities_of_all_words_sum_to_one():
    layer = StemLayer(5, 3, 4).eval()
    for state in 3 * torch.randn(2, 4):
        chances = layer.log_probs(state.expand(15, 4), torch.arange(15)).exp()
        assert chances.sum().item() == pytest.approx(1) and len(chances.unique()) == 15


def test_agreement_reaches_a_form_that_was_never_seen():
    recipe = tiny_recipe("lstm", suffixes=1, epochs=12, dropout=0.0, vocabulary_size=15)
    model = fit(map(sentence, TEXT), recipe).model
    texts = "the dog admires", "the dog admire"
    chosen = choose_pairs([Pair("", *(tuple(text.split()) for text in texts))], model.vocabulary)
    figures = score_pairs(model, chosen, Sampling())
    assert (figures["accuracy"], figures["unknown"]) == (100, 0)


@pytest.mark.parametrize("kind", ["lstm", "rnng"])
def test_a_model_of_stems_is_saved_whole_and_can_be_trained_further(kind, tmp_path):
    plain = toy_trees(20)
    trees = plain + [
        Tree(tuple(f"{word}s" for word in tree.tokens), tree.nodes, tree.tags) for tree in plain
    ]
    model = fit(trees, tiny_recipe(kind, suffixes=2)).model
    model.save(tmp_path)
    loaded, text = LanguageModel.load(tmp_path), Sentence.from_tokens(["the", "dogs", "unseen"])
    assert "s" in loaded.vocabulary.suffixes and loaded.surprisals(text) == model.surprisals(text)
    tuned = fit(trees, tiny_recipe(kind.replace("rnng", "urnng")), init=loaded).model
    assert tuned.vocabulary.encode(text.words) == model.vocabulary.encode(text.words)


def test_the_command_takes_suffixes(tmp_path):
    (text := tmp_path / "text.txt").write_text("".join(f"{line.capitalize()}.\n" for line in TEXT))
    options = "--kind", "lstm", "--size", "8", "--epochs", "1", "--lang", "en", "--json"
    made = headsup("lm", "train", text, "--output", tmp_path / "lm", "--suffixes", "3", *options)
    assert json.loads(made.out)["recipe"]["architecture"]["suffixes"] == 3
    assert LanguageModel.load(tmp_path / "lm").vocabulary.knows("admires")
    with pytest.raises(ConfigError, match="suffixes must be from 0 to 500"):
        tiny_recipe("lstm", suffixes=-1)
