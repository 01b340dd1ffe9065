"""`headsup measure`: a corpus's syntactic complexity, as a table."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, groupby
from pathlib import Path

from ..corpus.headings import sentences_to_count
from ..corpus.left_out import HEADINGS
from ..errors import HeadsupWarning
from ..formats.analysed import Analysed, Located
from ..formats.kinds import Unit
from ..formats.measures import PLACES, Row, measure_cells
from ..io.reading import PathLike
from ..io.tables import write_table
from ..languages.codes import UNKNOWN
from ..processing.corpus_trees import CorpusTrees
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.reading import Reading
from ..queries.complexity import Tally


class _Total(Tally):
    """The sum of a row's languages. A count is empty if it has no meaning in one of them."""

    def __init__(self, parts: Sequence[Tally]) -> None:
        counts = sum((part.counts for part in parts), Counter[str]())
        super().__init__(counts, max((part.max_depth for part in parts), default=0))
        self._parts = parts

    def left_empty(self) -> dict[str, Sequence[str]]:
        return {why: names for part in self._parts for why, names in part.left_empty().items()}


class Measuring:
    def __init__(self, source: PathLike, by: Unit, options: ParserOptions, reading: Reading):
        labelled = replace(options, labels=True) if options.labels is None else options
        self.by, self.trees = by, CorpusTrees(Corpus(str(source), reading, reports=False), labelled)

    def __iter__(self) -> Iterator[Row]:
        told: set[str] = set()
        for place, sentences in self._groups():
            parts = defaultdict[str, Tally](Tally)
            for language, sentence in sentences:
                parts[language or UNKNOWN].add(sentence.tree)
            tally = _Total(list(parts.values()))
            for reason in (reason for reason in tally.left_empty() if reason not in told):
                warnings.warn(reason, HeadsupWarning, stacklevel=2)
                told.add(reason)
            if tally.counts["sentences"] or self.by is not Unit.sentence:
                codes = " ".join(sorted(parts, key=lambda code: -parts[code].counts["words"]))
                row = {key: place[key] for key in PLACES[self.by]} | tally.measures()
                yield row | {"language": codes or place.get("language")}
        self.trees.corpus.left_out.report()

    def _groups(self) -> Iterator[tuple[Row, Iterable[tuple[str | None, Located]]]]:
        """Yield each row's place, and its sentences with their languages."""
        if self.by is Unit.file:
            for name, records in groupby(self.trees, key=lambda record: record.place["file"]):
                yield {"file": name}, chain.from_iterable(map(self._counted, records))
            yield from (({"file": name}, ()) for name in self.trees.empty_files())
            return
        for analysed in self.trees:
            if self.by is Unit.record:
                if (counted := self._counted(analysed)) or not analysed.record.is_heading:
                    yield analysed.place, counted
                continue
            for number, (language, sentence) in enumerate(self._counted(analysed), 1):
                text = analysed.record.text[slice(*sentence.characters())]
                place = analysed.place | {"sentence": number, "text": " ".join(text.split())}
                yield place, [(language, sentence)]

    def _counted(self, analysed: Analysed) -> list[tuple[str | None, Located]]:
        record, sentences, counted = analysed.record, analysed.sentences, []
        if record.is_guess or not record.is_heading:
            spans, trees = [s.characters() for s in sentences], [s.tree for s in sentences]
            flags = sentences_to_count(record.text, spans, trees, record.is_guess)
            counted = list(compress(sentences, flags))
        self.trees.corpus.left_out[HEADINGS] += len(sentences) - len(counted)
        return [(record.language, sentence) for sentence in counted]

    def write(self, output: Path | None) -> None:
        write_table(measure_cells(iter(self), self.by), output)


def measure_corpus(
    source: PathLike,
    *,
    by: str = "file",
    parser: ParserOptions | None = None,
    reading: Reading | None = None,
) -> Iterator[Row]:
    """Yield the rows of `headsup measure`. An empty cell is None."""
    return iter(Measuring(source, Unit(by), parser or ParserOptions(), reading or Reading()))
