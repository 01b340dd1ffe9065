"""A text's language is told, named and used."""

import csv
import json
import sys
import warnings

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_headsup import HeadsupWarning
from spacy_headsup.pipeline.parser import encoders
from spacy_headsup.processing.inputs import Corpus
from spacy_headsup.runs import ParserOptions, Reading
from tests.support import ROOT, SAMPLE_TEXT, headsup

GERMAN = (
    "Meine Stadt hat zwei Brücken, die über den Fluss führen. Im Sommer gehen wir oft schwimmen, "
    "weil das Wasser warm ist. Am Abend sitzen viele Leute am Ufer."
)
RUSSIAN = "В нашем городе два моста. Летом мы часто ходим купаться, потому что вода тёплая."
ENGLISH = "My town has two bridges that cross the river. In summer we often go swimming there."
BASQUE = "Ontzi zaharra portutik irten zen eguna argitu baino lehen, eta inork ez zuen ikusi."
CHINESE = "我们的城市有两座桥。夏天我们常常去河里游泳，因为水很暖和。"
SMALL = "--method", "small"
LABELLED = *SMALL, "--labels"


def write(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


def languages(jsonl):
    return [json.loads(line)["headsup"]["language"] for line in jsonl.splitlines()]


def table(result):
    return list(csv.DictReader(result.out.splitlines()))


@pytest.fixture
def mixed(tmp_path):
    """A German file, an English one, and one that turns from English to Russian."""
    return write(tmp_path / "in", a=GERMAN, b=ENGLISH, c=f"{ENGLISH}\n\n{RUSSIAN}")


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("command", "code", "text"), [("parse", "ru", RUSSIAN), ("measure", "de", GERMAN)]
)
def test_a_command_names_the_language_and_uses_it(command, code, text):
    told = headsup(command, "-", stdin=text.encode())
    assert told.status == 0 and told.err.count(f"--lang {code}") == 1
    assert told.out == headsup(command, "-", "--lang", code, stdin=text.encode()).out


