"""`headsup clauses`: a corpus's clauses, as a table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..corpus.records import Reject
from ..errors import InputError, NotParsedError
from ..formats.clauses import HEADER, clause_rows
from ..formats.rows import Carrying, Row, table_cells
from ..io.tables import write_table
from ..processing.corpus_trees import CorpusTrees
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.reading import Reading, Source
from ..queries.clauses.clause import NO_RELATIONS


class ClauseTable:
    def __init__(self, source: Source, options: ParserOptions, reading: Reading) -> None:
        labelled = replace(options, labels=True) if options.labels is None else options
        self.trees = CorpusTrees(Corpus(source, reading), labelled)

    def __iter__(self) -> Iterator[Row]:
        return map(Carrying.flat, self._rows())

    def _rows(self) -> Iterator[Carrying]:
        """A file whose trees have no relations is named and left out, unless all are so."""
        refused: dict[str, Reject] = {}
        is_empty = True
        for analysed in self.trees:
            record = analysed.record
            try:
                rows = list(clause_rows(analysed))
            except NotParsedError as error:
                if "file" not in analysed.place:
                    raise
                refused.setdefault(record.file, Reject(record.file, record.line, str(error)))
                self.trees.rejected += 1
                continue
            is_empty = is_empty and not rows
            yield from rows
        for reject in refused.values():
            if is_empty:
                raise InputError(reject.file, NO_RELATIONS, reject.line)
            reject.warn()

    def write(self, output: Path | None) -> None:
        write_table(table_cells(self._rows(), HEADER), output)


def clauses_corpus(
    source: Source, *, parser: ParserOptions | None = None, reading: Reading | None = None
) -> Iterator[Row]:
    """Yield the rows of `headsup clauses`. An empty cell is None."""
    return iter(ClauseTable(source, parser or ParserOptions(), reading or Reading()))
