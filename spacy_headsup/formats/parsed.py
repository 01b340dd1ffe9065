"""What `headsup parse` writes, in each of its formats."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Doc

from .analysed import Analysed
from .brackets import bracket_lines
from .conllu_output import conllu_lines, with_distinct_names
from .docbin import merged_docbins, packed_docs
from .jsonl import Best, parsed_line
from .kinds import OutputFormat
from .tokens import from_others, packed_rows, token_table

# The formats that have a row for each token.
TOKEN_WRITERS = {OutputFormat.conllu: conllu_lines, OutputFormat.csv: packed_rows}


def dump(form: OutputFormat, parsed: Sequence[tuple[Analysed, Doc]], best: Best = ()) -> bytes:
    match form:
        case OutputFormat.spacy:
            return packed_docs((analysed.record, doc) for analysed, doc in parsed)
        case OutputFormat.jsonl:
            following = iter(best)
            lines = [parsed_line(analysed, doc.text, following) for analysed, doc in parsed]
        case OutputFormat.brackets:
            lines = [bracket_lines(analysed) for analysed, _ in parsed]
        case OutputFormat.conllu | OutputFormat.csv:
            lines = [TOKEN_WRITERS[form](analysed, from_others(doc)) for analysed, doc in parsed]
    return "".join(lines).encode()


def joined(form: OutputFormat, dumps: Iterable[bytes], name: str = "") -> Iterable[bytes]:
    """Yield the bytes of one file that holds all the dumps. A stream has no name."""
    match form:
        case OutputFormat.spacy:
            yield merged_docbins(dumps)
        case OutputFormat.conllu:
            yield from with_distinct_names(dumps)
        case OutputFormat.csv:
            yield from token_table(dumps, name)
        case _:
            yield from dumps
