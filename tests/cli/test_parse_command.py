import gzip
import json
import sys
from pathlib import Path

import nltk
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_headsup.corpus.records import Record
from spacy_headsup.formats.kinds import OutputFormat
from spacy_headsup.processing.batches import Batch, BatchParser
from spacy_headsup.processing.pipelines import Pipelines
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees.brackets import escape
from tests.support import SAMPLE_FILE, SAMPLE_TEXT, headsup, parse_strings

TEXT = b"The old ferry left. Nobody saw it go."


@pytest.fixture
def parse(tiny_pipeline):
    return lambda *arguments, **more: headsup(
        "parse", *arguments, "--pipeline", tiny_pipeline, **more
    )


@pytest.fixture(scope="module")
def ranked(tiny_encoder, tiny_pipeline):
    """The options that give the tiny encoder in any language."""
    return (
        "--encoder",
        tiny_encoder,
        "--ranking",
        Path(tiny_pipeline, "headsup_parser/ranking.json"),
    )


def leaves(output):
    return [nltk.Tree.fromstring(line).leaves() for line in output.splitlines()]


def test_standard_input_gives_the_component_s_trees(parse, load_tiny):
    result = parse("-", stdin=TEXT)
    assert (result.status, result.err) == (0, "")
    assert result.out.splitlines() == parse_strings(load_tiny()(TEXT.decode()))


def test_a_whole_address_reads_back(parse, shared_data):
    address = next((shared_data / "raw_en" / "state_union").glob("1933*"), None)
    address = address or min((shared_data / "raw_en" / "state_union").glob("194*"))
    tokens = [
        escape(t.text) for t in spacy.blank("en")(address.read_text("utf-8")) if not t.is_space
    ]
    assert [leaf for tree in leaves(parse(address).out) for leaf in tree] == tokens


def test_a_line_can_be_declared_one_sentence(parse):
    assert len(leaves(parse("-", "--lines", "sentence", stdin=TEXT + b"\nHi").out)) == 2


def test_jsonl_keeps_the_fields_and_gives_offsets(parse):
    records = [
        {"id": 7, "text": " Dogs  bark.\u2028Cats mew.", "meta": {"a": [1]}},
        {"id": 8, "text": ""},
    ]
    result = parse("-", "--format", "jsonl", stdin="\n".join(map(json.dumps, records)).encode())
    written = [json.loads(line) for line in result.out.splitlines()]
    first, second = (record.pop("headsup") for record in written)
    assert written == records
    assert second == {"version": 1, "language": "en", "sentences": []}
    spans = [sentence["constituents"][0] for sentence in first["sentences"]]
    assert [records[0]["text"][s["start"] : s["end"]] for s in spans] == [
        "Dogs  bark.",
        "Cats mew.",
    ]
    assert leaves(first["sentences"][1]["tree"]) == [["Cats", "mew", "."]]


def test_a_docbin_goes_out_and_in_again(parse, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        "".join(f'{{"id": {n}, "text": "Dog {n} barks."}}\n' for n in range(510))
    )
    assert parse(tmp_path / "a.jsonl", "--output", tmp_path / "a.spacy").status == 0
    docs = list(DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("en").vocab))
    assert [doc.user_data["record"]["id"] for doc in docs] == list(range(510))
    again = parse(tmp_path / "a.spacy", "--format", "jsonl").out.splitlines()
    assert json.loads(again[509])["id"] == 509
    assert [json.loads(line)["headsup"]["sentences"][0]["tree"] for line in again] == [
        parse_strings(doc)[0] for doc in docs
    ]


def test_a_docbin_s_tokens_and_tags_are_kept(parse, tmp_path):
    doc = Doc(spacy.blank("en").vocab, ["New York", "sleeps"], tags=["NNP", "VBZ"])
    result = parse("-", "--input-format", "docbin", stdin=DocBin(docs=[doc]).to_bytes())
    assert result.out == "(X (NNP New_York) (VBZ sleeps))\n"


def test_the_suffix_chooses_the_format(parse, tmp_path):
    parse("-", "--output", tmp_path / "new" / "a.jsonl.gz", stdin=TEXT)
    assert json.loads(gzip.decompress((tmp_path / "new" / "a.jsonl.gz").read_bytes()))["id"] == 1


def test_a_file_is_written_whole_or_not_at_all(parse, tmp_path):
    (tmp_path / "out.mrg").write_text("(X (XX earlier))\n")
    result = parse("-", "-o", tmp_path / "out.mrg", "--force", stdin=b"Dogs bark.\n" * 1200 + b"\0")
    assert result.status == 1 and "line 1201" in result.err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("out.mrg", "(X (XX earlier))\n")
    ]


