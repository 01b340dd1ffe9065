"""The raw English text that the shipped models and the experiments learn from."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy

from projects.data.files import lines_in
from spacy_headsup.pipeline.sentences import placed_sentences
from spacy_headsup.trees import Sentence

INAUGURAL, STATE_UNION = "raw_en/inaugural/*.txt", "raw_en/state_union/*.txt"
# Its third level, int.txt, has lost its apostrophes and dashes.
ONESTOP = "raw_en/onestopenglish/[ae]*.txt"
FEATURED_WIKIPEDIA, SIMPLE_WIKIPEDIA = "raw_wiki/en_featured/0*.txt", "raw_wiki/en_simple/0*.txt"
RAW_ENGLISH = INAUGURAL, ONESTOP, STATE_UNION
DESCRIPTION = "State of the Union 1900-2021, US inaugural addresses, OneStopEnglish (adv, ele)"


def english_sentences(lines: Iterable[str]) -> Iterator[Sentence]:
    docs = spacy.blank("en").pipe(lines)
    return (placed.sentence for doc in docs for placed in placed_sentences(doc))


def raw_sentences(data: Path) -> Iterator[Sentence]:
    return english_sentences(lines_in(data, *RAW_ENGLISH))
