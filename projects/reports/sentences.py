"""Score the ends of sentences on the test files of `ud_more`, and on MASC's written test files.

DATA/en_masc/split.tsv says which file each tree is from: it has a row for each file, in the order
of the trees, with the columns split, mode and trees (their number).
"""

import csv
import json
import tempfile
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate, islice
from pathlib import Path
from statistics import mean

import spacy

from projects.data.world.treebanks import more_trees
from projects.recipes.sentence_text import UNSPACED, ends_in_stop
from projects.reports.figures import write_tables
from projects.steps import run_script
from spacy_headsup.models.shipped import shipped_small
from spacy_headsup.runs import ParserOptions, parse_corpus
from spacy_headsup.trees import GoldTree, read_treebank

# The sentences of each of some texts.
Cut = Sequence[Sequence[str]]

_PARAGRAPH = 5


def masc_files(data: Path) -> list[tuple[str, list[GoldTree]]]:
    trees = iter(read_treebank(data / "en_masc" / "test.mrg").trees)
    with (data / "en_masc" / "split.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["split"] == "test"]
    return [
        (row["mode"], [gold for gold in islice(trees, int(row["trees"])) if gold.tree.tokens])
        for row in rows
    ]


def parsed_sentences(texts: Sequence[str], language: str) -> Cut:
    """Return the sentences that `headsup parse` gives."""
    has_small = shipped_small(language, labels=True) is not None
    options = ParserOptions(lang=language, method="small" if has_small else None, labels=True)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "texts.jsonl"), Path(folder, "parsed.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        parse_corpus(source, output, parser=options)
        records = list(map(json.loads, output.read_text("utf-8").splitlines()))
    return [
        [record["text"][s["start"] : s["end"]] for s in record["headsup"]["sentences"]]
        for record in records
    ]


def peers() -> dict[str, Callable[[str], Iterable[str]]]:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    found: dict[str, Callable[[str], Iterable[str]]] = {
        "spaCy's `sentencizer`": lambda text: (sentence.text for sentence in nlp(text).sents)
    }
    if find_spec("pysbd"):
        found["pySBD"] = import_module("pysbd").Segmenter().segment
    if find_spec("sentencex"):
        found["sentencex"] = lambda text: import_module("sentencex").segment("en", text)
    return found


def boundary_scores(found: Cut, gold: Cut) -> dict[str, float]:
    """Score the ends inside each text. White space does not count towards their places."""

    def ends(sentences: Iterable[str]) -> set[int]:
        sizes = (len("".join(sentence.split())) for sentence in sentences)
        return set(sorted(set(accumulate(sizes)))[:-1])

    right = given = wanted = 0
    for guess, truth in zip(map(ends, found), map(ends, gold), strict=True):
        right, given, wanted = right + len(guess & truth), given + len(guess), wanted + len(truth)
    return {
        "Precision": 100 * right / max(given, 1),
        "Recall": 100 * right / wanted,
        "F1": 200 * right / (given + wanted),
    }


def paragraphs(trees: Iterable[GoldTree], language: str) -> tuple[list[str], Cut]:
    """Join the sentences that end in a stop. Return the paragraphs, and the sentences of each."""
    whole = [tree.sentence.text for tree in trees if ends_in_stop(tree.sentence.text)]
    gold = [whole[at : at + _PARAGRAPH] for at in range(0, len(whole), _PARAGRAPH)]
    return list(map(("" if language in UNSPACED else " ").join, gold)), gold


def by_language(data: Path) -> dict[str, dict[str, float]]:
    scores = {}
    for language, trees in more_trees(data, "test").items():
        texts, gold = paragraphs(trees, language)
        scores[language] = boundary_scores(parsed_sentences(texts, language), gold)
    columns = {name: [row[name] for row in scores.values()] for name in scores[language]}
    return scores | {"Mean": {name: mean(column) for name, column in columns.items()}}


def on_masc(data: Path) -> dict[str, dict[str, float]]:
    """A file is its sentences with a space between them, so there is no layout to go by."""
    written = (trees for mode, trees in masc_files(data) if mode == "written")
    gold = [[tree.sentence.text for tree in trees] for trees in written]
    texts = list(map(" ".join, gold))
    found = {"Ours": parsed_sentences(texts, "en")}
    found |= {name: [list(split(text)) for text in texts] for name, split in peers().items()}
    return {name: boundary_scores(cut, gold) for name, cut in found.items()}


def main(data: Path, output: Path) -> None:
    write_tables(output, {"By language": by_language(data), "MASC's written files": on_masc(data)})


if __name__ == "__main__":
    run_script(main)
