"""These use the shipped small model, which needs no download."""

import csv
import json

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_headsup import HeadsupWarning, NonConstituentError, NotParsedError, PatternError
from spacy_headsup.runs import ParserOptions, measure_corpus, search_corpus
from tests.support import DEMO_TREES, headsup

SMALL = "--method", "small"
STORY = "The Ferry\n\nThe old ferry left the\n  harbour. We said that it (the boat) was late.\n"
TREEBANK = "( (S (NP-SBJ (PRP We)) (VP (VBD left) (NP (-NONE- *T*-1)) (NP-TMP (NN today)))))\n"
# A parser with this encoder cannot be loaded.
UNPARSED = "--encoder", "./none"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "story.txt").write_text(STORY)
    (tmp_path / "gold.mrg").write_text(TREEBANK)


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    return nlp


def matches(*arguments):
    return [
        json.loads(line)
        for line in headsup("search", *arguments, "--format", "jsonl").out.splitlines()
    ]


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_pattern_with_labels_turns_them_on_and_offsets_are_the_files():
    [match] = matches("VP < (VBD < left)", "story.txt", *SMALL)
    assert STORY[match["start"] : match["end"]] == "left the\n  harbour"
    assert (match["text"], match["label"], match["file"], match["line"]) == (
        "left the harbour",
        "VP",
        "story.txt",
        3,
    )
    assert headsup("search", "NP < JJ", "story.txt", *SMALL).out == "The old ferry\n"
    assert headsup("search", "X < (XX < old)", "story.txt", *SMALL).out == "old ferry\n"
    options = ParserOptions(method="small")
    assert list(search_corpus("VP < (VBD < left)", "story.txt", parser=options)) == [match]


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy", "out.mrg", "shards/"])
def test_our_output_is_not_parsed_again(name):
    form = ["--format", "jsonl"] * name.endswith("/")
    headsup("parse", "story.txt", "--labels", "-o", name, *form, *SMALL)
    wanted = [match["text"] for match in matches("NP|PRN", "story.txt", *SMALL)]
    found = matches("NP|PRN", name, *UNPARSED)
    assert [match["text"] for match in found] == wanted and any(
        "(the boat)" in text for text in wanted
    )
    if name != "out.mrg":  # Brackets do not keep the file's name.
        assert (
            headsup("measure", name, *UNPARSED).out == headsup("measure", "story.txt", *SMALL).out
        )


def test_unlabelled_output_and_damaged_output_are_reported(tmp_path):
    headsup("parse", "story.txt", "-o", "out.jsonl", *SMALL)
    result = headsup("search", "NP", "out.jsonl", "--count")
    assert (result.status, result.out) == (1, "") and result.err.count("these trees have none") == 1
    text = (tmp_path / "out.jsonl").read_text()
    for old, new, problem in [
        ('"version": ', '"version": 9', "Upgrade"),
        ('"tree"', '"bush"', "Parse it again"),
        ("The old ferry", "A ship", "of other text"),
    ]:
        (tmp_path / "bad.jsonl").write_text(text.replace(old, new) + text)
        result = headsup("search", "X", "bad.jsonl")
        assert result.status == 3 and problem in result.err


def test_a_treebank_is_cleaned_unless_the_pattern_needs_more():
    def found(*arguments):
        return headsup("search", arguments[0], "gold.mrg", *arguments[1:], *UNPARSED).out

    assert found("NP") == "We\ntoday\n"
    assert found("NP", "--as-written") == "*T*-1\n"
    assert found("NP-TMP", "--format", "brackets") == "(NP-TMP (NN today))\n"
    assert found("NP-TMP", "--cleaned", "--count") == "0\n"
    assert found("NP-SBJ $+ (VP < NP)") == found("/SBJ/") == "We\n"
    assert found("VP < (NP < -NONE-) > (S > ROOT)") == "left *T*-1 today\n"


def test_outputs_replace_only_what_we_wrote_there(tmp_path):
    (tmp_path / "mine.csv").write_text("file,grade\n")
    for command, output in (
        (["search", "NP"], "a.txt"),
        (["search", "NP"], "a.jsonl"),
        (["measure"], "a.csv"),
    ):
        for _ in range(2):
            assert headsup(*command, "gold.mrg", "-o", output).status == 0
        for other in ("story.txt", "gold.mrg", "mine.csv"):
            assert headsup(*command, "gold.mrg", "-o", other).status == 1
    assert (tmp_path / "a.txt").read_text() == "We\ntoday\n"
    (tmp_path / "copy.csv").write_bytes((tmp_path / "a.csv").read_bytes())
    assert headsup("measure", "gold.mrg", "-o", "copy.csv").status == 1


