import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.corpus import html, plain
from spacy_headsup.corpus.records import Lookahead
from spacy_headsup.errors import HeadsupError, InputError
from spacy_headsup.pipeline.sentences import sentence_spans
from spacy_headsup.processing.inputs import Corpus
from spacy_headsup.processing.reading import InputFormat
from spacy_headsup.runs import Reading
from tests.corpus.documents import read_pdfs_in_process
from tests.support import SHARED


@pytest.fixture(scope="module")
def sentences():
    nlp = spacy.blank("en")
    return lambda text: [" ".join(span.text.split()) for span in sentence_spans(nlp(text))]


@pytest.fixture
def read(tmp_path):
    """Return a file's records, with a # before each heading."""

    def read(name, text, **reading):
        (tmp_path / name).write_text(text, "utf-8")
        records = Corpus(str(tmp_path / name), Reading(**reading))
        return ["#" * record.is_heading + record.text for record in records]

    return read


@pytest.mark.parametrize(
    "marked",
    [
        "It weighs 3 lbs. and costs approx. $20. |Pay by Friday.",
        "It weighs 3 lbs. |Lift it gently.",
        "See Fig. 2 and No. 5, as Li et al. do. |I said no. |Then I left.",
        "We left at 5 p.m. |The shop was shut, e.g. The Mill, by 6 p.m. Monday.",
        "He works at Acme Inc. |They like Mr. Will A. May.",
        '"Why?" she asked. |"Go." |He went.',
        'he said "go." |then he left. |it was late.',
        "(Applause.) |well, yes. |We try (really!) to help.",
        "I like it. |it is good.",
        "How many? |12. |That is all.",
        "Bring these:\n|- a coat\n|- a map that\n  shows Wales\n|Thanks for that.",
        "1. Open it.\n|2. Shut it\n|3) Lock it",
        "We came on May\n5. |It rained.",
        "Al wrote:\n|> It is late.\n|I know.",
        "The dose was\n> 5 mg in all.",
        "It has vitamin C. |They keep. |Ann T. Marsh grew them for Al J. May.",
        '"Where?" Nadia asked. |"Look!" I shouted. |"Why?" |He said nothing.',
        "Al Hale Sr. owns it. |He waited . . . and sold it. |We saw Oklahoma! at school.",
        "I love Paris! |it is big.",
        "Do so. |1. Rinse it. |2. Boil it.",
        "Do so: 1. Rinse it. |2. Boil it.",
        "My Holiday\n|We went to the coast for a week in July.",
        "When\nI went to the coast for a week in July, it rained.",
        "We went to the coast of\nWales for a week in July.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(sentences, marked):
    assert sentences(marked.replace("|", "")) == [" ".join(s.split()) for s in marked.split("|")]


def test_a_mail_is_read_without_its_quote_marks(read):
    mail = "Do this:\n- wash it\n- dry it\n\nAl wrote:\n> It was left in\n> the hall.\n>> Where?\n"
    wanted = [
        "Do this:",
        "- wash it",
        "- dry it",
        "Al wrote:",
        "It was left in the hall.",
        "Where?",
    ]
    assert read("a.txt", mail) == wanted
    assert " ".join(read("a.txt", mail, input_format="text")).count(">") == 4


def test_a_short_line_over_prose_is_a_heading(read):
    essay = "My Town\n\nIt is small.\n\n2. Shops\n\nWe have two.\n\n1. Bread\n2. Fish\n\nCome soon"
    assert [text for text in read("a.txt", essay) if text[0] == "#"] == [
        "#My Town",
        "#2. Shops",
        "#Come soon",
    ]
    assert read("a.txt", "Well I went\nYou did\nYes") == ["Well I went", "You did", "Yes"]


@given(st.text("aC. \n>-", max_size=80))
def test_offsets_lead_back_to_the_file(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain, "PARAGRAPH_CHARS", 9)
        for layout in plain.Lines:
            lines, last = Lookahead(text.split("\n"), len), -1
            for record in plain.read_plain("a", lines, layout, unquote=True):
                for at, character in enumerate(record.text):
                    if character != " ":
                        start, end = record.in_file(at, at + 1)
                        assert text[start:end] == character and start > last
                        last = start


MARKDOWN = """---
title: Notes
---
Tea
===
[![badge](b.svg)](ci) `only code`

Boil *the* [water](w.html "title") &amp; run `brew`
now.

    indented = code

> - Quoted item
>   goes on

<div><script>var a = "<p>no</p>";</script>Raw text.</div>

| Size | It holds two cups. |
| --- | --- |
"""


def test_markdown_gives_its_prose(read, tmp_path):
    assert read("a.MD", MARKDOWN) == [
        *("#Tea", "Boil the water & run brew now.", "Quoted item goes on", "Raw text."),
        *("#Size", "It holds two cups."),
    ]
    assert [record.line for record in Corpus(str(tmp_path / "a.MD"), Reading())] == [
        4,
        8,
        13,
        16,
        18,
        18,
    ]
    assert "indented = code" in " ".join(read("a.MD", MARKDOWN, input_format="text"))


PAGE = """<!DOCTYPE html><title>Tab</title><style>p {}</style><nav><a>Home</a></nav>
<h2>The <b>mi</b>ll</h2><!-- a <p>comment</p> -->
<P>It   burned<br>down &lt;fast&gt;.<br> <br>Sad.<p>No end tag
<div hidden><div>Not</div> shown</div><pre>x = 1</pre>
<ul><li>One<ul><li>Two</ul></ul><p><ruby>港<rt>みなと</ruby>を
出た"""


@pytest.mark.parametrize("name", ["a.html", "a.htm", "saved"])
def test_html_gives_its_prose(read, tmp_path, name):
    wanted = [
        "#The mill",
        "It burned\ndown <fast>.",
        "Sad.",
        "#No end tag",
        "One",
        "Two",
        "#港を出た",
    ]
    assert read(name, PAGE) == wanted
    assert [record.line for record in Corpus(str(tmp_path / name), Reading())] == [
        2,
        3,
        3,
        3,
        5,
        5,
        5,
    ]


@pytest.mark.parametrize(
    ("page", "wanted", "told"),
    [
        ("<p>Kept.</p><script>lost", "Kept.", "scripts and styles (1)"),
        ("<p>Kept.</p>" + "<!-- lost" * 50_000, "Kept.", "comments (1)"),
        ("<p>Kept.</p><nav>lost", "Kept.", "menus and controls (1)"),
        ("<p hidden>No<p>Kept.<p style='DISPLAY : none'>No", "Kept.", "hidden passages (2)"),
        (
            "<style>.a{display:none} .a.b{display:block}</style><p class=a>No<p class='a b'>Kept.",
            "Kept.",
            "scripts and styles (1), hidden passages (1)",
        ),
        ("<p>The 19<sup>th</sup> war<sup>2</sup> ended.", "The 19th war ended.", "note marks (1)"),
        ("<p>We <del>goed</del><ins>went</ins>.", "We went.", "deleted passages (1)"),
        (
            "<pre>We left at\ndawn.</pre><pre>x = f(1).</pre>",
            "We left at dawn.",
            "blocks of code (1)",
        ),
        ("<p>An inter-\nnational fair.</p></html>\n", "An international fair.", ""),
    ],
    ids=lambda value: value[:20],
)
def test_what_a_page_leaves_out_is_counted(read, capsys, page, wanted, told):
    assert read("a.html", page) == [wanted]
    assert capsys.readouterr().err == (told and f"Left out: {told}.\n")


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("a.md", "\tWe left at dawn today.\n", ""),
        ("a.md", "```\nWe left at dawn today.\n", ""),
        ("a.md", "We left at dawn today.\n```sh\nls\n\nIt is lost.", "blocks of code (1)"),
        ("a.md", "\n---\n# A note\nmy title: A\n...\nWe left at dawn today.", "front matter (1)"),
        ("a.txt", "---\ntitle: A\n---\nWe left at dawn today.", "front matter (1)"),
        ("a.md", "We left[^a] at dawn today.\n\n[^a]: Ibid.", "note marks (1), notes (1)"),
        ("a.md", "> [!NOTE]\n> We left at dawn today.\n\n$$\nx\n$$", "formulas (1)"),
        ("a.md", "- [x] We left at dawn today.", ""),
    ],
)
def test_what_markdown_leaves_out_is_counted(read, capsys, name, text, told):
    assert read(name, text) == ["We left at dawn today."]
    assert capsys.readouterr().err == (told and f"Left out: {told}.\n")


