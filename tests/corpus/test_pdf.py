import io
import re
import textwrap
import unicodedata
import zlib

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from spacy_headsup.corpus import pdf as reader
from spacy_headsup.errors import InputError
from tests.corpus import essay
from tests.corpus.documents import read, read_pdfs_in_process, texts

FIRST, SECOND = essay.PARAGRAPHS[0], essay.PARAGRAPHS[3]


@pytest.fixture
def file(tmp_path, monkeypatch):
    read_pdfs_in_process(monkeypatch)
    return tmp_path / "a.pdf"


def pdf(*pages):
    """Each page is a function that draws it."""
    canvas = Canvas(data := io.BytesIO())
    for draw in pages:
        canvas.setFont("Helvetica", 12)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def write(canvas, text, top, size=12, left=72, width=60):
    """What stands between two ^ is raised."""
    for row, line in enumerate(textwrap.wrap(text, width, break_on_hyphens=False)):
        drawn = canvas.beginText(left, top - 1.2 * size * row)
        for at, piece in enumerate(line.split("^")):
            drawn.setFont("Helvetica", size * (0.65 if at % 2 else 1))
            drawn.setRise(at % 2 * size / 3)
            drawn.textOut(piece)
        canvas.drawText(drawn)


def test_smaller_type_at_the_foot_of_a_page_is_kept(file):
    def page(canvas):
        write(canvas, FIRST, 700)
        write(canvas, SECOND, 100, size=11)
        write(canvas, "2 cups are enough.", 50, size=10)

    assert texts(file, pdf(page)) == [FIRST, SECOND, "2 cups are enough."]


def test_a_note_is_known_by_its_mark_and_may_go_on_overleaf(file):
    def first(canvas):
        write(canvas, "The mill of 1912^1^ has 80 m^2^ and 10^6^ bricks, and it stands on the", 150)
        write(canvas, "^1^ It may be older than the", 110, size=10)

    def second(canvas):
        write(canvas, "bank of the river.", 700)
        write(canvas, "records say.", 110, size=10)

    [record], left_out = read(file, pdf(first, second))
    wanted = "The mill of 1912 has 80 m² and 10⁶ bricks, and it stands on the bank of the river."
    assert (record.text, left_out) == (wanted, {"note marks": 1, "lines of notes": 2})


@pytest.mark.parametrize(("shown", "drawn"), [(90, 0), (270, 0), (90, 90), (0, 90), (0, 180)])
def test_a_turned_page_is_read_upright(file, shown, drawn):
    def page(canvas):
        canvas.setPageRotation(shown)
        canvas.translate(300, 300)
        canvas.rotate(drawn)
        write(canvas, FIRST, 100, left=-200)
        write(canvas, SECOND, 0, left=-200)

    assert texts(file, pdf(page)) == [FIRST, SECOND]


def test_two_columns_are_read_in_turn(file):
    def page(canvas):
        start, middle, end = FIRST.partition("that it")
        write(canvas, start, 700, width=30)
        write(canvas, middle + end, 700, left=320, width=30)

    assert texts(file, pdf(page)) == [FIRST]


@pytest.mark.parametrize("left", [45, 500])
def test_line_numbers_are_left_out(file, left):
    def page(canvas):
        for row, line in enumerate(textwrap.wrap(SECOND, 40)):
            canvas.drawString(left, 700 - 15 * row, str(row + 8))
            canvas.drawString(72, 700 - 15 * row, line)

    [record], left_out = read(file, pdf(page))
    assert (record.text, left_out) == (SECOND, {"line numbers": 4})


def test_a_column_of_figures_is_kept(file):
    def page(canvas):
        for row, year in enumerate(["1912", "1913", "1914"]):
            canvas.drawString(45, 700 - 15 * row, year)
            canvas.drawString(100, 700 - 15 * row, "It burned.")

    assert " ".join(texts(file, pdf(page))) == "1912 It burned. 1913 It burned. 1914 It burned."


@pytest.mark.parametrize("angle", [45, 0])
def test_a_watermark_does_not_part_a_sentence(file, angle):
    def page(text, top):
        def draw(canvas):
            write(canvas, text, top)
            canvas.translate(170, 300)
            canvas.rotate(angle)
            write(canvas, "DRAFT", 0, size=70)

        return draw

    start, middle, end = FIRST.partition("that it")
    [record], left_out = read(file, pdf(page(start, 150), page(middle + end, 700)))
    assert (record.text, sum(left_out.values())) == (FIRST, 2)


def test_a_file_that_needs_no_password_to_open_is_read(file):
    locked = essay.pdf(encrypt=StandardEncryption("", "owner", canPrint=0))
    assert texts(file, locked) == texts(file, essay.pdf())


