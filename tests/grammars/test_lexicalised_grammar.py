import json
from collections import Counter
from itertools import product

import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin

from spacy_headsup import grammars
from spacy_headsup.errors import ConfigError, NotParsedError
from spacy_headsup.evaluation.attachment import attachment_score, neighbour_scores
from spacy_headsup.formats.conllu import read_conllu, read_gold
from spacy_headsup.training.generative.examples import Example
from spacy_headsup.training.generative.vocabulary import Vocabulary
from spacy_headsup.trees import to_brackets
from tests.grammar_support import known_grammar, sentence, sentences_of, small_recipe, untrained
from tests.support import headsup

GOLD = "\n".join(
    f"{at}\t{word}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_"
    for at, (word, tag, head) in enumerate(
        [("Ada", "X", 2), ("saw", "X", 0), (",", "PUNCT", 2), ("the", "X", 5), ("dog", "X", 2)], 1
    )
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    untrained("lexicalised").save(folder := tmp_path_factory.mktemp("lexicalised"))
    (folder / "gold.conllu").write_text(GOLD + "\n\n")
    return folder


def test_samples_are_as_frequent_as_the_chart_says():
    torch.manual_seed(0)
    grammar = grammars.Grammar(
        small_recipe("lexicalised", z_rules="none").architecture, Vocabulary(["a"])
    )
    drawn = Counter(tree.tokens for tree in grammars.sample(grammar, 600, max_words=3))
    possible = [words for size in (2, 3) for words in product(["a", "<unk>"], repeat=size)]
    expected = grammar.log_probability(list(map(Example, possible))).softmax(0).tolist()
    assert [drawn[words] / 600 for words in possible] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("from_trees", [False, True])
def test_it_learns_the_known_language(from_trees):
    trees = grammars.sample(known_grammar(), 500, max_words=15)
    corpus, test = (trees if from_trees else sentences_of(trees))[:400], sentences_of(trees[400:])
    recipe = small_recipe("lexicalised", epochs=4, batch_size=8, start="random", learning_rate=0.02)
    recipe = recipe.changed(restarts=1)
    learnt = grammars.induce(corpus, recipe).grammar
    assert learnt.perplexity(test).value < 1.15 * known_grammar().perplexity(test).value


@pytest.mark.parametrize("text", ["( ada saw , the zebra ) !", "bo .", "! ?", "the dog " * 45])
@pytest.mark.parametrize("decoding", ["minimum-risk", "viterbi"])
def test_every_sentence_gets_one_root_that_all_tokens_reach(folder, text, decoding):
    grammar = grammars.Grammar.load(folder)
    [heads] = grammars.dependencies(grammar, [sentence(text)], decoding=decoding)
    assert len(heads) == len(text.split()) and heads.count(None) == 1
    for token in range(len(heads)):
        path = [token]
        while (head := heads[path[-1]]) is not None:
            assert head not in path
            path.append(head)


def test_z_conditions_every_rule_and_a_batch_has_the_rules_of_each_z_alone():
    grammar, z = untrained("lexicalised"), torch.randn(2, 4)
    network, (words, _) = grammar.network, grammar.encode([Example(("ada", "saw", "bo"))] * 2)
    together = network.scores_given(z, words)
    alone = network.scores(network.shared_given(z[1]), words[1:])
    for name in ("root", "emissions", "kinds"):
        first, second = getattr(together, name)
        torch.testing.assert_close(second, getattr(alone, name).view_as(second))
        assert (first - second).std() > 0.01


def test_the_commands_decode_by_viterbi(folder):
    gold, grammar = folder / "gold.conllu", grammars.Grammar.load(folder)
    [truth] = read_gold(gold).scorable()
    [tree] = grammars.parse(grammar, [truth.sentence], decoding="viterbi")
    assert tree != grammars.parse(grammar, [truth.sentence])[0]
    printed = headsup("grammar", "parse", folder, gold, "--decoding", "viterbi").out
    assert printed == to_brackets(tree) + "\n"
    heads = grammars.dependencies(grammar, [truth.sentence], decoding="viterbi")
    options = "--json", "--no-report", "--decoding", "viterbi"
    figures = json.loads(headsup("grammar", "analyse", folder, gold, *options).out)
    assert figures["uas"] == attachment_score(heads, [truth])


def test_attachment_leaves_out_punctuation(folder):
    gold = read_gold(folder / "gold.conllu").scorable()
    assert attachment_score([(1, None, 0, 4, 3)], gold) == 75
    assert neighbour_scores(gold) == {"previous_word": 0, "next_word": 50}


def test_the_commands_write_conllu_and_score_the_same_heads(folder, tmp_path):
    gold, output = folder / "gold.conllu", tmp_path / "parsed.conllu"
    for _ in range(2):  # Our own output may be replaced.
        headsup("grammar", "parse", folder, gold, "--output", output)
    [written] = read_conllu(output)
    assert written.sentence.tokens == ("Ada", "saw", ",", "the", "dog")
    figures = json.loads(headsup("grammar", "analyse", folder, gold, "--json").out)
    assert figures["uas"] == attachment_score([written.tree.arcs.heads], read_gold(gold).scorable())
    assert "attachment score" in (folder / "analysis" / "index.html").read_text("utf-8")
    [tree] = grammars.parse(grammars.Grammar.load(folder), [written.sentence])
    assert headsup("grammar", "parse", folder, gold).out == to_brackets(tree) + "\n"
    assert "->" in headsup("grammar", "export", folder).out


@pytest.mark.parametrize("mode", ["parse", "label"])
def test_heads_in_spacy_survive_a_docbin_and_leave_the_tokens_own_alone(folder, mode):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_grammar", "first", config={"grammar": str(folder)})
    nlp.add_pipe("headsup_grammar", config={"grammar": str(folder), "mode": mode})
    docs = list(nlp.pipe(["Bo!\n\n", "", "Ada saw  the dog."]))
    [doc] = DocBin().from_bytes(DocBin(docs=[Doc.from_docs(docs)]).to_bytes()).get_docs(nlp.vocab)
    assert all(token.head == token for token in doc)
    leaves = [token for token in doc[3:] if not token.is_space]
    [heads] = grammars.dependencies(grammars.Grammar.load(folder), [sentence("Ada saw the dog .")])
    expected = [leaves[at if head is None else head] for at, head in enumerate(heads)]
    assert [token._.grammar_head for token in leaves] == expected
    assert doc[3:]._.head_word == leaves[heads.index(None)]
    with pytest.raises(NotParsedError, match="no trees"):
        _ = nlp.make_doc("Ada")[0]._.grammar_head


def test_what_a_kind_cannot_do_is_a_clear_error():
    with pytest.raises(grammars.GrammarError, match="--kind lexicalised"):
        grammars.dependencies(known_grammar(), [sentence("ada saw bo")])
    with pytest.raises(ConfigError, match="1 to 80"):
        small_recipe("lexicalised", max_words=81)
