import nltk
import pytest

from spacy_headsup.errors import ConfigError
from spacy_headsup.grammars import GrammarError, label, parse, sample, to_nltk_pcfg
from spacy_headsup.grammars.export import pcfg_text
from spacy_headsup.grammars.grammar import Grammar
from spacy_headsup.training.generative.vocabulary import Vocabulary
from spacy_headsup.trees import Tree, from_nltk, to_brackets
from tests.grammar_support import known_grammar, sentence, sentences_of, untrained

AMBIGUOUS = sentence("ada saw the dog on a hill")


def test_a_parse_has_symbols_and_its_punctuation():
    (tree,) = parse(known_grammar(), [sentence("Ada saw , the dog .")])
    assert to_brackets(tree) == (
        "(NT-0 (T-4 Ada) (NT-2 (T-2 saw) (XX ,) (NT-1 (T-0 the) (T-1 dog))) (XX .))"
    )


def test_confidence_is_the_spans_marginal():
    (tree,) = parse(known_grammar(), [AMBIGUOUS])
    confidence = {node.span: node.confidence for node in tree.nodes}
    assert confidence[2, 7] == pytest.approx(0.15 / (0.15 + 0.1), abs=1e-4)
    assert confidence[4, 7] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("decoding", ["minimum-risk", "viterbi"])
@pytest.mark.parametrize("kind", ["scalar", "compound"])
def test_odd_sentences_each_get_a_tree_whatever_their_batch(kind, decoding, monkeypatch):
    texts = ["", "?!", "Ada !", "zebras quaff 7 blue ideas", "( ada ) saw bo", "the dog " * 7]
    grammar, sentences = untrained(kind), [sentence(text) for text in texts]
    monkeypatch.setattr("spacy_headsup.grammars.settings.MAX_WORDS", 6)
    trees = parse(grammar, sentences, decoding=decoding)
    assert [tree.tokens for tree in trees] == [s.tokens for s in sentences]
    for tree, one in zip(trees, sentences, strict=True):
        assert [i for i, tag in enumerate(tree.tags) if tag != "XX"] == list(one.word_positions)
        assert to_brackets(tree) == to_brackets(parse(grammar, [one], decoding=decoding)[0])
    assert {(0, 4), (4, 9), (9, 14)} <= trees[-1].inner_spans()


def test_a_lone_word_gets_its_preterminal():
    assert to_brackets(parse(known_grammar(), [sentence("Bo !")])[0]) == "(X (T-4 Bo) (XX !))"


def test_labelling_keeps_flat_trees_as_they_are():
    flat = Tree.from_spans(
        ["ada", "saw", "the", "dog", "on", "a", "hill", "."], [(1, 7), (2, 4), (2, 7), (4, 7)]
    )
    (tree,) = label(known_grammar(), [flat])
    assert [(node.span, node.label) for node in tree.nodes] == [
        ((0, 8), "NT-0"),
        ((1, 7), "NT-2"),
        ((2, 7), "NT-1"),
        ((2, 4), "NT-1"),
        ((4, 7), "NT-3"),
    ]
    assert tree.tags == ("T-4", "T-2", "T-0", "T-1", "T-3", "T-0", "T-1", "XX")


def test_an_unknown_decoding_is_refused():
    with pytest.raises(ConfigError, match="decoding"):
        parse(known_grammar(), [AMBIGUOUS], decoding="best")


def test_nltk_finds_the_same_viterbi_tree_with_the_exported_grammar():
    grammar = untrained("scalar", nonterminals=3, preterminals=3)
    pcfg = nltk.PCFG.fromstring(pcfg_text(to_nltk_pcfg(grammar, threshold=0)))
    (theirs,) = nltk.ViterbiParser(pcfg).parse(AMBIGUOUS.tokens)
    (ours,) = parse(grammar, [AMBIGUOUS], decoding="viterbi")
    assert to_brackets(from_nltk(theirs[0])) == to_brackets(ours)


def test_pruning_renormalises_drops_unused_symbols_and_keeps_words():
    pcfg = to_nltk_pcfg(known_grammar(), threshold=0.2)
    rules = {(str(p.lhs()), *map(str, p.rhs())): p.prob() for p in pcfg.productions()}
    assert rules["NT-1", "T-0", "T-1"] == pytest.approx(1)
    assert rules["NT-2", "T-2", "NT-1"] == pytest.approx(0.6 / 0.9)
    assert rules["T-1", "hill"] == pytest.approx(0.1)
    assert not {"NT-3", "T-3"} & {rule[0] for rule in rules}
    with pytest.raises(GrammarError, match="Lower it"):
        to_nltk_pcfg(known_grammar(), threshold=0.9)


def test_exported_text_holds_words_with_quotes_and_brackets():
    words = ["it's", 'say"', "#[1]|", "back\\"]
    grammar = Grammar(untrained("scalar").architecture, Vocabulary(words))
    pcfg = nltk.PCFG.fromstring(pcfg_text(to_nltk_pcfg(grammar)))
    assert {p.rhs()[0] for p in pcfg.productions() if p.is_lexical()} == {"<unk>", *words}


def test_samples_follow_the_rules_probabilities_and_the_seed():
    trees = sample(known_grammar(), 500)
    assert sum(len(tree) == 3 for tree in trees) / 500 == pytest.approx(0.09, abs=0.04)
    assert sum(tree.tags[0] == "T-4" for tree in trees) / 500 == pytest.approx(0.3, abs=0.06)
    assert label(known_grammar(), trees[:20]) == trees[:20]
    assert sample(known_grammar(), 5) == trees[:5] != sample(known_grammar(), 5, seed=1)


def test_sampling_keeps_to_its_limit():
    assert max(map(len, sentences_of(sample(untrained("compound"), 10, max_words=4)))) <= 4
    with pytest.raises(GrammarError, match="Raise the limit"):
        sample(known_grammar(), 1, max_words=2)


@pytest.mark.parametrize("kind", ["neural", "lexicalised"])
def test_a_temperature_flattens_the_parses_and_leaves_the_likelihood_alone(kind):
    text = [sentence("ada saw the dog on a hill")]
    cold, hot = (untrained(kind, temperature=heat) for heat in (0.3, 3.0))
    sure = [
        sum(node.confidence for node in parse(grammar, text)[0].nodes) for grammar in (cold, hot)
    ]
    assert sure[0] > sure[1] and cold.perplexity(text) == hot.perplexity(text)