@pytest.mark.parametrize(
    "command", ["parse", "view", "search X", "distil --output out", "evaluate"]
)
def test_no_command_gives_german_to_the_english_model(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree = f"(S {' '.join(f'(A {word})' for word in GERMAN.split())})"
    (tmp_path / "essay").write_text(tree if command == "evaluate" else GERMAN, "utf-8")
    result = headsup(*command.split(), "essay", *SMALL)
    assert result.status == 1 and "--lang de" in result.err and "No small model" in result.err


@pytest.mark.parametrize(
    "text",
    [
        "Stop.",
        "Dogs bark.",
        "Colorless green ideas sleep furiously.",
        "Café au lait, please.",
        "42",
        "Pan Wałęsa left Łódź.",
    ],
)
def test_short_english_stays_english(text):
    result = headsup("parse", "-", *SMALL, stdin=text.encode())
    assert (result.status, result.err) == (0, "") and result.out


def test_a_given_language_overrules_the_text():
    result = headsup("parse", "-", *SMALL, "--lang", "en", stdin=GERMAN.encode())
    assert (result.status, result.err) == (0, "") and result.out


def test_each_file_and_paragraph_gets_the_trees_of_its_language(mixed):
    best = "--format", "jsonl", "--best", 2, *LABELLED
    result = headsup("parse", mixed, *best)
    assert result.status == 0 and languages(result.out) == ["de", "en", "en", "ru"]
    texts = {"de": GERMAN, "en": ENGLISH, "ru": RUSSIAN}
    for found in (json.loads(line)["headsup"] for line in result.out.splitlines()):
        code = found["language"]
        alone = headsup("parse", "-", "--lang", code, *best, stdin=texts[code].encode())
        assert found == json.loads(alone.out)["headsup"]


def test_rows_of_a_table_have_their_own_languages(tmp_path):
    rows = [ENGLISH, GERMAN, "42", RUSSIAN, "It rained.", ENGLISH, ENGLISH]
    (tmp_path / "a.csv").write_text("text\n" + "".join(f'"{row}"\n' for row in rows), "utf-8")
    result = headsup("parse", tmp_path / "a.csv", "--format", "jsonl", *LABELLED)
    assert languages(result.out) == ["en", "de", "en", "ru", "en", "en", "en"]


def test_measures_end_with_the_language_and_matches_name_it(mixed):
    by_file = table(headsup("measure", mixed, *SMALL))
    assert [row["language"] for row in by_file] == ["de", "en", "en ru"]
    assert all(row["clauses"] for row in by_file)
    for by in ("file", "record", "sentence"):
        rows = table(headsup("measure", mixed, "--by", by, *SMALL))
        assert list(rows[0].items())[-1] == ("language", "de")
    found = headsup("search", "S", mixed, "--format", "jsonl", *SMALL).out.splitlines()
    places = {(match["file"], match["language"]) for match in map(json.loads, found)}
    assert places == {("a.txt", "de"), ("b.txt", "en"), ("c.txt", "en"), ("c.txt", "ru")}


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
def test_stored_output_keeps_its_language(name, tmp_path):
    stored = tmp_path / name
    headsup("parse", "-", "--lang", "nl", "-o", stored, *LABELLED, stdin=ENGLISH.encode())
    for more in ([], ["--lang", "fr"]):
        assert [row["language"] for row in table(headsup("measure", stored, *more))] == ["nl"]
    assert languages(headsup("parse", stored, "--format", "jsonl", *LABELLED).out) == ["nl"]


def test_shards_of_docbins_say_each_docs_language(mixed, tmp_path):
    for _ in range(2):
        result = headsup("parse", mixed, "-o", f"{tmp_path}/out/", "--format", "spacy", *LABELLED)
    assert result.status == 0 and "kept from an earlier run: 1" in result.err
    stored = DocBin(store_user_data=True).from_disk(tmp_path / "out" / "000000.spacy")
    docs = stored.get_docs(spacy.blank("xx").vocab)
    assert [doc.user_data["headsup_language"] for doc in docs] == ["de", "en", "en", "ru"]


def test_a_worker_gives_the_same_trees_in_each_language(mixed):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    command = "parse", mixed, "--format", "jsonl", *LABELLED
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        result = headsup(*command, "--scheduler", cluster.scheduler_address)
    assert result.out == headsup(*command).out and len(set(languages(result.out))) == 3


def test_the_languages_share_one_encoder(mixed, tiny_encoder, tmp_path, monkeypatch):
    ranking = tmp_path / "ranking.json"
    headsup("rank", "-", "--encoder", tiny_encoder, "--output", ranking, stdin=SAMPLE_TEXT.encode())
    loads, load = [], encoders._loaded
    monkeypatch.setattr(encoders, "_loaded", lambda *names: loads.append(1) or load(*names))
    options = "--encoder", tiny_encoder, "--ranking", ranking, "--method", "heads"
    result = headsup("parse", mixed, "--format", "jsonl", *options)
    assert len(set(languages(result.out))) == 3 and len(loads) == 1


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (BASQUE, LABELLED, "'eu'. No small model"),
        ("\n\n".join([BASQUE] * 1500), LABELLED, "'eu'. No small model"),
        (BASQUE, (*LABELLED, "--lang", "xx"), "'eu'. No small model"),
        (GERMAN, SMALL, "'de'. No small model without labels"),
        (CHINESE, LABELLED, "pip install jieba"),
    ],
    ids=["short", "long", "xx", "no labels", "no segmenter"],
)
def test_a_file_that_cannot_be_served_is_one_reject(text, options, reason, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    folder, output = write(tmp_path / "in", a=text, b=ENGLISH), tmp_path / "out.jsonl"
    assert headsup("parse", folder, "-o", output, *options).status == 3
    assert languages(output.read_text("utf-8")) == ["en"]
    [_, reject] = (tmp_path / "out.jsonl.rejects.tsv").read_text("utf-8").splitlines()
    assert reject.startswith(f"{folder / 'a.txt'}\t\t") and reason in reject


def test_paragraphs_that_cannot_be_served_are_rejected_by_line():
    text = "\n\n".join([GERMAN, ENGLISH, GERMAN])
    result = headsup("parse", "-", *SMALL, stdin=text.encode())
    assert (result.status, result.out.count("\n")) == (3, 2)
    assert all(f"line {line}: it is in the language 'de'" in result.err for line in (1, 5))


def test_a_command_with_one_pipeline_takes_most_of_the_text_and_counts_the_rest(tmp_path, capsys):
    folder = write(tmp_path / "in", a="\n\n".join([GERMAN] * 120), b="\n\n".join([ENGLISH] * 300))
    sentences = Corpus(str(folder), Reading()).sentences(ParserOptions())
    assert {sentence.tokens[0] for sentence in sentences} == {"My", "In"}
    assert "records in the language 'de' (120)" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        *("parse -o out.mrg", "parse -o out.jsonl", "parse -o out.spacy", "parse -o out/ --force"),
        *("search S -o out.txt", "search S -o out.csv", "search S --count-by text -o out.csv"),
        "measure -o out.csv",
    ],
)
def test_an_input_that_has_lost_its_text_leaves_the_output(command, tmp_path, monkeypatch):
    def files():
        return {file: file.read_bytes() for file in tmp_path.glob("**/*.*") if file.is_file()}

    monkeypatch.chdir(tmp_path)
    (source := tmp_path / "input").write_text(json.dumps({"text": ENGLISH}))
    assert headsup(*command.split(), source, *SMALL).status == 0
    before = files()
    for text, problem in [
        ("", "it has no text"),
        ('{"text": " "}\n' * 600, "it has no text"),
        (json.dumps({"text": BASQUE}), "No small model"),
    ]:
        source.write_text(text)
        result = headsup(*command.split(), source, *SMALL)
        assert result.status == 1 and problem in result.err and files() == before


