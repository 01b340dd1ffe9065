"""The text that the shipped small models learn from, with their teachers' trees."""

import random
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from projects.data.english.lessons import english_trees
from projects.data.english.penn_trees import Source
from projects.data.english.raw_text import (
    FEATURED_WIKIPEDIA,
    INAUGURAL,
    ONESTOP,
    SIMPLE_WIKIPEDIA,
    STATE_UNION,
    english_sentences,
)
from projects.data.files import lines_in
from spacy_headsup.corpus.records import in_groups
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.pieces import Encoded, Piece
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import LABELLER_LAYERS
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.processing.inputs import Corpus
from spacy_headsup.progress import progress_bar
from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.training.distilling import Teacher, can_teach
from spacy_headsup.training.examples import Example, Lesson
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import GoldTree, Sentence

# Each kind of raw text, and the share of its sentences that is taken.
RAW = {
    ONESTOP: 1.0,
    STATE_UNION: 0.6,
    INAUGURAL: 0.3,
    FEATURED_WIKIPEDIA: 0.55,
    SIMPLE_WIKIPEDIA: 0.4,
}
RAW_SENTENCES, WEB = 60_000, "ud/en_ewt-ud-dev.conllu"
_SHARD = 5000
_WITH_COMPOUNDS = re.compile(r"\w+(?:-\w+)+")


def raw_text(data: Path) -> list[Sentence]:
    chance, sentences = random.Random(0), []
    for pattern, share in RAW.items():
        # As downloaded, each of Wikipedia's articles is in a <doc> element.
        lines = (
            line for line in lines_in(data, pattern) if not line.startswith(("<doc ", "</doc>"))
        )
        sentences += [
            s for s in english_sentences(lines) if chance.random() < share and can_teach(s)
        ]
    sentences = list(dict.fromkeys(sentences))
    chance.shuffle(sentences)
    return [_varied(sentence, chance.random()) for sentence in sentences]


def _varied(sentence: Sentence, draw: float) -> Sentence:
    """Write some sentences as in speech and chat, and some with "well-known" as one token."""
    if draw < 0.03:
        return Sentence.from_tokens([word.lower() for word in sentence.words])
    if draw < 0.035:
        return replace(sentence, tokens=tuple(token.upper() for token in sentence.tokens))
    if draw < 0.6:
        return sentence
    inner = [match.span() for match in _WITH_COMPOUNDS.finditer(sentence.text)]
    tokens, spaces = [], []
    for at, (start, _) in enumerate(sentence.character_spans()):
        if any(first < start < after for first, after in inner):
            tokens[-1], spaces[-1] = tokens[-1] + sentence.tokens[at], sentence.spaces[at]
        else:
            tokens.append(sentence.tokens[at])
            spaces.append(sentence.spaces[at])
    return Sentence(tuple(tokens), tuple(spaces))


def web_text(data: Path) -> list[Sentence]:
    return Corpus(str(data / WEB), Reading()).sentences(ParserOptions(lang="en"))


@dataclass
class Lessons:
    """The teacher is `refined`. The store keeps the encoder's states, for both teachers."""

    data: Path
    store: Path
    labels: bool

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.load(default_encoder("en"), int8=True)

    def taught(self, sentences: Sequence[Sentence]) -> list[Lesson]:
        parser = Parser([Refined], "en", Learned(), lambda _: self.encoder, labels=self.labels)
        states, teacher = (
            StoredStates(self.encoder, LABELLER_LAYERS, self.store),
            Teacher(parser, self.store),
        )
        shards = list(in_groups(filter(can_teach, sentences), len, _SHARD, sys.maxsize))
        each = progress_bar(shards, description="Teaching", unit="shards")
        return [lesson for shard in each for lesson in teacher.lessons(shard, states)]

    def of_raw_text(self) -> list[Lesson]:
        return [
            *self.taught(raw_text(self.data)[:RAW_SENTENCES]),
            *self.taught(web_text(self.data)),
        ]

    def of_treebank(self, source: Source) -> tuple[list[Lesson], list[Lesson]]:
        """Return lessons, and those held out. Without labels, only the words are read."""
        kept, copies, held_out = english_trees(self.data, source)
        if self.labels and not source.is_silver:
            return as_lessons([*kept, *copies]), as_lessons(held_out)
        return self.taught([g.sentence for g in kept]), self.taught([g.sentence for g in held_out])


def as_lessons(trees: Sequence[GoldTree]) -> list[Lesson]:
    usable = (gold for gold in trees if can_teach(gold.sentence))
    return [Example(Encoded(Piece(0, 0, gold.sentence)), gold) for gold in usable]
