"""A pipeline for each language of an input, and the rejection of what none can parse."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.records import Item, Lookahead, Record, Reject
from ..errors import ConfigError, HeadsupError, InputError, NotFittedError
from ..languages.codes import UNKNOWN, are_twins
from ..languages.telling import other_language
from ..models.shipped import no_small_model
from .inputs import Corpus, make_doc, needing_text
from .language import announce
from .loading import NoSegmenterError, Pipeline, load_pipeline
from .options import ParserOptions
from .preparing import CUE_CHARS, CUE_RECORDS, prepare

if TYPE_CHECKING:
    from ..encoders.encoder import Encoder

T = TypeVar("T")


class Choice(NamedTuple):
    """What tells a run's pipelines apart."""

    lang: str | None
    tokenised: bool


class Pipelines:
    """Each is loaded when it is first needed, and they share their models and encoders."""

    def __init__(self, options: ParserOptions) -> None:
        self.options = options
        # Those that have been given records.
        self.ready: dict[Choice, Pipeline] = {}
        self._loaded: dict[Choice, Pipeline] = {}
        self._errors: dict[Choice, HeadsupError] = {}
        self._encoders: dict[str, Encoder] = {}

    def choice(self, record: Record) -> Choice:
        if self.options.pipeline:
            return Choice(self.options.lang, False)
        return Choice(self.options.lang or record.language, record.is_tokenised)

    def load(self, choice: Choice) -> Pipeline:
        if choice not in self._loaded:
            options = replace(self.options, lang=choice.lang)
            pipeline = load_pipeline(options, tokenised=choice.tokenised, encoders=self._encoders)
            pipeline.parser.checks_served = False  # `served` does, and can name the file.
            self._loaded[choice] = pipeline
        return self._loaded[choice]

    def for_record(self, record: Record) -> Pipeline:
        return self.load(self.choice(record))

    def tokenised(self, item: Item) -> tuple[Record, Doc] | Reject:
        if isinstance(item, Reject):
            return item
        try:
            return item, make_doc(self.for_record(item).nlp, item)
        except InputError as error:
            return Reject.of(error)

    def records(self, corpus: Corpus) -> Iterator[Record | Reject]:
        """Return the corpus's records with their languages. An input with no text is an error."""
        given = self.options.lang
        return corpus.in_languages(None if given == UNKNOWN else given)

    def served(
        self, items: Iterable[Record | Reject | T], may_be_blank: bool = False
    ) -> Iterator[Record | Reject | T]:
        """Have a pipeline ready for each record, or reject it. To reject all is an error."""
        checked = self._with_problems(Lookahead(items, _size))
        files = groupby(checked, key=lambda pair: getattr(pair[0], "file", None))
        served = chain.from_iterable(_with_rejects(pairs) for _, pairs in files)
        return needing_text(served, may_be_blank=may_be_blank)

    def _with_problems(
        self, stream: Lookahead[Record | Reject | T]
    ) -> Iterator[tuple[Record | Reject | T, str]]:
        while first := list(stream.head(1)):
            problem = self._problem(first[0], stream) if isinstance(first[0], Record) else ""
            item = next(iter(stream))
            if self.options.pipeline and isinstance(item, Record) and not problem:
                code = self.for_record(item).nlp.lang  # A saved pipeline's language stands.
                item = item if code == UNKNOWN else replace(item, language=code)
            yield item, problem

    def _problem(self, record: Record, stream: Lookahead[Record | Reject | T]) -> str:
        choice, code = self.choice(record), record.language or UNKNOWN
        if choice not in self.ready and choice not in self._errors:
            if not self.options.names_a_language:
                announce(code, f"Text in {record.file}")
            ahead = (i for i in stream.head(CUE_RECORDS, CUE_CHARS) if isinstance(i, Record))
            self._prepare(choice, (later for later in ahead if self.choice(later) == choice))
        error = self._errors.get(choice)
        if error is None and self.ready[choice].nlp.lang == UNKNOWN:
            served = self.ready[choice].parser.core().method.languages
            error = no_small_model(code) if served and code not in (*served, UNKNOWN) else None
        elif error is None and self._is_foreign(record, nlp := self.ready[choice].nlp):
            error = ConfigError(
                f"The pipeline's language is {nlp.lang!r}. To parse it all the same, give "
                f"--lang {nlp.lang}."
            )
        return f"it is in the language {code!r}. {error}" if error else ""

    def _is_foreign(self, record: Record, nlp: Language) -> bool:
        """The pipeline's own text may be taken for a neighbour's, so it must be ruled out too."""
        expected = nlp.lang or UNKNOWN
        if not self.options.pipeline or are_twins(record.language or expected, expected):
            return False
        return other_language([record.text], expected, nlp.Defaults.stop_words) is not None

    def _prepare(self, choice: Choice, records: Iterable[Record]) -> None:
        try:
            prepare(self.load(choice), Lookahead(records, _size))
        except InputError:
            raise
        except HeadsupError as error:
            # Until one language has worked, any other error may be a mistake in the options.
            lacks_a_model = isinstance(error, NotFittedError) and not self.options.encoder
            is_of_language = lacks_a_model or isinstance(error, NoSegmenterError)
            if not self.ready and (self.options.names_a_language or not is_of_language):
                raise
            self._errors[choice] = error
        else:
            self.ready[choice] = self.load(choice)


def _size(item: object) -> int:
    return len(item.text) if isinstance(item, Record) else 0


def _with_rejects(
    of_file: Iterator[tuple[Record | Reject | T, str]],
) -> Iterator[Record | Reject | T]:
    """A file that cannot be parsed at all is one reject, and not one for each paragraph."""
    held: list[Reject] = []
    is_whole = True
    for item, problem in of_file:
        if problem and isinstance(item, Record):
            item = Reject(item.file, item.line, problem)
        if is_whole and problem and isinstance(item, Reject):
            held.append(item)
            continue
        yield from (*held, item)
        held, is_whole = [], False
    if held:
        yield held[0]._replace(line=None)