@pytest.mark.parametrize(
    ("meta", "encoding", "text"),
    [
        ("charset=windows-1251", "cp1251", "Мост старый."),
        ('http-equiv=content-type content="text/html; charset=Shift_JIS"', "sjis", "港を出た。"),
        ("charset=iso-8859-1", "cp1252", "It’s a café."),
        ("charset=iso-8859-2", "utf-8-sig", "Łódź."),
    ],
)
@pytest.mark.parametrize("name", ["a.html", "saved"])
def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path, name, meta, encoding, text):
    (tmp_path / name).write_text(f"<html><meta {meta}><p>{text}", encoding)
    assert [record.text for record in Corpus(str(tmp_path / name), Reading())] == [text]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("inter-\nnational", "international"),
        ("well-\nknown", "well-known"),
        ("photo\xad\nsynthetic", "photo\xadsynthetic"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("crenel-\nlated", "crenellated"),
        ("co-operation and co-\noperation", "co-operation and co-operation"),
    ],
)
def test_a_word_that_a_line_end_broke_is_whole_again(read, broken, whole):
    assert read("a.txt", f"We saw the {broken} fair.") == [f"We saw the {whole} fair."]


PIECES = [
    *("<p>", "</p>", "<pre>", "<sup>", "<td>", "<br>", "<!--", "-->", "<style>", "p{display:none}"),
    *("</style>", "<code>", "</code>", "<?x ?>", "<b hidden>", "<meta charset=x>", "&#0;", "\x01"),
    *("\n", "\n\n", "\t", "---", "```", "$$", "[^1]", "[^1]:", "> ", "- ", "a: b", "|", "-", " "),
    *("Go", "on.", '"', ",", "{", '{"text": "A."}', "1\ta\t_\t_\t_\t_\t0\t_\t_\t_", "(S (A b))"),
]