def test_a_folder_of_essays_gives_a_row_each(tmp_path):
    essays = {
        "=1+1.txt": STORY,
        "b.md": STORY.replace("The Ferry", "# Why did it go?"),
        "c.docx": "PK",
        "empty.txt": "",
        "é/d.txt": "It rained.",
    }
    (tmp_path / "essays" / "é").mkdir(parents=True)
    for name, text in essays.items():
        (tmp_path / "essays" / name).write_text(text)
    result = headsup("measure", "essays", "-o", "a.csv", *SMALL)
    assert result.status == 3 and "c.docx" in result.err
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbffile,sentences,words,")
    names = "file", "sentences", "words", "clauses", "dependent_clauses", "words_per_sentence"
    assert [" ".join(row[name] for name in names) for row in rows("a.csv")] == [
        "'=1+1.txt 2 14 3 1 7.0",
        "b.md 2 14 3 1 7.0",
        "é/d.txt 1 2 1 0 2.0",
        "empty.txt 0 0 0 0 ",
    ]


def test_rows_by_record_and_by_sentence(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"ID": "s7", "text": STORY}))
    headsup("measure", "a.jsonl", "--by", "record", "-o", "a.csv", *SMALL)
    assert [(row["id"], row["sentences"]) for row in rows("a.csv")] == [("s7", "2")]
    found = measure_corpus("a.jsonl", by="sentence", parser=ParserOptions(method="small"))
    assert [(row["text"][:26], row["clauses"]) for row in found] == [
        ("The old ferry left the har", 1),
        ("We said that it (the boat)", 2),
    ]


def test_another_language_gets_empty_cells_and_one_message(tmp_path):
    (tmp_path / "fr.mrg").write_text("(SENT (NP (DET Le) (NC chat)) (VN (V dort)) (PONCT .))\n" * 3)
    result = headsup("measure", "fr.mrg", "--by", "sentence", "-o", "a.csv")
    assert result.err.count("need English trees") == 1
    assert [(row["clauses"], row["yngve"]) for row in rows("a.csv")] == [("", "1.0")] * 3


def test_the_extensions(nlp):
    [doc] = DocBin().from_bytes(DocBin(docs=[nlp(STORY)]).to_bytes()).get_docs(nlp.vocab)
    heading, first, second = doc.sents
    [phrase] = doc._.search("NP < JJ")
    assert (phrase.text, phrase.label_) == ("The old ferry", "NP")
    assert list(first._.search("NP < JJ")) == [phrase] and not list(second._.search("NP < JJ"))
    assert [span.text for span in phrase._.search("JJ >> S")] == ["old"]

    [row] = measure_corpus("story.txt", parser=ParserOptions(method="small"))
    assert {"file": "story.txt", **doc._.complexity, "language": "en"} == row
    assert [span._.complexity["words"] for span in (heading, first, phrase)] == [2, 6, 3]
    with pytest.raises(NonConstituentError):
        _ = first[2:4]._.complexity
    with pytest.raises(PatternError):
        doc._.search("NP <")
    with pytest.raises(NotParsedError):
        nlp.make_doc(STORY)._.search("NP")


def test_the_extensions_say_when_labels_are_missing():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small", "prefix": "own_"})
    doc = nlp("The old ferry left.")
    with pytest.warns(HeadsupWarning, match="unlabelled"):
        assert list(doc._.own_search("NP")) == []
    with pytest.warns(HeadsupWarning, match='"labels": True'):
        assert doc._.own_complexity["clauses"] is None


def test_spacy_evaluate_prints_our_f1(nlp, tmp_path, capsys):
    nlp.to_disk("model")
    headsup("convert", DEMO_TREES, "--output", "gold.spacy")
    spacy.cli.evaluate("model", tmp_path / "gold.spacy", spans_key="constituents", silent=False)
    report = json.loads(headsup("evaluate", DEMO_TREES, "--pipeline", "model", "--json").out)
    assert f"SPAN F {report['corpus_f1']:.2f}" in " ".join(capsys.readouterr().out.split())


def test_a_role_is_refused_on_brackets_that_have_none():
    headsup("parse", "story.txt", "--labels", "-o", "bare.mrg", *SMALL)
    headsup("parse", "story.txt", "--function-tags", "-o", "roles.mrg", *SMALL)
    result = headsup("search", "NP-SBJ", "bare.mrg")
    assert result.status == 1 and "--function-tags" in result.err
    assert headsup("search", "NP-SBJ < zebra", "roles.mrg").status == 0


def test_our_brackets_have_the_measures_of_their_text(tmp_path):
    text = "My Town\n\nIt is small.\n\nThe old harbour\n\nWe left at dawn\n\nIt is wet."
    (tmp_path / "essay.txt").write_text(text)
    headsup("parse", "essay.txt", "--labels", "-o", "essay.mrg", *SMALL)
    [wanted], [found] = (
        measure_corpus(name, parser=ParserOptions(method="small"))
        for name in ("essay.txt", "essay.mrg")
    )
    differing = {name for name in wanted if wanted[name] != found[name]}
    assert differing <= {"file", "mean_dependency_distance"}  # Brackets hold no arcs.


def test_lus_short_names_head_the_table():
    [row] = csv.DictReader(headsup("measure", "gold.mrg", "--short-names").out.splitlines())
    assert (row["W"], row["MLT"], row["DC/C"], row["passives"]) == ("3", "3.0", "0.0", "0")
