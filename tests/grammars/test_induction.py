import pytest
import torch

from spacy_headsup.errors import TooLittleTextError, TrainingError
from spacy_headsup.grammars import GrammarError, induce, parse, sample
from spacy_headsup.training.generative.examples import Example
from spacy_headsup.trees import Tree
from tests.grammar_support import known_grammar, sentence, sentences_of, small_recipe


@pytest.fixture(scope="module")
def drawn():
    return sample(known_grammar(), 1100, max_words=40)


@pytest.mark.parametrize("kind", ["scalar", "neural", "compound"])
def test_text_alone_comes_within_five_percent_of_the_known_perplexity(drawn, kind):
    text = sentences_of(drawn)
    # Spare symbols keep the search out of poor local optima.
    recipe = small_recipe(kind, nonterminals=16, preterminals=16, embedding_size=64, epochs=4)
    recipe = recipe.changed(max_words=40, learning_rate=0.3 if kind == "scalar" else 0.02)
    # The cues read punctuation, which this language lacks, so they neither guide nor choose.
    recipe = recipe.changed(start="random", restarts=1)
    learnt = induce(text[:800], recipe).grammar
    ratio = learnt.perplexity(text[800:]).value / known_grammar().perplexity(text[800:]).value
    print(f"{kind}: {ratio:.4f} times the known grammar's perplexity")
    assert 0.99 < ratio < 1.05


def test_given_shapes_are_learnt_and_their_labels_go_unread(drawn):
    unlabelled = [Tree.from_spans(tree.tokens, tree.inner_spans()) for tree in drawn]
    assert [Example.of(tree) for tree in unlabelled] == [Example.of(tree) for tree in drawn]
    result = induce(unlabelled[:600], small_recipe(learning_rate=0.01))
    test = [tree for tree in drawn[800:] if len(tree) <= 5]
    parsed = parse(result.grammar, sentences_of(test))
    assert result.record["from"] == "trees"
    assert [tree.inner_spans() for tree in parsed] == [tree.inner_spans() for tree in test]


def test_a_shape_is_over_words_and_binarised_to_the_right():
    tree = Tree.from_spans(["(", "a", "b", "c", ")", "d", "."], [(0, 5), (1, 4)])
    assert Example.of(tree) == Example(tuple("abcd"), [(1, 2, 3), (0, 1, 3), (0, 3, 4)])


def test_skips_are_counted_and_five_percent_is_held_out():
    corpus = [sentence("ada saw bo")] * 40 + [sentence("ada ."), sentence("!"), sentence("a " * 9)]
    record = induce(corpus, small_recipe(max_words=8)).record
    assert (record["train_sentences"], record["dev_sentences"]) == (38, 2)
    assert (record["skipped_too_short"], record["skipped_too_long"]) == (2, 1)


def test_a_given_dev_set_is_measured_and_never_trained_on():
    dev = [sentence("zebras like zebras")]
    result = induce([sentence("ada saw bo")] * 4, small_recipe(epochs=2), dev=dev)
    assert result.record["train_sentences"] == 4
    assert "zebras" not in result.grammar.vocabulary.terminals
    assert result.record["dev_perplexity"] == result.grammar.perplexity(dev).value


def test_corpora_that_teach_nothing_are_clear_errors():
    with pytest.raises(TooLittleTextError, match="there are 0"):
        induce([], small_recipe())
    with pytest.raises(TooLittleTextError, match=r"3 longer.*Raise the length limit"):
        induce([sentence("a b c")] * 3, small_recipe(max_words=2))
    with pytest.raises(GrammarError, match="dev text"):
        induce([sentence("a b c")], small_recipe(), dev=[sentence("a")])


def test_the_seed_decides_the_weights(drawn):
    def weights(seed):
        network = induce(drawn[:20], small_recipe("compound", seed=seed)).grammar.network
        return torch.nn.utils.parameters_to_vector(network.parameters())

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


def test_a_checkpoint_of_other_words_of_the_same_lengths_is_refused(tmp_path):
    induce([sentence("ada saw bo")] * 4, small_recipe(), checkpoint_dir=tmp_path)
    with pytest.raises(TrainingError, match="other data"):
        induce([sentence("bo saw ada")] * 4, small_recipe(), checkpoint_dir=tmp_path)
