"""Make the list of English words, from the vocabulary of the small English model."""

from pathlib import Path

from spacy.util import get_lang_class

from projects.steps import run_script
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.networks import SmallModel

# English text quotes these languages. Their "que" and "una" would make them pass for English.
QUOTED = "ca", "de", "es", "fr", "it", "nl", "pt"
# So many of the commonest words are English, whatever else they are.
COMMON = 5000


def main(small_model: Path, output: Path) -> None:
    known = SmallModel.load(small_model).design.words
    foreign = {word for code in QUOTED for word in get_lang_class(code).Defaults.stop_words}
    words = sorted(filter(str.isalpha, {*known[:COMMON], *(set(known) - foreign)}))
    write_file(output, "".join(f"{word}\n" for word in words))


if __name__ == "__main__":
    run_script(main)