@pytest.mark.filterwarnings("ignore::spacy_headsup.HeadsupWarning")
@pytest.mark.parametrize("kind", InputFormat)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_records_or_our_error_however_it_is_saved(tmp_path_factory, kind, text):
    def outcome(data):
        (file := tmp_path_factory.getbasetemp() / "fuzzed").write_bytes(data)
        try:
            with pytest.MonkeyPatch.context() as patch:
                read_pdfs_in_process(patch)
                return list(Corpus(str(file), Reading(input_format=kind)))
        except HeadsupError:
            return None

    assert outcome(text.encode()) == outcome(text.replace("\n", "\r\n").encode("utf-16"))


def test_a_huge_document_is_refused(read, monkeypatch):
    monkeypatch.setattr(html, "MAX_DOCUMENT_CHARS", 10)
    with pytest.raises(InputError, match="Split it"):
        read("a.md", "word\n" * 5)


def test_the_reported_mail(shared_data, sentences):
    records = Corpus(str(SHARED / "inputs" / "documents" / "mail.txt"), Reading())
    found = [sentence for record in records for sentence in sentences(record.text)]
    assert len(found) == 14 and found[2].startswith("It weighs") and found[2].endswith("$30.")
    assert found[-3].endswith("wrote:") and "warehouse yesterday" in found[-1]
