"""The raw English text that the shipped rankings, cues and scorer are made from."""

from collections.abc import Iterator
from pathlib import Path

import spacy

from spacy_headsup.io.reading import read_lines
from spacy_headsup.pipeline.sentences import placed_sentences
from spacy_headsup.trees import Sentence

RAW_ENGLISH = "raw_en/*/*.txt"
DESCRIPTION = "State of the Union 1900-2021, US inaugural addresses, OneStopEnglish (adv, ele)"


def raw_sentences(folder: Path) -> Iterator[Sentence]:
    # OneStopEnglish's third level, int.txt, has lost its apostrophes and dashes.
    files = [file for file in sorted(folder.glob("*/*.txt")) if file.name != "int.txt"]
    if not files:
        raise SystemExit(f"There is no text in the subfolders of {folder}.")
    for doc in spacy.blank("en").pipe(line for file in files for line in read_lines(file)):
        yield from (placed.sentence for placed in placed_sentences(doc))
