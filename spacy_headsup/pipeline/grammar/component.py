"""The `headsup_grammar` component."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy.tokens import Doc

from ...errors import ConfigError, NotParsedError
from ...grammars import Grammar
from ...grammars.parsing import check_decoding, label_headed, parse_headed
from ..component import ModelComponent
from ..extensions import constituents, heads
from ..extensions.stored import PlacedTree, stored_trees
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

    @staticmethod
    def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
        constituents.register_extensions(prefix, warn=warn)
        heads.register_extensions(prefix, warn=warn)

    def predict(self, docs: Sequence[Doc]) -> list[list[PlacedTree]]:
        if self.settings.mode == "label":
            given = [self._given_trees(doc) for doc in docs]
            positions = [[placed.positions for placed in in_doc] for in_doc in given]
            trees = label_headed(
                self.trained, [placed.tree for in_doc in given for placed in in_doc]
            )
        else:
            found = [placed_sentences(doc) for doc in docs]
            positions = [[placed.positions for placed in in_doc] for in_doc in found]
            sentences = [placed.sentence for in_doc in found for placed in in_doc]
            trees = parse_headed(self.trained, sentences, self.settings.decoding)
        rest = iter(trees)
        return [
            [
                PlacedTree(tree, at, heads=heads)
                for at, (tree, heads) in zip(in_doc, rest, strict=False)
            ]
            for in_doc in positions
        ]

    def _given_trees(self, doc: Doc) -> list[PlacedTree]:
        if self.settings.spans_key not in doc.spans:
            raise NotParsedError(
                f"{self.name} labels trees, and doc.spans[{self.settings.spans_key!r}] has none. "
                'Put headsup_parser before it, or set mode to "parse".'
            )
        return list(stored_trees(doc.spans[self.settings.spans_key]))
