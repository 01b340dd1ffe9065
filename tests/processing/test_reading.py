import gzip
import json
import warnings

import pytest

from spacy_headsup.corpus.records import MAX_RECORD_CHARS, Record, Reject
from spacy_headsup.errors import InputError
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.formats.docbin import read_docbin
from spacy_headsup.processing.reading import InputFormat, Reading, read_records

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1"
TEXTS = ["The café closed, sadly.", "Nobody’s here."]


def conllu(*words):
    rows = (word if isinstance(word, tuple) else (word, "_") for word in words)
    return "".join(
        f"{n}\t{form}\t" + "_\t" * 7 + f"{misc}\n" for n, (form, misc) in enumerate(rows, 1)
    )


CLEAN = {
    "a.txt": "\n".join(TEXTS),
    "a.tok": "The café closed , sadly .\nNobody ’s here .\n",
    "a.jsonl": "".join(json.dumps({"text": t}, ensure_ascii=False) + "\n" for t in TEXTS),
    "a.csv": f'id,text\n1,"{TEXTS[0]}"\n2,{TEXTS[1]}\n',
    "a.tsv": f"id\ttext\n1\t{TEXTS[0]}\n2\t{TEXTS[1]}\n",
    "a.conllu": conllu("The", "café", "closed", ",", "sadly", ".")
    + "\n"
    + conllu("Nobody", "’s", "here", "."),
    "a.mrg": "(S (NP (DT The) (NN café)) (VBD closed) (, ,) (RB sadly) (. .))\n"
    "(S (NN Nobody)\n  (VP (VBZ ’s) (-NONE- *T*) (RB here)) (. .))\n",
}
SAVED = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings(action="ignore"):
            return list(read_records(str(tmp_path / name), Reading(**options), read_docbin))

    return read


def texts(items):
    return [item.text if isinstance(item, Record) else item.line for item in items]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_files_as_people_save_them(read, name, saved):
    assert texts(read(name + ".gz" * (saved == "gzip"), SAVED[saved](CLEAN[name]))) == TEXTS


@pytest.mark.parametrize("name", ["a.jsonl", "a.conllu", "a.mrg"])
def test_content_gives_the_format_away(read, name):
    assert texts(read("a.txt", CLEAN[name])) == TEXTS


@pytest.mark.parametrize("line", ["(Applause.) Thank you.", "(a) (b) and (c)", "{not json}"])
def test_prose_is_not_taken_for_another_format(read, line):
    assert texts(read("a.txt", line)) == [line]


def test_the_format_can_be_told(read):
    assert texts(read("a.jsonl", CLEAN["a.csv"], input_format=InputFormat.csv)) == TEXTS


@pytest.mark.parametrize(
    "table",
    [
        "id;text\n1;{}\n2;{}",
        "sep=;\nid;text\n1;{}\n2;{}",
        'Reviews, 2024\n\nID, Text \n1, "{}"\n,\n\n2,{}',
        'Text\nid,text\n1,"{}"\n2,{}',
        'id,text,,\n1,"{}",,\nid,text,,\n2,{},,',
        "text\n{}\n{}",
        'Review,,Values\nid,text,stars\n1,"{}",3\n2,{},4',
        'Author,Bo\n\nid,text\n1,"{}"\n2,{}',
        "id\tTEXT\n1\t{}\n2\t{}",
    ],
)
def test_tables_as_spreadsheets_save_them(read, table):
    assert texts(read("a.csv", table.format(*TEXTS))) == TEXTS


def test_a_column_is_chosen_by_name_or_by_number(read):
    assert read("a.csv", "id,body\n7,Hi\n", field="body")[0].fields == {"id": "7", "body": "Hi"}
    assert texts(read("a.tsv", "7\tHi\n8\tHo\n", field="2")) == ["Hi", "Ho"]
    assert texts(read("a.csv", "2;Hi, you\n3;Ho\n4;Ha, ha\n", field="2"))[:2] == ["Hi, you", "Ho"]
    assert texts(read("a.csv", "0,1\nHi,Ho\n", field="1")) == ["Ho"]


def test_a_no_break_space_parts_tokens_only_where_nothing_else_does(read):
    records = read("a.tok", "2\xa01/2 cups\nDogs\xa0bark\n")
    assert [r.sentence.tokens for r in records] == [("2\xa01/2", "cups"), ("Dogs", "bark")]


def test_a_cell_may_hold_line_ends_and_quotes(read):
    assert texts(read("a.csv", 'id,text\n1,"A ""b""\n\nc"\n2,d')) == ['A "b"\n\nc', "d"]


def test_a_bad_row_costs_only_itself(read):
    table = 'id,text\n1,"open\n2,fine\n3,one, two\n4\n5,"good, too"\n'
    assert texts(read("a.csv", table)) == [2, "fine", 4, 5, "good, too"]


