"""What the tests of each kind of document share."""

from spacy_headsup.corpus.left_out import LeftOut
from spacy_headsup.processing.reading import Reading, read_records


def read(file, data=None, **reading):
    """Return a file's records, and the counts of what was left out."""
    if data is not None:
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
    records = list(read_records(str(file), Reading(**reading), None, left_out := LeftOut()))
    return records, dict(+left_out)


def texts(file, data=None, **reading):
    return [record.text for record in read(file, data, **reading)[0]]
