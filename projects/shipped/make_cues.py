"""Make the English cue counts that ship in the package."""

from collections import Counter
from pathlib import Path

import typer

from projects.shipped.raw_text import DESCRIPTION, raw_sentences
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.shipped import ship


def main(raw_text: Path, output: Path, min_count: int = 2) -> None:
    counts = Cues.count(raw_sentences(raw_text))
    kept = [word for word, count in counts.total.items() if count >= min_count]
    columns = counts.total, counts.before_break, counts.after_break
    made_from = (
        f"projects/shipped/make_cues.py: {DESCRIPTION}; words seen {min_count} times or more"
    )
    shipped = Cues(
        *(Counter({w: column[w] for w in kept}) for column in columns), made_from, counts.direction
    )
    ship(shipped, output)
    print(f"{shipped.words:,} words of {len(kept):,} kinds; direction {shipped.direction}")


if __name__ == "__main__":
    typer.run(main)
