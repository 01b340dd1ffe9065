import math
from itertools import product

import pytest
import safetensors.torch
import torch

from spacy_headsup.charts.inside import log_likelihood
from spacy_headsup.charts.inside_decoding import span_marginals
from spacy_headsup.charts.inside_shapes import shape_log_likelihood
from spacy_headsup.errors import ConfigError, InputError
from spacy_headsup.grammars import Grammar, GrammarError, preset
from spacy_headsup.grammars.compound import kl_from_prior
from spacy_headsup.training.generative.examples import Example
from spacy_headsup.training.generative.rules import RuleScorer
from spacy_headsup.training.generative.vocabulary import Vocabulary
from spacy_headsup.training.plan import Curriculum
from tests.grammar_support import known_grammar, sentence, small_recipe, untrained

VARIANTS = [
    {"kind": "scalar"},
    {"kind": "neural"},
    {"kind": "neural", "quick_start": False},
    {"kind": "compound", "z_rules": "words"},
    {"kind": "compound", "z_rules": "symbols"},
    {"kind": "compound", "z_rules": "all"},
    {"kind": "lexicalised"},
    {"kind": "lexicalised", "z_rules": "none"},
]
EXAMPLES = [Example(("ada", "saw", "the", "zebra", "on", "bo")), Example(("bo", "saw", "ada"))]


def with_strong_z(z_rules, **changes):
    grammar = untrained("compound", z_rules=z_rules, **changes)
    for name, parameter in grammar.network.named_parameters():
        if name.startswith(("word_vectors", "symbol_vectors", "encoder.output")):
            torch.nn.init.normal_(parameter, std=0.3)
    return grammar


def test_vocabulary_folds_case_and_numbers_and_drops_rare_words():
    text = [["The", "the", "3.5", "1,000", "IL2", "IL2", "rare", "<unk>", "<unk>"]]
    vocabulary = Vocabulary.count(text, size=10, min_count=2)
    assert vocabulary.terminals == ("<unk>", "the", "<num>", "il2")
    assert vocabulary.encode(["THE", "-7", "rare"]) == [1, 2, 0]
    assert len(Vocabulary.count(text, size=1)) == 2


def test_digits_inside_words_fold_and_rare_words_keep_their_ending():
    text = [["IL2", "il13", "p53", "p21", "walked", "talked", "runs"]]
    vocabulary = Vocabulary.count(text, size=9, min_count=2, folds_digits=True, endings=9)
    assert vocabulary.terminals == ("<unk>", "il<num>", "p<num>", "<unk>ed")
    assert vocabulary.encode(["IL7", "jumped", "runs"]) == [1, 3, 0]
    assert vocabulary.percent_unknown([["IL7", "jumped", "runs", "p1"]]) == 50
    # A vocabulary that was stored before digits folded reads its words as it did.
    assert Vocabulary(["il2", "<num>"]).encode(["IL2", "IL7", "7"]) == [1, 0, 2]


def test_rare_words_without_a_common_ending_keep_their_last_letter_or_its_script():
    text = [["学校的", "政治的", "ロンドン", "バレエ", "戦時", "占領", "x"]]
    vocabulary = Vocabulary.count(text, size=9, min_count=2, endings=9, letters=9)
    assert vocabulary.terminals == ("<unk>", "<unk>...的", "<unk>KATAKANA", "<unk>CJK")
    assert vocabulary.encode(["一時的", "オランダ", "舞台", "y"]) == [1, 2, 3, 0]
    # In a stored vocabulary, this class is for a word of one letter.
    assert Vocabulary(["<unk>x"]).encode(["x", "box"]) == [1, 0]


def test_by_default_z_reaches_the_root_the_rules_and_each_preterminals_words():
    tables = untrained("compound").network.tables_given(torch.randn(2, 4))
    root, binary, emissions = (table[0] - table[1] for table in vars(tables).values())
    assert root.std() > 0.01 and binary.std() > 0.01
    assert (emissions[0] - emissions[1]).std() > 0.01  # It is not one shift for all of them.
    with pytest.raises(ConfigError, match="needs a z"):
        small_recipe("compound", z_rules="none")


