"""Make the list of English words, which is the vocabulary of the small English model."""

from pathlib import Path

from projects.steps import run_script
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.networks import SmallModel


def main(small_model: Path, output: Path) -> None:
    words = sorted(filter(str.isalpha, SmallModel.load(small_model).design.words))
    write_file(output, "".join(f"{word}\n" for word in words))


if __name__ == "__main__":
    run_script(main)
