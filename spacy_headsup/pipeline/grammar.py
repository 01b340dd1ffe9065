"""The `headsup_grammar` component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import ConfigError, NotFittedError, NotParsedError
from ..grammars import Grammar, label, parse
from ..grammars.parsing import check_decoding
from ..io.files import PathLike
from .batched import BatchedPipe
from .encoders import make_forks_safe
from .extensions import register_extensions
from .sentences import placed_sentences, set_sentence_starts
from .stored import PlacedTree, store_trees, stored_trees

MODES = ("parse", "label")


@dataclass(frozen=True)
class GrammarSettings:
    """The component's config. docs/grammars.md says what each key means."""

    grammar: str | None
    mode: str
    decoding: str
    spans_key: str
    prefix: str

    def __post_init__(self) -> None:
        check_decoding(self.decoding)
        if self.mode not in MODES:
            raise ConfigError(f"mode must be one of {', '.join(MODES)}, not {self.mode!r}.")


class HeadsupGrammar(BatchedPipe):
    """Parse with a trained PCFG, or put its symbols on the trees that a Doc already has."""

    def __init__(
        self, name: str, settings: GrammarSettings, scorer: Callable[..., dict[str, Any]] | None
    ) -> None:
        self.name, self.settings, self.scorer = name, settings, scorer
        self._grammar: Grammar | None = None
        register_extensions(settings.prefix)
        make_forks_safe()

    @property
    def grammar(self) -> Grammar:
        """The grammar. It is read on first use, so a saved pipeline never needs the old folder."""
        if self._grammar is None:
            if self.settings.grammar is None:
                raise NotFittedError(
                    f"{self.name} has no grammar. Train one with `headsup grammar train`, and add "
                    'the component with config={"grammar": "its/folder"}.'
                )
            self._grammar = Grammar.load(self.settings.grammar)
        return self._grammar

    @grammar.setter
    def grammar(self, grammar: Grammar | PathLike) -> None:
        self._grammar = grammar if isinstance(grammar, Grammar) else Grammar.load(grammar)

    def predict(self, docs: Sequence[Doc]) -> list[list[PlacedTree]]:
        """Return each Doc's trees, and leave the Docs as they are."""
        if self.settings.mode == "label":
            given = [self._given_trees(doc) for doc in docs]
            positions = [[placed.positions for placed in own] for own in given]
            trees = label(self.grammar, [placed.tree for own in given for placed in own])
        else:
            found = [placed_sentences(doc) for doc in docs]
            positions = [[placed.positions for placed in own] for own in found]
            sentences = [placed.sentence for own in found for placed in own]
            trees = parse(self.grammar, sentences, decoding=self.settings.decoding)
        remaining = iter(trees)
        return [[PlacedTree(next(remaining), leaves) for leaves in own] for own in positions]

    def set_annotations(self, docs: Sequence[Doc], trees: Sequence[Sequence[PlacedTree]]) -> None:
        for doc, own in zip(docs, trees, strict=True):
            set_sentence_starts(doc)
            store_trees(doc, own, self.settings.spans_key, self.settings.prefix)

    def _given_trees(self, doc: Doc) -> list[PlacedTree]:
        if self.settings.spans_key not in doc.spans:
            raise NotParsedError(
                f"{self.name} labels trees, and doc.spans[{self.settings.spans_key!r}] has none. "
                'Put headsup_parser before it, or set mode to "parse".'
            )
        return list(stored_trees(doc.spans[self.settings.spans_key]))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """Read the grammar now, so that a wrong folder is an error before training starts."""
        self.grammar = self.grammar

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{**options, "spans_key": self.settings.spans_key})

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        self.grammar.save(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        self.grammar = path
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.grammar.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.grammar = Grammar.from_bytes(data, "The component's bytes")
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Pipe's own pickling drops the name.
        return type(self), (self.name, self.settings, self.scorer), {"grammar": self._grammar}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._grammar = state["grammar"]