def test_numbered_chapters_are_no_running_header(file):
    def page(number):
        return lambda canvas: (
            write(canvas, f"Chapter {number}", 790, 18),
            write(canvas, FIRST, 700),
        )

    assert texts(file, pdf(page(1), page(2))) == ["Chapter 1", FIRST, "Chapter 2", FIRST]


def test_overprinted_words_and_accents_drawn_apart(file):
    def page(canvas):
        left = 72
        for piece, shifts in (("I can´t see the ", [0]), ("old", [0, 0.3]), (" caf", [0])):
            for shift in shifts:
                canvas.drawString(left + shift, 700, piece)
            left += stringWidth(piece, "Helvetica", 12)
        canvas.addLiteral(f"BT /F1 12 Tf {left + 1} 700 Td [(\\264)416(e.)] TJ ET")

    assert texts(file, pdf(page)) == ["I can´t see the old café."]


def packed(content, letters=()):
    """Return a page in a font of even width, whose codes from 65 on stand for the letters."""
    pairs = (f"<{65 + at:02x}><{x.encode('utf-16-be').hex()}>" for at, x in enumerate(letters))
    streams = content, f"{len(letters)} beginbfchar {' '.join(pairs)} endbfchar"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 5 0 R"
        b"/Resources<</Font<</F 4 0 R>>>>>>",
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 6 0 R>>",
        *(
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(data), data)
            for data in (zlib.compress(stream.encode(), 1) for stream in streams)
        ),
    ]
    body = b"".join(b"%d 0 obj%s endobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>"


@pytest.mark.parametrize(
    ("pieces", "wanted"),
    [
        ('.|"|3.5%|-|ב| |עלה|"| |(|2015| |בשנת|)| |המחיר', 'המחיר (בשנת 2015) "עלה ב-3.5%".'),
        ("?|Google Maps| |על| |קראת| |,|ואתה", "ואתה, קראת על Google Maps?"),
        (".|الطلاب| |)|كل|(| |وصل", "وصل (كل) الطلاب."),
        ("They wrote |עולם| |שלום| on it|.", "They wrote שלום עולם on it."),
        ("They wrote |עולם| |שלום| (in Hebrew)|.", "They wrote שלום עולם (in Hebrew)."),
        (".|می\u200cرود| |او", "او می\u200cرود."),
        ("他说|：|“|建于|~|2015|~|年|。|”", "他说：“建于2015年。”"),
        (".|^1|תאים| |10|^6| |יש", "יש 10⁶ תאים."),
        ("It is |𝑥|.", "It is 𝑥."),
    ],
    ids=[
        "Hebrew",
        "Latin in Hebrew",
        "Arabic",
        "Hebrew in Latin",
        "a bracket after Hebrew",
        "Persian",
        "Chinese",
        "raised",
        "past U+FFFF",
    ],
)
def test_a_line_that_is_drawn_in_pieces_reads_as_it_was_written(file, pieces, wanted):
    """The pieces lie from left to right, as LibreOffice draws one for each font. ~ is a gap."""
    letters, drawn, left = [], [], 72
    for piece in pieces.split("|"):
        glyphs = re.findall("لا|[^^]", piece)
        font = "10 Tf 0" if piece[0] != "^" else "6 Tf 4"
        is_rtl = unicodedata.bidirectional(piece[0]) in ("R", "AL")
        codes = bytes(range(65 + len(letters), 65 + len(letters) + len(glyphs))).hex()
        letters += glyphs[::-1] if is_rtl else glyphs
        drawn += [f"BT /F {font} Ts {left} 500 Td <{codes}>Tj ET"] * (piece != "~")
        left += (3.6 if piece[0] == "^" else 6) * len(glyphs)
    assert texts(file, packed(" ".join(drawn), letters)) == [wanted]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("right_to_left.pdf", "הספרייה החדשה נפתחה בשנת 2015 ליד תחנת הרכבת."),
        ("devanagari.pdf", "बच्चों ने किताब पढ़ी और चिट्ठी लिखी।"),
    ],
)
def test_the_reported_files(shared_data, name, wanted):
    assert texts(shared_data.parent / "inputs" / "reported_3" / name) == [wanted]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_PAGES", 0, "over 0 pages"),
        pytest.param(
            *("MAX_MEMORY_BYTES", 100_000_000, "unpacks to over 100,000,000 bytes"),
            marks=pytest.mark.skipif("sys.platform != 'linux'", reason="only Linux enforces it"),
        ),
    ],
)
def test_a_file_past_a_limit_costs_only_itself(tmp_path, monkeypatch, limit, value, cause):
    file = tmp_path / "a.pdf"
    with monkeypatch.context() as patch, pytest.raises(InputError, match=cause):
        patch.setattr(reader, limit, value)
        read(file, packed("0 0 m 1 1 l S " * 1_000_000))
    assert texts(file, pdf(lambda canvas: write(canvas, FIRST, 700))) == [FIRST]
