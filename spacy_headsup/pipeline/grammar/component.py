"""The `headsup_grammar` component."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from spacy.tokens import Doc

from ...errors import ConfigError, NotParsedError
from ...grammars import Grammar
from ...grammars.parsing import check_decoding, label, parse
from ..codec import PlacedTree, read_group
from ..component import ModelComponent
from ..sentences import placed_sentences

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


class HeadsupGrammar(ModelComponent):
    """Parse with a trained PCFG, or put its symbols on the trees that a Doc already has."""

    MODEL, SETTING = Grammar, "grammar"

    def predict(self, docs: Sequence[Doc]) -> list[list[PlacedTree]]:
        if self.settings.mode == "label":
            given = [self._given_trees(doc) for doc in docs]
            trees = iter(label(self.trained, [placed.tree for placed in chain(*given)]))
            return [[replace(placed, tree=next(trees)) for placed in in_doc] for in_doc in given]
        found = [placed_sentences(doc) for doc in docs]
        sentences = [placed.sentence for placed in chain(*found)]
        trees = iter(parse(self.trained, sentences, decoding=self.settings.decoding))
        return [[PlacedTree(next(trees), placed.positions) for placed in each] for each in found]

    def _given_trees(self, doc: Doc) -> list[PlacedTree]:
        if self.settings.spans_key not in doc.spans:
            raise NotParsedError(
                f"{self.name} labels trees, and doc.spans[{self.settings.spans_key!r}] has none. "
                'Put headsup_parser before it, or set mode to "parse".'
            )
        return read_group(doc.spans[self.settings.spans_key])
