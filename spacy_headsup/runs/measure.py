"""`headsup measure`: a corpus's syntactic complexity, as a table."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..corpus.headings import sentences_to_count
from ..corpus.left_out import HEADINGS
from ..errors import HeadsupWarning
from ..formats.analysed import Analysed, Located
from ..formats.kinds import Unit
from ..formats.measures import measure_header
from ..formats.rows import Carrying, Row, input_columns, place_of, sentence_place, table_cells
from ..io.tables import write_table
from ..languages.codes import UNKNOWN
from ..pipeline.lm.factory import LM_FACTORY
from ..processing.corpus_trees import CorpusTrees
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.pipelines import Choice
from ..processing.reading import Reading, Source, path_of
from ..queries.by_word import Measured, word_rows
from ..queries.complexity import SHORT_NAMES, Tally
from ..queries.word_counts import word_flags

if TYPE_CHECKING:
    from ..pipeline.lm.component import HeadsupLM

# A tally for each of a row's languages.
_Parts = dict[str, Tally]


class _Total(Tally):
    """The sum of a row's languages. A count is empty if it has no meaning in one of them."""

    def __init__(self, parts: Sequence[Tally]) -> None:
        counts = sum((part.counts for part in parts), Counter[str]())
        super().__init__(counts=counts, max_depth=max((p.max_depth for p in parts), default=0))
        self._parts = parts

    def left_empty(self) -> dict[str, Sequence[str]]:
        return {why: names for part in self._parts for why, names in part.left_empty().items()}


class Measuring:
    def __init__(
        self,
        source: Source,
        by: Unit,
        options: ParserOptions,
        reading: Reading,
        short_names: bool = False,
    ):
        labelled = replace(options, labels=True) if options.labels is None else options
        self.by, self.trees = by, CorpusTrees(Corpus(source, reading, reports=False), labelled)
        self._headers = SHORT_NAMES if short_names else {}
        self._told: set[str] = set()

    def __iter__(self) -> Iterator[Row]:
        return map(Carrying.flat, self._rows())

    def _rows(self) -> Iterator[Carrying]:
        match self.by:
            case Unit.file:
                yield from self._by_file()
            case Unit.record:
                yield from self._by_record()
            case Unit.sentence:
                yield from self._by_sentence()
            case Unit.word:
                yield from self._by_word()
        self.trees.corpus.left_out.report()

    def _by_file(self) -> Iterator[Carrying]:
        """A file's row carries the columns that have one value in all of its records."""
        for name, records in groupby(self.trees, key=lambda record: record.place.get("file")):
            parts, shared = _Parts(), None
            for analysed in records:
                _add(parts, analysed, self._counted(analysed))
                columns = input_columns(analysed)
                shared = columns if shared is None else _in_both(shared, columns)
            yield Carrying(self._measured({"file": name} if name else {}, parts), shared or {})
        for name in self.trees.empty_files():
            yield Carrying(self._measured({"file": name}, {}), {})

    def _by_record(self) -> Iterator[Carrying]:
        for analysed in self.trees:
            if (counted := self._counted(analysed)) or not analysed.record.is_heading:
                row = self._measured(place_of(analysed), _add({}, analysed, counted))
                row["language"] = row["language"] or analysed.record.language
                yield Carrying(row, input_columns(analysed))

    def _by_sentence(self) -> Iterator[Carrying]:
        for analysed in self.trees:
            for number, sentence in enumerate(self._counted(analysed), 1):
                place = sentence_place(analysed, number, sentence)
                if any(word_flags(sentence.tree)):
                    row = self._measured(place, _add({}, analysed, [sentence]))
                    yield Carrying(row, input_columns(analysed))

    def _by_word(self) -> Iterator[Carrying]:
        """Headings count too, as a stimulus without a full stop may look like one."""
        models = self._language_models()
        for analysed in self.trees:
            place, columns = place_of(analysed), input_columns(analysed)
            sentences = [
                Measured(
                    s.tree, s.offsets, {name: _surprisals(lm, s) for name, lm in models.items()}
                )
                for s in analysed.sentences
            ]
            for row in word_rows(analysed.record.text, sentences):
                yield Carrying(place | row | {"language": analysed.record.language}, columns)

    def _language_models(self) -> "dict[str, HeadsupLM]":
        """Take them out of the pipeline, so that they score stored trees' words as well."""
        options = self.trees.options
        if options.pipeline is None:
            return {}
        nlp = self.trees.pipelines.load(Choice(options.lang, False)).nlp
        names = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == LM_FACTORY]
        models: list[Any] = list(map(nlp.get_pipe, names))
        nlp.select_pipes(disable=names)
        return {f"{model.settings.prefix}surprisal": model for model in models}

    def _measured(self, place: Row, parts: Mapping[str, Tally]) -> Row:
        tally = _Total(list(parts.values()))
        for reason in (reason for reason in tally.left_empty() if reason not in self._told):
            warnings.warn(reason, HeadsupWarning, stacklevel=2)
            self._told.add(reason)
        measures = {self._headers.get(name, name): v for name, v in tally.measures().items()}
        codes = " ".join(sorted(parts, key=lambda code: -parts[code].counts["words"]))
        return place | measures | {"language": codes or None}

    def _counted(self, analysed: Analysed) -> list[Located]:
        record, sentences, counted = analysed.record, analysed.sentences, []
        if record.is_guess or not record.is_heading:
            spans, trees = [s.characters() for s in sentences], [s.tree for s in sentences]
            flags = sentences_to_count(record.text, spans, trees, record.is_guess)
            counted = list(compress(sentences, flags))
        self.trees.corpus.left_out[HEADINGS] += len(sentences) - len(counted)
        return counted

    def write(self, output: Path | None) -> None:
        header = [self._headers.get(name, name) for name in measure_header(self.by)]
        write_table(table_cells(self._rows(), header), output)


def _add(parts: _Parts, analysed: Analysed, sentences: Iterable[Located]) -> _Parts:
    language = analysed.record.language or UNKNOWN
    for sentence in sentences:
        parts.setdefault(language, Tally(language)).add(sentence.tree)
    return parts


def _surprisals(model: "HeadsupLM", located: Located) -> dict[int, float]:
    sentence = located.sentence
    return dict(zip(sentence.word_positions, model.surprisals(sentence), strict=False))


def _in_both(first: Row, second: Row) -> Row:
    """Cells are compared as they are written, since those of a DataFrame may be arrays."""
    return {name: cell for name, cell in first.items() if str(second.get(name)) == str(cell)}


def measure_corpus(
    source: Source,
    *,
    by: str | None = None,
    short_names: bool = False,
    parser: ParserOptions | None = None,
    reading: Reading | None = None,
) -> Iterator[Row]:
    """Yield the rows of `headsup measure`. An empty cell is None."""
    unit = Unit(by or (Unit.record if path_of(source) is None else Unit.file))
    return iter(
        Measuring(source, unit, parser or ParserOptions(), reading or Reading(), short_names)
    )
