"""An essay has the same measures however it was saved, and a bad file costs only itself."""

import csv
import io
import zipfile
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from spacy_headsup import HeadsupError
from spacy_headsup.processing.inputs import Corpus
from spacy_headsup.runs import Reading
from tests.corpus import essay
from tests.corpus.documents import read_pdfs_in_process
from tests.support import headsup

SMALL = "--method", "small", "--labels"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("essays").mkdir()


def rows(*arguments):
    result = headsup("measure", *arguments, *SMALL)
    return list(csv.DictReader(result.out.splitlines())), result


def test_every_form_of_an_essay_gives_one_row():
    for name, make in essay.FILES.items():
        Path("essays", name).write_bytes(make())
    Path("clean.txt").write_text("\n\n".join(essay.PARAGRAPHS), "utf-8")
    [clean], _ = rows("clean.txt")
    table, result = rows("essays")
    assert clean["sentences"] == str(essay.SENTENCES)
    assert table == [clean | {"file": name} for name in sorted(essay.FILES)]
    [told] = [line for line in result.err.splitlines() if line.startswith("Left out:")]
    for kind in ("deleted passages (2)", "comments (1)", "hidden passages (2)", "footers (9)"):
        assert kind in told
    for output in ("all.jsonl", "all.spacy"):
        headsup("parse", "essays", "-o", output, *SMALL)
        assert rows(output)[0] == table


def test_a_cell_with_a_clause_is_a_sentence():
    cells = "Ann | I stayed at home because it rained\nBo | We went to the sea and we swam"
    Path("a.md").write_text(f"Name | Answer\n--- | ---\n{cells}\n", "utf-8")
    [row], result = rows("a.md")
    assert (row["sentences"], result.err) == ("2", "Left out: headings and header lines (4).\n")


@pytest.mark.parametrize(
    "line", ["We left at dawn", "The mill closed.[2]", "“We never—”", "Go home"]
)
def test_a_line_with_a_clause_is_a_sentence(line):
    text = f"My Town\n\nIt is small.\n\n{line}\n\nThe old harbour\n\nIt is wet."
    Path("a.txt").write_text(text, "utf-8")
    [row], result = rows("a.txt")
    assert (row["sentences"], result.err) == ("3", "Left out: headings and header lines (2).\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    assert nlp(text)._.complexity["sentences"] == 3


@pytest.mark.parametrize("make", [essay.word, essay.pdf])
def test_a_document_with_no_suffix_is_known_by_its_content(make):
    Path("download").write_bytes(make())
    piped = headsup("parse", "-", *SMALL, stdin=make())
    assert "(NN library)" in piped.out and piped.out == headsup("parse", "download", *SMALL).out


def scan():
    canvas = Canvas(data := io.BytesIO())
    canvas.rect(10, 10, 100, 100)
    canvas.save()
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("b.pdf", scan, "may be a scan"),
        ("b.pdf", lambda: essay.pdf(encrypt="secret"), "encrypted"),
        ("b.pdf", lambda: essay.pdf()[:600], "damaged"),
        ("b.docx", lambda: essay.word()[:600], "damaged"),
        ("b.docx", lambda: bytes.fromhex("d0cf11e0a1b11ae1"), "encrypted"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_the_rest_are_read(name, make, cause):
    Path("essays", name).write_bytes(make())
    Path("essays", "c.txt").write_text("It rained.")
    table, result = rows("essays")
    assert [row["file"] for row in table] == ["c.txt"] and result.status == 3
    assert name in result.err and cause in result.err


@pytest.fixture(scope="module")
def unpacked_word():
    with zipfile.ZipFile(io.BytesIO(essay.word())) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


@pytest.mark.parametrize("suffix", ["docx", "pdf"])
@given(share=st.integers(0, 999), cut=st.integers(0, 30), junk=st.binary(max_size=3))
def test_a_damaged_document_gives_records_or_our_error(
    tmp_path_factory, unpacked_word, suffix, share, cut, junk
):
    def damaged(data):
        return data[: (at := share * len(data) // 1000)] + junk + data[at + cut :]

    file = tmp_path_factory.getbasetemp() / f"fuzzed.{suffix}"
    if suffix == "pdf":
        file.write_bytes(damaged(essay.pdf(pageCompression=0, invariant=1)))
    else:
        with zipfile.ZipFile(file, "w") as packed:
            for name, data in unpacked_word.items():
                packed.writestr(name, damaged(data) if name == "word/document.xml" else data)
    try:
        with pytest.MonkeyPatch.context() as patch:
            read_pdfs_in_process(patch)
            assert all(record.text for record in Corpus(str(file), Reading()))
    except HeadsupError as error:
        assert file.name in str(error)


def test_a_tables_own_id_file_and_line_are_not_taken_for_ours():
    Path("a.csv").write_text("id,file,line,text\n1,x,1,It rained.\n1,x,1,We left.\n")
    headsup("parse", "a.csv", "-o", "a.jsonl", *SMALL)
    for name, lines in (("a.csv", "23"), ("a.jsonl", "12")):
        places = [(row["file"], row["line"]) for row in rows(name, "--by", "record")[0]]
        assert places == [(name, line) for line in lines]


def test_a_linked_folder_is_read_once_and_hidden_files_are_counted():
    Path("other").mkdir()
    for name in ("essays/a.txt", "other/b.txt", "essays/.c.txt", "essays/~$d.docx"):
        Path(name).write_text("It rained.")
    for link, target in (("link", "../other"), ("more", "../other"), ("loop", ".")):
        Path("essays", link).symlink_to(target)
    table, result = rows("essays")
    assert [row["file"] for row in table] == ["a.txt", "link/b.txt"]
    assert result.err == "Left out: hidden files (2), links to what is read already (2).\n"


@pytest.mark.parametrize("form", ["brackets", "jsonl", "spacy"])
@pytest.mark.parametrize("other", ["title", "text"])
def test_our_shards_read_back_beside_their_rejects_whichever_field_was_parsed(form, other):
    Path("a.jsonl").write_text(f'{{"{other}": "A short one.", "body": "The cat sat."}}\n{{oops\n')
    headsup("parse", "a.jsonl", "--field", "body", "-o", "out/", "--format", form, *SMALL)
    found = headsup("search", "NP", "out")
    assert (found.status, found.out) == (0, "The cat\n") and "lists of rejects (1)" in found.err
