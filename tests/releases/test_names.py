"""Every name that the docs have promised still works. Add to this file; never take from it."""

import json
import math
import re
from pathlib import Path

import nltk
import numpy as np
import pytest
import spacy
from spacy.training import Example

import spacy_headsup
from spacy_headsup import grammars, language_models, trees
from spacy_headsup.runs import ParserOptions, Reading, measure_corpus, parse_corpus, search_corpus
from spacy_headsup.trees import Sentence, read_treebank
from tests.support import DEMO_TREES, SAMPLE_TEXT, headsup

pytestmark = pytest.mark.filterwarnings("ignore:The text has only")

V1 = Path(__file__).with_name("v1")
INPUT = "--input-format --lines --field --column --encoding"
CHOICE = "--pipeline --lang --encoder --method"
PARSER = f"{CHOICE} --k --ranking --min-confidence --int8 --gpu --labels --direction"
TRAINING = (
    f"{INPUT} {CHOICE} --output --kind --dev --preset --epochs --vocabulary-size --max-words "
    "--batch-size --learning-rate --seed --checkpoint-seconds --restart --json"
)
OPTIONS = {
    "parse": f"{INPUT} {PARSER} --output -o --format --rejects --workers --scheduler --best",
    "annotate": f"{INPUT} {CHOICE} --output --save --order --port --no-labels",
    "fit": f"{INPUT} {CHOICE} --output --trees --partial --complete --max-sentences --rerank "
    "--effort --cache-mb --seed --dialect --k --gpu --direction",
    "rank": f"{INPUT} --pipeline --lang --encoder --gpu --output --max-sentences --seed --json",
    "evaluate": f"{PARSER} --predicted --compare --remove-punctuation --control --max-words "
    "--sample --seed --output --json --dialect --encoding",
    "search": f"{INPUT} {PARSER} --output -o --format --count --count-by --as-written --cleaned",
    "measure": f"{INPUT} {PARSER} --output -o --by",
    "convert": "--output --dialect --encoding",
    "view": f"{INPUT} {PARSER} --output -o --format --gold --sentence --max-sentences --heads "
    "--head --dialect --search",
    "benchmark": "--suite --sentences --repeats --json --lang --encoder --gpu",
    "grammar train": f"{TRAINING} --from --nonterminals --preterminals --embedding-size --z-rules "
    "--start --image-encoder --direction",
    "grammar parse": f"{INPUT} --output -o --format --lang",
    "grammar analyse": "--output --report --no-report --samples --sentence --json --dialect "
    "--encoding --lang",
    "grammar sample": "--count --max-words --trees --seed",
    "grammar export": "--threshold --output",
    "lm train": f"{TRAINING} --init --grammar --size --layers --inference-size --dropout "
    "--samples --int8",
    "lm evaluate": f"{INPUT} --pairs --max-pairs --samples --temperature --seed --json --lang",
    "lm surprisal": f"{INPUT} --beam --lang",
}