@torch.no_grad()
def test_the_sampled_softmax_has_the_full_ones_normaliser_on_average():
    torch.manual_seed(0)
    scorer = RuleScorer(small_recipe().architecture, 0, 1000)
    inputs, words = torch.randn(1, 2, 32), torch.tensor([[3, 900]])
    exact = scorer(inputs).log_softmax(-1)[0][:, words[0]].T
    scorer.sampled_share = 0.1
    torch.testing.assert_close(scorer.eval().of_words(inputs, words)[0], exact)
    drawn = torch.cat([scorer.train().of_words(inputs, words) for _ in range(200)])
    assert drawn.std(0).min() > 0.01
    torch.testing.assert_close(-(-drawn).exp().mean(0).log(), exact, atol=0.03, rtol=0)


@pytest.mark.parametrize("variant", VARIANTS)
def test_rules_are_distributions_and_every_weight_gets_a_gradient(variant):
    grammar = untrained(**variant)
    for table in vars(grammar.network.tables()).values():
        totals = table.flatten(min(2, table.dim() - 1)).exp().sum(-1)
        torch.testing.assert_close(totals, torch.ones_like(totals))
    # A layer that starts at zero passes no gradient back until it has taken a step.
    optimizer = torch.optim.SGD(grammar.network.parameters(), lr=0.01, maximize=True)
    for _ in range(2):
        optimizer.zero_grad()
        grammar.log_probability(EXAMPLES).sum().backward()
        optimizer.step()
    slopes = {name: weights.grad for name, weights in grammar.network.named_parameters()}
    assert all(slope.isfinite().all() for slope in slopes.values())
    assert [name for name, slope in slopes.items() if not slope.any()] == []


def test_perplexity_by_hand_counts_one_more_token_and_no_punctuation():
    probability = 0.3 * 0.5 * 0.3 * 0.5 * 0.5
    result = known_grammar().perplexity([sentence("Ada , saw Bo ."), sentence("Ada !")])
    assert result.value == pytest.approx(probability ** (-1 / 4), rel=1e-5)
    assert (result.tokens, result.skipped) == (4, 1)
    with pytest.raises(GrammarError, match="2 to 200 words"):
        known_grammar().perplexity([sentence("Ada")])


def test_the_lexical_compounds_shortcut_equals_its_full_tables():
    grammar, z = with_strong_z("words"), torch.randn(2, 4)
    words, _ = grammar.encode(EXAMPLES)
    torch.testing.assert_close(
        grammar.network.scores_given(z, words).emissions,
        grammar.network.tables_given(z).for_sentences(words).emissions,
    )


@pytest.mark.parametrize("z_rules", ["symbols", "all"])
def test_z_changes_the_rules_and_the_shortcut_equals_the_full_tables(z_rules):
    torch.manual_seed(0)
    grammar, z, shapes = (
        with_strong_z(z_rules, nonterminals=3, preterminals=3),
        torch.randn(2, 4),
        [[(0, 1, 2), (0, 2, 3)]] * 2,
    )
    words, lengths = grammar.encode(EXAMPLES)
    tables = grammar.network.tables_given(z)
    assert (tables.binary[0] - tables.binary[1]).abs().mean() > 0.1
    both = grammar.network.scores_given(z, words), tables.for_sentences(words)
    torch.testing.assert_close(*(log_likelihood(scores, lengths) for scores in both))
    torch.testing.assert_close(*(shape_log_likelihood(scores, shapes) for scores in both))
    torch.testing.assert_close(*(span_marginals(scores, lengths).nonterminals for scores in both))


