"""The text that the shipped small models learn from, with their teachers' trees."""

import random
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import spacy

from projects.labels.penn_trees import ENGLISH, HELD_OUT, penn_trees, rewritten
from projects.small.informal import is_personal, recombined
from spacy_headsup.corpus.records import in_groups
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.io.reading import read_lines
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import LABELLER_LAYERS
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.sentences import placed_sentences
from spacy_headsup.progress import progress_bar
from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.runs.inputs import Corpus
from spacy_headsup.training.distilling import Teacher, can_teach
from spacy_headsup.training.examples import Example, Lesson, is_held_out
from spacy_headsup.training.states import StoredStates
from spacy_headsup.training.store import SHARD_SENTENCES
from spacy_headsup.trees import GoldTree, Sentence

# Each kind of raw text, and the share of its sentences that is taken. int.txt has lost its marks.
RAW = {
    "raw_en/onestopenglish/[ae]*.txt": 1.0,
    "raw_en/state_union/*.txt": 0.6,
    "raw_en/inaugural/*.txt": 0.3,
    "raw_wiki/en_featured/0*.txt": 0.55,
    "raw_wiki/en_simple/0*.txt": 0.4,
}
WEB, INFORMAL_SENTENCES = "ud/en_ewt-ud-dev.conllu", 36_000
_WITH_COMPOUNDS = re.compile(r"\w+(?:-\w+)+")


def in_shards(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    return in_groups(sentences, len, SHARD_SENTENCES, sys.maxsize)


def raw_text(data: Path) -> list[Sentence]:
    nlp, chance, sentences = spacy.blank("en"), random.Random(0), []
    for pattern, share in RAW.items():
        if not (files := sorted(data.glob(pattern))):
            raise SystemExit(f"There is no {pattern} in {data}.")
        lines = chain.from_iterable(map(read_lines, files))
        # As downloaded, each of Wikipedia's articles is in a <doc> element.
        for doc in nlp.pipe(line for line in lines if not line.startswith(("<doc ", "</doc>"))):
            own = (placed.sentence for placed in placed_sentences(doc))
            sentences += [s for s in own if chance.random() < share and can_teach(s)]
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


def taught(
    encoder: Encoder, sentences: Sequence[Sentence], store: Path, labels: Sequence[bool]
) -> dict[bool, list[Lesson]]:
    """Return the trees of `refined`, with labels or without. The encoder reads the text once."""
    parsers = (Parser([Refined], "en", Learned(), lambda _: encoder, labels=own) for own in labels)
    teachers = [Teacher(parser, store) for parser in parsers]
    lessons: dict[bool, list[Lesson]] = {own: [] for own in labels}
    for shard in progress_bar(list(in_shards(sentences)), description="Teaching", unit="shards"):
        with tempfile.TemporaryDirectory() as temporary:
            # The workflow `labels` has left the treebanks' states in the store, in 32 bits.
            folder = Path(temporary) if encoder.int8 else store
            source = StoredStates(encoder, encoder.identity.layers_like(*LABELLER_LAYERS), folder)
            for own, teacher in zip(labels, teachers, strict=True):
                lessons[own] += teacher.lessons(shard, source)
    return lessons


def treebank_lessons(
    encoder: Encoder, data: Path, store: Path, labels: bool
) -> tuple[list[Lesson], list[Lesson]]:
    """Return lessons on the tuning files' sentences, and MASC's held-out ones.

    Without labels, only the words are read, and the trees are those of `refined`.
    """
    kept, held_out, chance = [], [], random.Random(0)
    for file, times in ENGLISH.items():
        trees = penn_trees(data / file)
        if labels:
            lessons = _as_lessons(trees)
        else:
            lessons = taught(encoder, [tree.sentence for tree in trees], store, [False])[False]
        usable = [at for at, tree in enumerate(trees) if can_teach(tree.sentence)]
        own = [at for at in usable if not is_held_out(at, HELD_OUT[file])]
        kept += times * [lessons[at] for at in own]
        if labels:
            kept += _as_lessons(rewritten([trees[at] for at in own], chance))
        if "masc" in file:
            held_out += [lessons[at] for at in sorted({*usable} - {*own})]
    return kept, held_out


def informal_text(encoder: Encoder, data: Path, store: Path, raw: list[Lesson]) -> list[Sentence]:
    """Return web text, and new sentences made from it, from MASC and from other personal ones."""

    def kept(sentences: list[Sentence], every: int) -> list[Sentence]:
        return [s for at, s in enumerate(sentences) if can_teach(s) and not is_held_out(at, every)]

    web = kept(Corpus(str(data / WEB), Reading()).sentences(ParserOptions()), 4)
    masc, gum = (
        kept([tree.sentence for tree in penn_trees(data / file)], HELD_OUT[file])
        for file in list(ENGLISH)[:2]
    )
    gum = [sentence for sentence in gum if is_personal(sentence)]
    seeds = taught(encoder, [*web, *masc, *gum], store, [False])[False]
    others = [lesson for lesson in raw if is_personal(lesson.read().sentence)]
    return [*web, *recombined([*3 * seeds, *others], INFORMAL_SENTENCES)]


def _as_lessons(gold: Sequence[GoldTree]) -> list[Lesson]:
    return [Example.taught(own.sentence, own.tree) for own in gold]
