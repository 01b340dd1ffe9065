"""Make the English cue counts that ship in the package."""

from collections import Counter
from pathlib import Path

from projects.data.english.raw_text import DESCRIPTION, RAW_ENGLISH, raw_sentences
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.models.cues import Cues


def main(data: Path, output: Path, min_count: int = 2) -> None:
    origin = Origin.of(__file__, output, data, RAW_ENGLISH)
    counts = Cues.count(raw_sentences(data))
    kept = [word for word, count in counts.total.items() if count >= min_count]
    columns = counts.total, counts.before_break, counts.after_break
    made_from = f"{DESCRIPTION}; words seen {min_count} times or more"
    shipped = Cues(
        *(Counter({w: column[w] for w in kept}) for column in columns), made_from, counts.direction
    )
    ship(shipped, output, origin)
    print(f"{shipped.words:,} words of {len(kept):,} kinds; direction {shipped.direction}")


if __name__ == "__main__":
    run_script(main)
