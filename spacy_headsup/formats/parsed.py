"""What `headsup parse` writes, in each of its formats."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Doc

from .analysed import Analysed
from .brackets import bracket_lines
from .docbin import merged_docbins, packed_docs
from .jsonl import Best, parsed_line
from .kinds import OutputFormat


def dump(form: OutputFormat, parsed: Sequence[tuple[Analysed, Doc]], best: Best = ()) -> bytes:
    match form:
        case OutputFormat.spacy:
            return packed_docs((analysed.record, doc) for analysed, doc in parsed)
        case OutputFormat.jsonl:
            following = iter(best)
            lines = [parsed_line(analysed, doc.text, following) for analysed, doc in parsed]
        case OutputFormat.brackets:
            lines = [bracket_lines(analysed) for analysed, _ in parsed]
    return "".join(lines).encode()


def joined(form: OutputFormat, dumps: Iterable[bytes]) -> Iterable[bytes]:
    """Yield the bytes of one file that holds all the dumps."""
    yield from [merged_docbins(dumps)] if form is OutputFormat.spacy else dumps
