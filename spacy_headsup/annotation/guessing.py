"""The parser's part: first guesses, how unsure they are, and quick guesses after a correction."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from ..encoders.pieces import Encoded, Source, by_length
from ..models.networks import LabellerModel, SmallModel
from ..parsing.parser import Analysis, Parser
from ..trees import Sentence, Span, Tree
from ..trees.dialects import functions_of
from ..trees.tree import with_function_tags
from .draft import Draft
from .keys import sentence_of

_REMEMBERED, _SAMPLE = 300, 20
# Without these words more, every short sentence with one doubt would come first.
_MORE_WORDS = 5


@dataclass
class Remembering:
    """A source that reads a sentence once, as long as it has been asked for of late."""

    source: Source
    _known: dict[object, list[Encoded]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        keys = [(sentence, tuple(heads), tuple(layers)) for sentence in sentences]
        with self._lock:
            found = [self._known.get(key, []) for key in keys]
        new = [at for at, pieces in enumerate(found) if not pieces]
        for item in chain(*self.source.read([sentences[at] for at in new], heads, layers)):
            found[new[item.piece.index]].append(item)
        with self._lock:
            for key, pieces in zip(keys, found, strict=True):
                self._known.pop(key, None)
                self._known[key] = pieces
            for old in list(self._known)[:-_REMEMBERED]:
                del self._known[old]
        pairs = ((at, item) for at, pieces in enumerate(found) for item in pieces)
        return by_length(replace(item, piece=replace(item.piece, index=at)) for at, item in pairs)


@dataclass(frozen=True)
class Guesser:
    parser: Parser
    source: Source | None
    # Whether a draft's labels have their roles, as in NP-SBJ.
    functions: bool = False

    @classmethod
    def of(cls, parser: Parser, *, functions: bool = False) -> "Guesser":
        return cls(parser, Remembering(parser.encoder) if any(parser.needs) else None, functions)

    def draft(self, sentence: Sentence) -> Draft:
        return Draft(sentence, self.reparse(sentence, ()), self.reparse)

    def reparse(self, sentence: Sentence, made: Sequence[Span]) -> Tree:
        [tree] = self.parser.parse([sentence], [made], source=self.source)
        return with_function_tags(tree) if self.functions else tree

    def suited_to(self, treebank: Iterable[Tree]) -> "Guesser":
        """Give roles, unless the treebank has none where the parser would give some."""
        trees = list(treebank)
        if not any(functions_of(node.label) for tree in trees for node in tree.nodes):
            sample = [sentence_of(tree.tokens) for tree in trees[:_SAMPLE]]
            guesses = self.parser.parse(sample, source=self.source)
            if any(node.functions for guess in guesses for node in guess.nodes):
                return self
        return replace(self, functions=True)

    def names(self) -> dict[str, set[str]]:
        """Return the labels, tags and roles that the parser knows."""
        parts = self.parser.parts
        model = parts.get(LabellerModel) or parts.get(SmallModel)
        if not (model and self.parser.labels):
            return {"label": set(), "tag": set(), "role": set()}
        return {
            "label": set(chain(*model.design.chains)),
            "tag": set(model.design.tags),
            "role": {role for _, role in model.design.roles},
        }

    def doubts(self, sentences: Sequence[Sentence]) -> list[float]:
        return list(map(doubt_of, self.parser.analyse(sentences, source=self.source)))


def doubt_of(found: Analysis) -> float:
    """Return how many wrong or missing brackets and labels it expects for each word."""
    wrong = sum(1 - node.confidence for node in found.tree.nodes)
    chances = (chance for piece in found.chances for chance in piece.rows().values())
    doubtful = (chance for chance in chances if chance < 0.5)
    return (wrong + sum(doubtful)) / (len(found.tree) + _MORE_WORDS)