@pytest.mark.parametrize("command", OPTIONS)
def test_the_commands_and_their_options(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    listed = re.findall(r"(?<![\w-])--?[a-z][\w-]*", headsup(*command.split(), "--help").out)
    assert set(OPTIONS[command].split()) <= set(listed)


def test_the_errors():
    assert issubclass(spacy_headsup.HeadsupError, ValueError)
    assert issubclass(spacy_headsup.HeadsupWarning, Warning)
    ours = (
        spacy_headsup.NonConstituentError,
        spacy_headsup.NotParsedError,
        spacy_headsup.PatternError,
    )
    for error in (*ours, grammars.GrammarError, language_models.LanguageModelError):
        assert issubclass(error, spacy_headsup.HeadsupError)


def test_the_parsers_config_members_and_extensions(tiny_encoder, tmp_path):
    config = {
        **{"method": "refined", "encoder": tiny_encoder, "upstream": "", "keep_attention": False},
        **{"k": "all", "min_confidence": 0.1, "keep_whole": ["ents"], "int8": True},
        **{"spans_key": "mine", "prefix": "my_", "max_sentences": 20, "rerank": True},
        "direction": "head-initial",
        "scorer": {"@scorers": "spacy-headsup.parser_scorer.v1"},
    }
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("headsup_parser", config=config)
    options = {"max_sentences": 9, "rerank": True, "effort": "quick", "seed": 1, "cache_mb": 9}
    parser.fit([SAMPLE_TEXT], **options, checkpoints=tmp_path / "checkpoints", progress=False)
    tree = nltk.Tree.fromstring("(S (NP (DT The) (NN dog)) (VP (VBD barked)))")
    parser.learn([tree, str(tree)], partial=False, seed=1, progress=False)
    assert len(parser.ranking.heads) == len(parser.ranking.scores) >= parser.ranking.k
    parser.ranking.save(tmp_path / "ranking.json")
    parser.ranking = tmp_path / "ranking.json"

    [root] = (doc := nlp("The dog barked")).sents
    assert doc.spans["mine"][0].text == root.text and root._.my_parent is None
    assert (root._.my_labels, root._.my_confidence) == (("S",), 1)
    assert next(root._.my_constituents) == next(root._.my_children)._.my_parent == root
    assert (drawn := root._.my_tree) == nltk.Tree.fromstring(root._.my_parse_string)
    assert all(
        "barked" in picture for picture in (drawn.to_text(), drawn.to_svg(), drawn.to_forest())
    )
    token = doc[0]._
    assert "The" in token.my_parse_string and "The" in token.my_parent.text
    assert token.my_labels == () and root[2]._.my_labels == ("VP",)


@pytest.mark.parametrize(
    "block",
    [{"max_sentences": 5, "rerank": True, "seed": 1}, {"ranking": str(V1 / "ranking.json")}],
)
def test_the_initialize_block(tiny_encoder, block):
    nlp = spacy.blank("en", config={"initialize": {"components": {"headsup_parser": block}}})
    parser = nlp.add_pipe("headsup_parser", config={"encoder": tiny_encoder})
    doc = nlp.make_doc(SAMPLE_TEXT)
    nlp.initialize(lambda: [Example(doc, doc)])
    assert parser.ranking.made_from["sentences"] == block.get("max_sentences", 20)


def test_the_registries(load_tiny, tiny_pipeline):
    nlp = load_tiny()
    windows = spacy.registry.get("span_getters", "spacy-headsup.sentences.v1")()
    assert [span.text for span in windows([nlp.make_doc("Go on. Stop.")])[0]] == ["Go on.", "Stop."]
    reader = spacy.registry.get("readers", "spacy-headsup.treebank.v1")
    scores = nlp.evaluate(reader(path=DEMO_TREES, dialect="penn", max_words=30)(nlp))
    options = "--pipeline", tiny_pipeline, "--max-words", 30, "--json"
    report = json.loads(headsup("evaluate", DEMO_TREES, *options).out)
    names = {"sent_f": "sentence_f1", "f": "corpus_f1", "p": "precision", "r": "recall"}
    for key, name in names.items():
        assert 100 * scores[f"constituents_{key}"] == pytest.approx(report[name])
    assert scores["constituents_label_recall"] and scores["constituents_by_length"]


def test_the_trees():
    treebank = trees.read_treebank(DEMO_TREES, dialect="penn", encoding="utf-8")
    [gold] = treebank.scorable(max_words=30, sample=1, seed=0)
    assert isinstance(treebank, trees.Treebank) and isinstance(gold, trees.GoldTree)
    assert gold in treebank.trees and gold.scored.tokens == gold.sentence.words
    assert trees.Sentence(("a", "b"), (True, False)).text == "a b"
    tree = trees.Tree(
        ("a", "b"), (trees.Node(start=0, end=2, label="X", confidence=1),), ("XX", "XX")
    )
    assert tree == trees.Tree.from_spans("ab", []) == trees.from_nltk(trees.to_nltk(tree))
    assert (trees.to_brackets(tree), tree.inner_spans()) == ("(X (XX a) (XX b))", set())


def test_parsing_a_corpus(tiny_pipeline, tmp_path):
    (source := tmp_path / "a").write_text('{"body": "Dogs bark. Go."}\n{oops\n')
    unset = dict.fromkeys(["lang", "encoder", "ranking"])
    parser = ParserOptions(
        pipeline=tiny_pipeline, method="auto", k=2, min_confidence=0, int8=False, gpu=False, **unset
    )
    reading = Reading(input_format="jsonl", lines="sentence", field="body", encoding="utf-8")
    more = {
        "output_format": "jsonl",
        "rejects": tmp_path / "bad",
        "workers": None,
        "scheduler": None,
    }
    with pytest.warns(spacy_headsup.HeadsupWarning, match="line 2"):
        done = parse_corpus(source, tmp_path / "out", parser=parser, reading=reading, **more)
    assert (done.records, done.trees, done.kept_shards, done.rejected) == (1, 1, 0, 1)
    assert done.rejects_file.exists() and '"tree"' in (tmp_path / "out").read_text()


def test_searching_and_measuring_a_corpus(tmp_path):
    options = {"parser": ParserOptions(labels=True, direction="auto"), "reading": Reading()}
    match = next(search_corpus("NP", DEMO_TREES, as_written=False, **options))
    assert set(match) >= {"text", "label", "start", "end", "file", "id", "line", "sentence"}
    written = "(S (NP (PRP We)) (VP (VBP know) (SBAR (S (NP (PRP it)) (VP (VBD sank))))))"
    (given := tmp_path / "one.mrg").write_text(written)
    row = next(measure_corpus(given, by="sentence", **options))
    assert set(row) >= {"file", "id", "line", "sentence", "text", "max_depth", "yngve", "frazier"}
    assert (row["clauses"], row["t_units"], row["mean_depth"]) == (2, 1, 5)


def test_the_grammars(tmp_path):
    gold = read_treebank(DEMO_TREES).scorable()
    given, sentences = [truth.tree for truth in gold], [truth.sentence for truth in gold]
    recipe = grammars.preset("cpu", "scalar", from_trees=True).changed(epochs=1, nonterminals=2)
    assert isinstance(recipe, grammars.Recipe)
    result = grammars.induce(given, recipe, dev=sentences, checkpoint_dir=tmp_path)
    result.save(tmp_path), result.grammar.save(tmp_path / "copy")
    grammar = grammars.Grammar.load(tmp_path / "copy")
    assert grammar.perplexity(sentences).value == pytest.approx(result.record["dev_perplexity"])
    [parsed] = grammars.parse(grammar, sentences[:1], decoding="viterbi")
    assert parsed.tokens == grammars.label(grammar, given[:1])[0].tokens
    assert grammars.analyse(grammar, gold).figures()["sentences"] == len(gold)
    assert len(grammars.sample(grammar, 2, max_words=50, seed=0)) == 2
    assert isinstance(grammars.to_nltk_pcfg(grammar, threshold=0.0001), nltk.PCFG)

    nlp = spacy.blank("en")
    config = {"mode": "parse", "decoding": "viterbi", "spans_key": "mine", "prefix": "my_"}
    nlp.add_pipe("headsup_grammar", config={"grammar": str(tmp_path), **config})
    assert nlp("The dog barked")[:]._.my_labels[0].startswith("NT-")


def test_the_lexicalised_and_the_grounded_grammar(tmp_path):
    gold = read_treebank(DEMO_TREES).scorable()
    given, sentences = [truth.tree for truth in gold], [truth.sentence for truth in gold]
    recipe = grammars.preset("cpu", "lexicalised").changed(epochs=1, start="parser")
    result = grammars.induce(sentences, recipe, guide=given, direction="head-initial")
    assert grammars.dependencies(result.grammar, sentences[:1])[0].count(None) == 1
    result.save(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_grammar", config={"grammar": str(tmp_path)})
    root = (doc := nlp("The dog barked"))[:]._.head_word
    assert root._.grammar_head == root and doc.spans["constituents_heads"]

    images = np.eye(len(sentences))
    recipe = grammars.preset("cpu", "grounded").changed(epochs=1, nonterminals=2, preterminals=2)
    grammar = grammars.induce(sentences, recipe, images=images).grammar
    assert set(grammars.retrieval(grammar, sentences, images)) >= {
        *("pairwise_accuracy", "recall_at_1", "recall_at_10"),
        *("pairwise_chance", "chance_at_1", "chance_at_10"),
    }


def test_the_language_models(tmp_path):
    sentences = [gold.sentence for gold in read_treebank(DEMO_TREES).trees]
    recipe = language_models.preset("cpu", "urnng", fine_tuning=True).changed(epochs=1)
    assert isinstance(recipe, language_models.Recipe)
    start = language_models.LanguageModel.load(V1 / "lm")
    result = language_models.fit(
        sentences, recipe, init=start, dev=sentences[:2], checkpoint_dir=tmp_path
    )
    result.save(tmp_path), result.model.save(tmp_path / "copy")
    model = language_models.LanguageModel.load(tmp_path / "copy")
    sampling = language_models.Sampling(samples=2, temperature=2.0, seed=0)
    short = Sentence.from_tokens(["The", "dog"])
    per_token = -model.log_probs([short], sampling)[0] / 3  # Two words and the end.
    assert model.perplexity([short], sampling).value == pytest.approx(math.exp(per_token))
    assert len(model.surprisals(short, beam=2)) == 3
    (tmp_path / "pairs.tsv").write_text("grammatical\tungrammatical\nthe the that\tthat the the\n")
    pairs = language_models.read_pairs(tmp_path / "pairs.tsv", tokenise=str.split)
    chosen = language_models.choose_pairs(pairs, model.vocabulary, most=100)
    assert language_models.score_pairs(model, chosen, sampling)["scored"] == 1

    nlp = spacy.blank("en")
    config = {"model": str(tmp_path), "beam": 2, "spans_key": "mine", "prefix": "my_"}
    nlp.add_pipe("headsup_lm", config=config)
    doc = nlp("The dog barked")
    wanted = model.surprisals(Sentence.from_tokens(["The", "dog", "barked"]), beam=2)
    assert [token._.my_surprisal for token in doc] == pytest.approx(wanted[:-1], abs=1e-3)
    assert doc[:]._.my_log_prob == pytest.approx(-sum(wanted), abs=3e-3)
