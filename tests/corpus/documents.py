"""What the tests of each kind of document share."""

from spacy_headsup.corpus import pdf, pdf_lines
from spacy_headsup.corpus.left_out import LeftOut
from spacy_headsup.processing.reading import Reading, read_records


def read_pdfs_in_process(monkeypatch):
    """Starting a process takes far longer than reading a page."""
    monkeypatch.setattr(pdf, "_read_apart", lambda data: pdf_lines.read_pages(data, pdf.MAX_PAGES))


def read(file, data=None, **reading):
    """Return a file's records, and the counts of what was left out."""
    if data is not None:
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
    records = list(read_records(str(file), Reading(**reading), None, left_out := LeftOut()))
    return records, dict(+left_out)


def texts(file, data=None, **reading):
    return [record.text for record in read(file, data, **reading)[0]]