@pytest.mark.parametrize("z_rules", ["words", "all"])
def test_padding_does_not_reach_the_posterior(z_rules):
    grammar = with_strong_z(z_rules)
    together = grammar.network.posterior(*grammar.encode(EXAMPLES))
    alone = grammar.network.posterior(*grammar.encode(EXAMPLES[1:]))
    torch.testing.assert_close([part[1:] for part in together], list(alone))


@pytest.mark.parametrize("z_rules", ["words", "symbols", "all"])
@torch.no_grad()
def test_the_bound_is_the_integral_over_z_less_a_divergence(z_rules):
    grammar, grid = with_strong_z(z_rules, z_size=1), torch.linspace(-6, 6, 241).unsqueeze(1)
    words, lengths = grammar.encode(EXAMPLES[:1] * len(grid))
    given_z = log_likelihood(grammar.network.scores_given(grid, words), lengths)
    mean, log_variance = grammar.network.posterior(words[:1], lengths[:1])
    log_q = torch.distributions.Normal(mean, (log_variance / 2).exp()).log_prob(grid)[:, 0]
    log_prior = torch.distributions.Normal(0, 1).log_prob(grid)[:, 0]
    divergence = (log_q.exp() * (log_q - log_prior)).sum() * 0.05
    exact_bound = (log_q.exp() * given_z).sum() * 0.05 - divergence

    assert kl_from_prior(mean, log_variance).item() == pytest.approx(divergence.item(), abs=1e-3)
    sampled = grammar.log_probability(EXAMPLES[:1] * 400)
    assert abs(sampled.mean() - exact_bound) < 4 * sampled.std() / 20 + 1e-3
    assert exact_bound < (given_z + log_prior).logsumexp(0) + math.log(0.05)


def test_the_probabilities_of_all_three_word_sentences_sum_to_that_of_their_length():
    grammar = known_grammar()
    everything = [Example(words) for words in product(grammar.vocabulary.terminals, repeat=3)]
    assert grammar.log_probability(everything).exp().sum().item() == pytest.approx(0.3 * 0.3)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_saved_grammar_is_the_same_grammar(variant, tmp_path):
    grammar, text = untrained(**variant), [sentence("ada saw the dog")]
    grammar.save(tmp_path)
    loaded = Grammar.load(tmp_path)
    assert loaded.architecture == grammar.architecture
    assert loaded.perplexity(text) == grammar.perplexity(text)


def test_missing_damaged_and_later_files_are_named(tmp_path):
    with pytest.raises(InputError, match="headsup grammar train"):
        Grammar.load(tmp_path)
    data = known_grammar().to_bytes()
    for content, message in [
        (data[:100], "not a headsup-grammar file"),
        (safetensors.torch.save({"other": torch.ones(1)}), "damaged"),
        (data.replace(rb"version\": 4", rb"version\": 9"), "Upgrade"),
        (data.replace(rb"version\": 4", rb"version\": 0"), "a whole number"),
        (data.replace(rb"nonterminals\": 4", rb"nonterminals\": 5"), "damaged"),
    ]:
        (tmp_path / Grammar.STORED.FILE).write_bytes(content)
        with pytest.raises(InputError, match=message):
            Grammar.load(tmp_path)


def test_the_paper_preset_has_the_papers_settings():
    recipe = preset("paper", "compound", from_trees=True)
    assert list(vars(recipe.architecture).values())[1:8] == [30, 60, 256, False, 64, 512, "all"]
    assert (recipe.training.epochs, recipe.training.batch_size) == (30, 4)
    assert recipe.training.curriculum == Curriculum(30, 5, 80)
    assert recipe.changed(max_words=20).training.curriculum == Curriculum(20, 5, 20)


@pytest.mark.parametrize(
    "change", [{"nonterminals": 0}, {"z_rules": "some"}, {"max_words": 999}, {"colour": 1}]
)
def test_bad_settings_are_named(change):
    with pytest.raises(ConfigError, match=next(iter(change))):
        preset().changed(**change)
