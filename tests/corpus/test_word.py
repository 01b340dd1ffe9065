import io
import zipfile

import pytest

from spacy_headsup.corpus import word
from spacy_headsup.errors import InputError
from tests.corpus.documents import read, texts

SCHEMAS = "http://schemas.openxmlformats.org"
USUAL = f"{SCHEMAS}/wordprocessingml/2006/main", f"{SCHEMAS}/officeDocument/2006/relationships"
STRICT = (
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)
STYLES = {
    "H1": '<w:name w:val="heading 1"/>',
    "Chapter": '<w:basedOn w:val="H1"/>',
    "Listed": '<w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr>',
    "Secret": "<w:rPr><w:vanish/></w:rPr>",
    "Answer": '<w:basedOn w:val="Secret"/>',
    "Struck": "<w:rPr><w:strike/></w:rPr>",
    "Loop": '<w:basedOn w:val="Loop"/>',
    "Mark": '<w:name w:val="footnote reference"/>',
}
RAISED = '<w:vertAlign w:val="superscript"/>'


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style="Normal", settings=""):
    inside = "".join(piece if piece[0] == "<" else run(piece) for piece in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{inside}</w:p>'


def docx(body, names=USUAL, link='Target="NULL"', prolog="", **parts):
    def links(kind, target):
        one = f'<Relationship Id="r1" Type="{names[1]}/{kind}" {target}/>'
        return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{one}</Relationships>'

    spaces = f'xmlns:w="{names[0]}" xmlns:r="{names[1]}" xmlns:v="urn:schemas-microsoft-com:vml"'
    spaces += f' xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
    styles = "".join(f'<w:style w:styleId="{name}">{xml}</w:style>' for name, xml in STYLES.items())
    parts |= {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/vnd.openxmlformats-officedocument.'
        'wordprocessingml.document.main+xml"/><Default Extension="png" ContentType="image/png"/>'
        '<Override PartName="/word/styles.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.wordprocessingml.styles+xml"/></Types>',
        "_rels/.rels": links("officeDocument", 'Target="word/document.xml"'),
        "word/_rels/document.xml.rels": links("styles", 'Target="styles.xml"')
        if link is None
        else links("image", link),
        "word/styles.xml": f"<w:styles {spaces}>{styles}</w:styles>",
        "word/document.xml": f"{prolog}<w:document {spaces}><w:body>{body}</w:body></w:document>",
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.docx"


DELETED_END, DROP_CAP = "<w:rPr><w:del/></w:rPr>", '<w:framePr w:dropCap="drop"/>'
SYMBOL = '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'
BREAK = "<w:r><w:br/></w:r>"
RUBY = f"<w:r><w:ruby><w:rt>{run('fo')}</w:rt><w:rubyBase>{run('four')}</w:rubyBase></w:ruby></w:r>"
READ = {
    "symbol": (paragraph("Add 5 ", SYMBOL, "g."), "Add 5 μg."),
    "font Symbol": (
        paragraph("Add 5 ", run("m", '<w:rFonts w:ascii="Symbol"/>'), "g."),
        "Add 5 μg.",
    ),
    "ptab": (paragraph("We", "<w:r><w:ptab/></w:r>", "left."), "We left."),
    "line break": (paragraph("I am Bo", BREAK, "I like tea"), "I am Bo\nI like tea"),
    "broken word": (paragraph("It is inter-", BREAK, "national."), "It is international."),
    "page break": (paragraph("We", '<w:r><w:br w:type="page"/></w:r>', "left."), "We\nleft."),
    "last end deleted": (paragraph("We left.", settings=DELETED_END), "We left."),
    "end deleted": (paragraph("We ", settings=DELETED_END) + paragraph("left."), "We left."),
    "drop cap": (paragraph("W", settings=DROP_CAP) + paragraph("e left."), "We left."),
    "shown again": (
        paragraph(run("We left.", '<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>')),
        "We left.",
    ),
    "once hidden": (
        paragraph(run("We left.", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>")),
        "We left.",
    ),
    "looping style": (paragraph("We left.", style="Loop"), "We left."),
    "field": (
        paragraph("See ", f"<w:fldSimple>{run('Table 2')}</w:fldSimple>", "."),
        "See Table 2.",
    ),
    "link": (paragraph(f'<w:hyperlink r:id="none">{run("Go.")}</w:hyperlink>'), "Go."),
    "ruby": (paragraph("It is ", RUBY, "."), "It is four."),
    "markup": (paragraph("Type &lt;p&gt; &amp;amp; go."), "Type <p> &amp; go."),
    "exponent": (
        paragraph("10", run("−", RAISED), run("3", RAISED), " is small."),
        "10⁻³ is small.",
    ),
    "note mark": (paragraph("In 1912", run("3", '<w:rStyle w:val="Mark"/>'), "."), "In 1912."),
}


@pytest.mark.parametrize(("body", "wanted"), READ.values(), ids=READ)
def test_a_paragraph_reads_as_word_shows_it(file, body, wanted):
    assert texts(file, docx(body, link=None)) == [wanted]


PLACEHOLDER = f"<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click.')}</w:sdtContent>"
LEFT_OUT = [
    (paragraph("No.", style="Secret"), "hidden passages"),
    (paragraph("No.", style="Answer"), "hidden passages"),
    (paragraph(run("No.", '<w:rStyle w:val="Answer"/>')), "hidden passages"),
    (paragraph("No.", style="Struck"), "deleted passages"),
    (paragraph(f"<w:moveFrom>{run('No.')}</w:moveFrom>"), "deleted passages"),
    (paragraph(f"<w:sdt>{PLACEHOLDER}</w:sdt>"), "empty form fields"),
    ('<w:altChunk r:id="r1"/>', "embedded documents"),
]


@pytest.mark.parametrize(("body", "kind"), LEFT_OUT, ids=range(len(LEFT_OUT)))
def test_what_is_no_prose_is_counted(file, body, kind):
    records, left_out = read(file, docx(paragraph("We left.") + body, link=None))
    assert ([record.text for record in records], left_out) == (["We left."], {kind: 1})


def test_headings_items_cells_and_text_boxes_have_their_paragraphs_numbers(file):
    box = f"<w:txbxContent>{paragraph('It is boxed.')}</w:txbxContent>"
    copies = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = [
        paragraph("It begins.", style="Chapter"),
        "<w:p/>",
        paragraph("Red apples", style="Listed"),
        paragraph(
            "We ", f"<w:r><mc:AlternateContent>{copies}</mc:AlternateContent></w:r>", "left."
        ),
        f"<w:tbl><w:tr><w:tc>{paragraph('size')}</w:tc></w:tr></w:tbl>",
    ]
    records, _ = read(file, docx("".join(body), link=None))
    assert [
        (record.line, record.text, record.is_heading, record.is_item) for record in records
    ] == [
        (1, "It begins.", True, False),
        (3, "Red apples", False, True),
        (4, "We left.", False, False),
        (5, "It is boxed.", False, False),
        (6, "size", True, False),
    ]


@pytest.mark.parametrize("names", [USUAL, STRICT], ids=["usual", "strict"])
def test_a_file_with_a_dangling_link_is_read(file, names):
    assert texts(file, docx(paragraph("We left."), names)) == ["We left."]


def test_a_document_opens_no_other_file_and_brings_no_map_of_styles(file, tmp_path):
    (other := tmp_path / "other.txt").write_text("It is private.")
    link = f'Target="{other.as_uri()}" TargetMode="External"'
    body = paragraph("We left.", '<w:r><w:pict><v:imagedata r:id="r1"/></w:pict></w:r>')
    assert texts(file, docx(body, link=link, **{"mammoth/style-map": "p => !"})) == ["We left."]
    prolog = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    with pytest.raises(InputError, match="damaged") as refusal:
        read(file, docx(paragraph("&e;"), prolog=prolog))
    assert "private" not in str(refusal.value)


@pytest.mark.parametrize("limit", ["MAX_XML_BYTES", "MAX_ELEMENTS", "MAX_BARE_ELEMENTS"])
def test_a_file_that_unpacks_past_a_limit_is_refused(file, monkeypatch, limit):
    monkeypatch.setattr(word, limit, 1000)
    with pytest.raises(InputError, match="unpacks to over 1,000"):
        read(file, docx("<w:p/>" * 1001))