@pytest.mark.parametrize("code", ["en-GB", "english", "EN_us"])
def test_english_by_another_name_gets_the_english_model(code):
    result = headsup("parse", "-", "--lang", code, *LABELLED, stdin=b"It doesn't rain.")
    assert result.err == "" and "(RB n't)" in result.out


def test_a_nonsense_code_is_refused_by_name():
    result = headsup("parse", "-", "--lang", "qq-ZZ", *LABELLED, stdin=ENGLISH.encode())
    assert (result.status, result.out) == (1, "") and "'qq-ZZ' is not a language" in result.err


def test_a_pipelines_language_stands_with_one_warning():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small"})
    with warnings.catch_warnings(action="error", category=HeadsupWarning):
        list(map(nlp, SAMPLE_TEXT.split(". ")))
    with pytest.warns(HeadsupWarning, match='blank\\("de"\\)') as caught:
        assert all(nlp(text).spans["constituents"] for text in (GERMAN, RUSSIAN))
    assert len(caught) == 1


def test_another_languages_pipeline_warns_too():
    nlp = spacy.blank("de")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    with pytest.warns(HeadsupWarning, match='blank\\("ru"\\)'):
        nlp(RUSSIAN * 10)


def test_a_saved_pipeline_rejects_another_language_unless_its_own_is_given(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small"})
    nlp.to_disk(tmp_path)
    command = "parse", "-", "--pipeline", tmp_path
    text = f"{ENGLISH}\n\n{GERMAN}\n\n{ENGLISH}".encode()
    result = headsup(*command, stdin=text)
    assert (result.status, len(result.out.splitlines())) == (3, 4)
    assert "line 3: it is in the language 'de'" in result.err and "--lang en" in result.err
    result = headsup(*command, "--lang", "en", stdin=text)
    assert (result.status, len(result.out.splitlines())) == (0, 7)
    assert "Leave out --lang" in headsup(*command, "--lang", "de", stdin=text).err


@pytest.mark.filterwarnings("ignore:The text has only")
def test_a_pipeline_keeps_its_text_in_a_language_that_the_identifier_lacks(tiny_encoder, tmp_path):
    nlp = spacy.blank("hsb")
    nlp.add_pipe("headsup_parser", config={"method": "heads", "encoder": tiny_encoder})
    nlp.get_pipe("headsup_parser").fit(SAMPLE_TEXT.split(". ")[:5], progress=False)
    nlp.to_disk(tmp_path)
    sorbian = (
        "Naše město ma dwaj mostaj. W lěću chodźimy husto do rěki płuwać, dokelž je woda ćopła."
    )
    result = headsup("parse", "-", "--pipeline", tmp_path, stdin=sorbian.encode())
    assert (result.status, len(result.out.splitlines())) == (0, 2)


def test_outputs_that_go_by_position_leave_out_no_language():
    text, stored = (
        f"{ENGLISH}\n\n{GERMAN}\n\n{ENGLISH}\n\n{ENGLISH}".encode(),
        ROOT / "tests/releases/v1",
    )
    assert (
        len(headsup("grammar", "parse", stored / "grammar", "-", stdin=text).out.splitlines()) == 9
    )
    rows = headsup("lm", "surprisal", stored / "lm", "-", stdin=text).out.splitlines()
    assert list(csv.DictReader(rows, delimiter="\t"))[-1]["sentence"] == "9"


def test_a_conllu_file_whose_name_says_nothing_has_the_language_of_its_text(tmp_path):
    words = zip(["The", "old", "ferry", "has", "left", "the", "harbour"], "3355075", strict=True)
    rows = (
        f"{at}\t{w}\t_\tNOUN\t_\t_\t{head}\tdep\t_\t_\n" for at, (w, head) in enumerate(words, 1)
    )
    (gold := tmp_path / "gold.conllu").write_text("".join(rows))
    told, given = (headsup("evaluate", gold, *SMALL, *lang) for lang in ([], ["--lang", "en"]))
    assert (told.status, told.out) == (0, given.out)