def test_rejects_are_listed_until_they_are_mended(parse, tmp_path):
    good = b'{"text": "Dogs bark."}\n'
    result = parse("-", "-o", tmp_path / "out.mrg", stdin=good + b"{oops\n" + good)
    assert result.status == 3 and "out.mrg.rejects.tsv" in result.err
    assert "standard input\t2\tnot JSON" in (tmp_path / "out.mrg.rejects.tsv").read_text()
    assert len(leaves((tmp_path / "out.mrg").read_text())) == 2
    assert parse("-", "-o", tmp_path / "out.mrg", stdin=good).status == 0
    assert not (tmp_path / "out.mrg.rejects.tsv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: cannot be read"),
        ([SAMPLE_FILE, "--format", "spacy"], "is binary"),
        ([SAMPLE_FILE, "--workers", "2", "--scheduler", "x"], "not both"),
        ([SAMPLE_FILE, "--encoding", "klingon"], "no encoding called"),
    ],
)
def test_mistakes_are_messages(parse, arguments, message):
    result = parse(*arguments)
    assert result.status == 1 and message in result.err and not result.out


def test_the_input_is_never_written_over(parse, tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT)
    assert "is the input" in parse(tmp_path / "a.txt", "-o", tmp_path / "a.txt").err
    assert "lies in it" in parse(tmp_path, "-o", f"{tmp_path}/out/").err


def test_empty_input_is_an_error(parse):
    result = parse("-", stdin=b" \n")
    assert (result.status, result.out) == (1, "") and "standard input: it has no text" in result.err


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("古いフェリーは夜明け前に港を出た。誰もそれを見なかった。", "looks unsegmented"),
        ("Старый паром вышел из гавани до рассвета.", "words are unknown to"),
    ],
)
def test_text_that_will_parse_badly_gets_a_warning(parse, text, warning):
    result = parse("-", "--lang", "en", stdin=text.encode())
    assert result.status == 0 and result.out and warning in result.err


def test_tokens_need_no_segmenter(ranked):
    result = headsup(
        "parse",
        "-",
        "--lang",
        "th",
        "--input-format",
        "tokens",
        *ranked,
        stdin="개 가 짖는다".encode(),
    )
    assert leaves(result.out) == [["개", "가", "짖는다"]]


CHINESE = "我们喜欢北京。"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_chinese_is_cut_into_words(ranked):
    pytest.importorskip("jieba", reason="jieba is not installed")
    result = headsup("parse", "-", "--lang", "zh", *ranked, stdin=CHINESE.encode())
    assert leaves(result.out) == [["我们", "喜欢", "北京", "。"]]


def test_without_a_chinese_segmenter_the_message_names_one(ranked, monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    result = headsup("parse", "-", "--lang", "zh", *ranked, stdin=CHINESE.encode())
    assert result.status == 1 and "pip install jieba" in result.err


@pytest.mark.filterwarnings("ignore:No cues")
def test_a_pipeline_of_chinese_characters_gets_a_warning(tiny_pipeline, monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    nlp = spacy.blank("zh")
    nlp.add_pipe("headsup_parser", source=spacy.load(tiny_pipeline))
    with pytest.warns(UserWarning, match="characters, not words"):
        nlp(CHINESE)


def test_korean_needs_no_segmenter(ranked, monkeypatch):
    monkeypatch.setitem(sys.modules, "natto", None)
    result = headsup("parse", "-", "--lang", "ko", *ranked, stdin="개가 짖는다.".encode())
    assert leaves(result.out) == [["개가", "짖는다", "."]]


def test_cues_are_counted_for_a_language_without_them(ranked):
    little = headsup("parse", "-", "--lang", "fr", *ranked, stdin=TEXT)
    assert "cues" in little.err and len(leaves(little.out)) == 2
    words = SAMPLE_TEXT.split()
    lines = [" ".join(words[n % 400 :: 7 + n // 400][:8]) + "." for n in range(1200)]
    enough = headsup(
        "parse",
        "-",
        "--lang",
        "fr",
        "--lines",
        "sentence",
        *ranked,
        stdin="\n".join(lines).encode(),
    )
    assert "cues" not in enough.err and len(leaves(enough.out)) == 1200


def test_the_vocabulary_does_not_grow_with_the_corpus(tiny_pipeline):
    pipelines = Pipelines(ParserOptions(pipeline=tiny_pipeline))
    nlp = pipelines.for_record(Record("a", 1, "")).nlp
    parse_batch = BatchParser(pipelines, OutputFormat.spacy)
    sizes = []
    for n in range(3):
        parsed = parse_batch(Batch([Record("a", 1, f"Word{n}x{m} is new.", {}) for m in range(50)]))
        sizes.append(len(nlp.vocab.strings))
        doc = next(DocBin().from_bytes(parsed.data).get_docs(spacy.blank("en").vocab))
        assert next(doc.sents)._.tree.leaves() == [f"Word{n}x0", "is", "new", "."]
    assert sizes[2] == sizes[1]
