"""One essay, saved in each way that a teacher may get it."""

import io
import textwrap

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

HEADER = ["Mira K. Holm", "Class 9B, Mr. Okafor", "Date: 3 May 2026"]
TITLE = "Why We Need Libraries"
PARAGRAPHS = [
    "Our town has one library, and it stands beside the international school in Bridge Street. "
    "My grandmother says that it opened after the war. A well-known poet worked there when he "
    "was young, although nobody in Halden remembers his name.",
    "Nobody wants to lose it",
    "Last winter the council wanted to close the building because the roof was leaking. We "
    "collected signatures on Saturdays, and Mrs. Lind wrote to the newspaper. “Where will the "
    "children read?” Nadia asked. The mayor didn’t answer her.",
    "I think that a library is more than a room full of books. It is warm, it costs nothing and "
    "it welcomes everyone who comes through the door.",
]
SENTENCES = 10


def wrapped(paragraph, width=62):
    """Break these two words at a line's end, wherever they fall."""
    text = paragraph.replace("international", "inter-\0national").replace("well-", "well-\0")
    return [line for part in text.split("\0") for line in textwrap.wrap(part, width)]


def plain():
    text = "\n".join([*HEADER, "", TITLE, "", *PARAGRAPHS])
    return text.replace("the war.", "the war.[2]").encode()


def hard_wrapped():
    blocks = [HEADER, [TITLE], *map(wrapped, PARAGRAPHS)]
    return "\n\n".join(map("\n".join, blocks)).encode("cp1252")


def double_spaced():
    return hard_wrapped().replace(b"\n", b"\r\n\r\n")


def markdown():
    blocks = ["---\nlang: en\n---", "  \n".join(HEADER), f"# {TITLE}", *PARAGRAPHS, "[^1]: It did."]
    return "\n\n".join(blocks).replace("the war.", "the *war*.[^1]").encode()


def html():
    body = "".join(f"<p>{text}</p>" for text in PARAGRAPHS).replace("war.", "war<sup>2</sup>.")
    body = body.replace("opened", "<del>opens</del><ins>opened</ins>")
    return f"<p>{'<br>'.join(HEADER)}</p><h1>{TITLE}</h1>{body}<p hidden>It is good.".encode()


def word():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "This is on every page."
    for line in HEADER:
        document.add_paragraph(line)
    document.add_heading(TITLE)
    before, _, after = PARAGRAPHS[0].partition("opened")
    first = document.add_paragraph(before)
    for change in (
        "<w:del %s><w:r><w:delText>opens</w:delText></w:r></w:del>",
        "<w:ins %s><w:r><w:t>opened</w:t></w:r></w:ins>",
    ):
        first._p.append(parse_xml(change % nsdecls("w")))
    document.add_comment(first.add_run(after), "This is a good start.")
    first.add_run("2").font.superscript = True
    first.add_run(" Nobody sees this.").font.hidden = True
    for paragraph in PARAGRAPHS[1:]:
        document.add_paragraph(paragraph)
    document.save(data := io.BytesIO())
    return data.getvalue()


def pdf(pitch=24, **options):
    """The pages break in the middle of a sentence."""
    lines = [line for text in [*HEADER, TITLE, *PARAGRAPHS] for line in (*wrapped(text), "")]
    canvas = Canvas(data := io.BytesIO(), **options)
    for page, start in enumerate(range(0, len(lines), 18), 1):
        canvas.drawString(480, 800, f"Holm {page}")
        for row, line in enumerate(lines[start : start + 18]):
            text = canvas.beginText(72, 730 - pitch * row)
            text.setFont("Helvetica", 12)
            text.textOut(line)
            if line.endswith("name."):
                text.setFont("Helvetica", 8), text.setRise(4), text.textOut("2"), text.setRise(0)
            canvas.drawText(text)
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, 90, "2 The archive has his letters." * (page == 1))
        canvas.drawString(280, 40, f"Page {page} of 2")
        canvas.showPage()
    canvas.save()
    return data.getvalue()


FILES = {
    "plain.txt": plain,
    "wrapped.txt": hard_wrapped,
    "double.txt": double_spaced,
    "essay.md": markdown,
    "essay.html": html,
    "essay.docx": word,
    "essay.pdf": pdf,
    "single.PDF": lambda: pdf(pitch=14),
}