def test_quotes_in_unquoted_tsv_are_text(read):
    cells = ['"Go," she said.', '"It starts here.', 'It ends here."']
    assert texts(read("a.tsv", "id\ttext\n" + "".join(f"1\t{c}\n" for c in cells))) == cells


def test_bad_jsonl_lines_are_rejected_in_order(read):
    bad = [
        '{"text": ',
        "[1]",
        '{"id": 1}',
        '{"text": null}',
        '{"text": "\\ud83d"}',
        "\0",
        "[" * 10**5,
    ]
    items = read("a.jsonl", "\n".join(['{"Text": "a"}', *bad, '{"text": ["b", "c"]}']))
    assert texts(items) == ["a", *range(2, 9), "b c"]
    assert len({item.reason for item in items[1:-1]}) == len(bad)


def test_a_record_past_the_limit_is_rejected(read):
    records = [json.dumps({"text": "a" * size}) for size in (MAX_RECORD_CHARS + 1, 1)]
    reject, record = read("a.jsonl", "\n".join(records))
    assert "5,000,000" in reject.reason and record.text == "a"


@pytest.mark.parametrize(
    ("misc", "text"),
    [
        ("CorrectSpaceAfter=No", "a lot"),
        ("Note=SpaceAfter=No", "a lot"),
        ("Gloss=one|SpaceAfter=No|Lang=en", "alot"),
    ],
)
def test_conllu_has_no_space_only_where_that_field_says_so(read, misc, text):
    [record] = read("a.conllu", conllu(("a", misc), "lot"))
    assert record.text == text


@pytest.mark.parametrize("space", [" ", "   ", "\xa0"])
def test_a_row_of_white_space_in_conllu_is_no_word(read, tmp_path, space):
    rows = [("1", "Growers", 2), ("2", space, 4), ("3-4", "singso", "_"), ("3", "sing", 4)]
    rows += [("4", "so", 0)]
    text = "".join(f"{n}\t{form}\t_\t_\t_\t_\t{to}\t_\t_\tSpaceAfter=No\n" for n, form, to in rows)
    [record] = read("a.conllu", text + "\n" + conllu(space).replace("_", "0"))
    assert (record.text, record.sentence.tokens) == ("Growers singso", ("Growers", "sing", "so"))
    [gold] = read_conllu(tmp_path / "a.conllu")
    assert (gold.tree.arcs.heads, gold.contractions) == ((2, 2, None), ((1, 3, "singso"),))


def test_conllu_keeps_ids_and_spacing_and_skips_what_is_no_word(read):
    rest = "\t_" * 8 + "\n"
    rows = conllu("I", "do", ("n't", "SpaceAfter=No"), "!").splitlines(keepends=True)
    good = f"# sent_id = s1\n# text = I don't!\n{rows[0]}2-3\tdon't{rest[:-2]}SpaceAfter=No\n"
    good += f"{rows[1]}2.1\tghost{rest}{rows[2]}{rows[3]}"
    reject, record = read("a.conllu", f"1 Dogs _ _\n\n{good}")
    assert (type(reject), reject.line) == (Reject, 1)
    assert record.fields == {"id": "s1", "text": "I don't!"}
    assert record.sentence.tokens == ("I", "do", "n't", "!")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Title\nid;body\n1;Hi\n2;Ho", "no column 'text'.*'id', 'body'.*--field"),
        ("a.csv", "text,Text\na,b", "2 columns are called"),
        ("a.jsonl", '{"body": "Hi"}', "no field 'text'.*'body'.*--field"),
        ("a.json", '[\n {"text": "Hi"}\n]', "one JSON document"),
        ("a.xlsx", "PK", "Save the table as CSV"),
        ("a.txt", PNG, "not text"),
        ("a.txt", "古いフェリー".encode("shift_jis") + "港を出た".encode("euc_jp"), "encoding"),
        ("a.txt.gz", gzip.compress(b"Dogs bark. " * 99)[:-9], "damaged"),
        ("a.mrg", "Dogs bark.", "no bracketed trees"),
        ("a.spacy", "Dogs bark.", "not a DocBin"),
    ],
    # gzip's bytes hold the time, and test processes must agree on the names.
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_a_folder_goes_on_past_a_bad_file(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, data in {"a.png": PNG, ".hidden": b"No.", "sub/b.txt": b"\nYes."}.items():
        (tmp_path / name).write_bytes(data)
    reject, record = read_records(str(tmp_path), Reading(), read_docbin)
    assert reject.file.endswith("a.png")
    assert record.fields == {"id": 1, "file": "sub/b.txt", "line": 2, "text": "Yes."}


def test_all_of_the_raw_text_reads(shared_data):
    with pytest.warns(match="2005-Bush.txt.*Windows-1252"):
        items = list(read_records(str(shared_data / "raw_en"), Reading(), read_docbin))
    assert all(isinstance(item, Record) and "\ufeff" not in item.text for item in items)
    in_corpus = (item for item in items if "/" in item.fields["file"])
    assert sum(len(item.text.split()) for item in in_corpus) == pytest.approx(1_413_966, abs=400)
