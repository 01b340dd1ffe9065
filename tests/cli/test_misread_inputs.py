"""Inputs that gave a wrong result in silence: the reported ones, and others of their kinds."""

import csv
import json
from pathlib import Path

import nltk
import pytest

from spacy_headsup import HeadsupError, HeadsupWarning
from spacy_headsup.trees import read_treebank
from tests.support import DEMO_TREES, ROOT, headsup

GOLD = "(S (NP (DT The) (NN dog)) (VP (VBD ran) (RB off)))\n"
SHORT = "(S (NN Dogs) (VB bark))\n"


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def parse(tiny_pipeline):
    return lambda *arguments: headsup("parse", *arguments, "--pipeline", tiny_pipeline)


def saved(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def texts(result):
    return [json.loads(line)["text"] for line in result.out.splitlines()]


def words(path):
    return [" ".join(gold.tree.tokens) for gold in read_treebank(path).trees]


def scored(gold, predicted):
    return json.loads(headsup("evaluate", gold, "--predicted", predicted, "--json").out)


@pytest.mark.filterwarnings("error::spacy_headsup.HeadsupWarning")
@pytest.mark.parametrize(
    "name", ["greynir_leaves.gld", "historical_traces.psd", "backslash_brackets.mrg"]
)
def test_a_reported_treebank_gives_its_words(reported, parse, name):
    wanted = (reported / name).with_suffix(".words").read_text("utf-8").splitlines()
    assert words(reported / name) == wanted
    parsed = nltk.Tree.fromstring(parse(reported / name, "--lang", "en").out)
    assert len(parsed.leaves()) == len(wanted[0].split())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("unescaped_brackets.mrg", "-LRB-"),
        ("labelless_trees.mrg", "no labels"),
        ("discbracket.dbr", "numbered"),
    ],
)
def test_a_reported_notation_is_refused_with_its_cause(reported, parse, name, cause):
    assert cause in parse(reported / name).err
    with pytest.raises(HeadsupError, match=f"line 1.*{cause}"):
        read_treebank(reported / name)


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (r"(S (NN a) (NP (SYM \)) (NN b))", "a \\ b"),
        (r"(S (LS 1\)) (NN b))", "1) b"),
        ("(S (P \\()\n  (NP (NN a)\n  (P \\)))\n (NN b))", "( a ) b"),
        ("( S ( NP ( DT the ) ( NN dog ) ) ( VP ( VBD ran ) ) )", "the dog ran"),
        ("(smain (np (det de) (noun hond)) (verb rent))", "de hond rent"),
        ("(S (NN 1=2) (VBZ fails))", "1=2 fails"),
        ("( (IP-MAT (NP-SBJ *con*) (VBD won) (NUM 0) (C 0) (N x-rays)) (ID A,1))", "won 0 x-rays"),
        (
            "(S0 (NP (person_et Jón Jónsson (lemma Jón Jónsson))) (so kom (lemma koma)))",
            "Jón Jónsson kom",
        ),
        ("(S (META (NN note)) (NP (DT the) (NNS dogs)))", "note the dogs"),
    ],
)
def test_a_leaf_is_neither_dropped_nor_invented(written, wanted):
    assert words(saved("a.mrg", written)) == [wanted]


@pytest.mark.parametrize("written", ["(S (NNP (Oslo)) (VBZ is))", "(X (X a b) (c))"])
def test_a_word_in_brackets_of_its_own_is_refused(written):
    with pytest.raises(HeadsupError, match=r"line 1: '\((Oslo|c)\)' is a label with no word"):
        read_treebank(saved("a.mrg", written))


@pytest.mark.parametrize(
    "written",
    [
        *("((The baker) ((sold (warm rolls)) .))", "( Dogs bark )", "(dogs (chase cats))"),
        *("((our cat) (eats (cold fish)))", "(She (ate it) (at noon))", "(cats chase mice)"),
    ],
)
def test_brackets_without_labels_are_refused(written):
    with pytest.raises(HeadsupError, match="no labels"):
        read_treebank(saved("a.mrg", written))


@pytest.mark.parametrize(
    ("written", "doubt"),
    [
        ("(Q (W a) (W *T*-2) (W b))", "look like traces"),
        ("(Q (W a) (ID b) (W c))", "under ID are taken for markup"),
    ],
)
def test_a_guess_about_a_leaf_is_a_warning(written, doubt):
    with pytest.warns(HeadsupWarning, match=doubt):
        read_treebank(saved("a.mrg", written))


