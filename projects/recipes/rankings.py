"""Make the head rankings that ship in the package."""

from dataclasses import replace
from pathlib import Path

from projects.data.english.raw_text import DESCRIPTION, RAW_ENGLISH, raw_sentences
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.training.observations import observe
from spacy_headsup.training.ranking import rank_heads
from spacy_headsup.trees.sampling import sample_sentences

ENCODERS = [
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
]


def main(
    data: Path,
    output: Path,
    encoder: list[str] = ENCODERS,
    sentences: int = 1000,
    seed: int = 0,
) -> None:
    origin = Origin.of(__file__, output, data, RAW_ENGLISH)
    sample = sample_sentences(raw_sentences(data), sentences, seed)
    made_from = {
        "text": DESCRIPTION,
        "language": "en",
        "sentences": len(sample),
        "seed": seed,
    }
    for name in encoder:
        model = Encoder.load(name)
        seen = observe(model, sample, rank=True, progress=name)
        ranking = replace(rank_heads(seen, model.identity), made_from=made_from)
        ship(ranking, output / f"{name.split('/')[-1]}.json", origin)
        print(ranking)


if __name__ == "__main__":
    run_script(main)