def test_the_report_counts_the_leaves_that_are_left_out():
    gold = saved("a.mrg", "(S (NP (-NONE- *)) (VB Go) (RB on) (NP (-NONE- *T*-1)) (CODE <p>))")
    assert scored(gold, gold)["left_out"] == {"-NONE-": 2, "CODE": 1}


def test_reported_predictions(reported):
    failed = scored(reported / "failed_parse.gold.mrg", reported / "failed_parse.mrg")
    assert (round(failed["sentence_f1"], 1), failed["failed_sentences"]) == (66.7, 1)
    spelled = scored(reported / "predicted_spelling.gold.mrg", reported / "predicted_spelling.mrg")
    assert spelled["sentence_f1"] == 100


@pytest.mark.parametrize("placeholder", ["(())", "()", "(ROOT ())", "(NOPARSE)"])
@pytest.mark.parametrize("unscored", ["", "(S (UH Hi))\n"])
def test_a_failed_parse_scores_0_even_first_and_with_two_words(placeholder, unscored):
    gold = saved("gold.mrg", SHORT + unscored + GOLD)
    predicted = saved("a.mrg", f"{placeholder}\n" * (1 + bool(unscored)) + GOLD)
    assert scored(gold, predicted)["sentence_f1"] == 50
    assert "score 0: 1" in headsup("evaluate", gold, "--predicted", predicted).out


def test_the_style_of_quotes_and_brackets_does_not_matter():
    gold = saved("gold.mrg", "(S (`` ``) (PRP It) (VBZ 's) (-LRB- -LRB-) (JJ ok) ('' ''))")
    assert scored(gold, saved("a.mrg", "(X (T “) (T IT) (T ’s) (T -lrb-) (T ok) (T ”))"))


def test_reported_tokens_and_tables(reported, parse):
    first, second = parse(reported / "escaped_tokens.tok", "--format", "jsonl").out.splitlines()
    assert json.loads(first)["headsup"] == json.loads(second)["headsup"]
    assert "(XX 2_1/2)" in parse(reported / "nbsp_token.tok").out
    assert "1 blank line" in parse(reported / "blank_lines_shift.txt", "--lines", "sentence").err
    assert (
        "no column 'text' (found: 'id', 'body', 'kind')" in parse(reported / "header_guess.csv").err
    )
    table = parse(reported / "quoted_break.tsv", "--format", "jsonl")
    assert texts(table) == ["The soup was cold.\nThe bread was good.", "We will come again."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tok", "a b\n\n\nc d\n\n", "2 blank line"),
        ("a.jsonl", '{"text": "a b"}\n{"text": " "}\n', "1 blank record"),
        ("a.csv", "name,kind\nann,text\nbo,link\n", "no column 'text'"),
        ("a.tsv", "name\tkind\n\nbo\ttext\n\ncy\tlink\n", "no column 'text'"),
    ],
)
def test_rows_never_shift_in_silence(parse, name, content, message):
    assert message in parse(saved(name, content), "--lines", "sentence").err


def test_escaped_brackets_in_a_list_of_tokens(parse):
    source = saved("a.jsonl", '{"text": ["-LSB-", "a", "-RSB-"]}')
    assert parse(source).out == "(X (XX [) (XX a) (XX ]))\n"


def test_zero_and_false_overrule_a_saved_pipeline(load_tiny):
    load_tiny(min_confidence=0.9, int8=True).to_disk("strict")
    load_tiny().to_disk("plain")
    strict, overruled, plain = (
        headsup("parse", DEMO_TREES, "--format", "jsonl", "--pipeline", *options.split()).out
        for options in ("strict", "strict --min-confidence 0 --no-int8", "plain")
    )
    assert strict != overruled == plain


def test_a_saved_pipelines_sample_size_is_not_overruled_by_a_default(load_tiny):
    load_tiny(max_sentences=4).to_disk("small")
    ranking = json.loads(headsup("rank", DEMO_TREES, "--pipeline", "small", "--json").out)
    assert ranking["made_from"]["sentences"] == 4


def test_no_cell_of_our_tables_is_a_formula(parse):
    source = saved("a.tok", "=SUM(A1) @name +x -5 fine")
    printed = headsup("lm", "surprisal", ROOT / "tests/releases/v1/lm", source).out
    cells = [row["word"] for row in csv.DictReader(printed.splitlines(), delimiter="\t")]
    assert cells == ["'=SUM(A1)", "'@name", "'+x", "-5", "fine", "</s>"]
    parse(saved("=a.jsonl", '{"text": "Hi"}\n{oops'), "--rejects", "bad.tsv")
    assert Path("bad.tsv").read_text().splitlines()[1].startswith("'=a.jsonl\t2\t")
