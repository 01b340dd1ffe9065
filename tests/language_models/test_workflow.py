import gzip
import json
import pickle
from pathlib import Path
from statistics import mean
from types import SimpleNamespace
from unittest import mock

import pytest

from projects.data import get_pairs
from projects.reports.language_models import polarity, splits, workflow
from spacy_headsup.errors import InputError
from spacy_headsup.io.reading import read_lines
from spacy_headsup.language_models import read_pairs
from spacy_headsup.language_models.pairs import Chosen, Pair
from spacy_headsup.trees import Sentence, to_brackets
from tests.grammar_support import small_recipe
from tests.language_models.support import tiny_recipe, toy_trees
from tests.projects.support import commit, write_files
from tests.support import penn_stand_in

CASES = {"past": [("no dog saw ada", "the dog saw ada", "a dog saw ada")]}
TABLE = (
    "construction\tcase\tgrammatical\tungrammatical\tintrusive\n"
    "npi\tpast\tno dog saw ada\ta dog saw ada\tthe dog saw ada\n"
)


def test_pickles_from_a_repository_and_tables_from_a_folder_give_the_same_pairs(tmp_path):
    home = tmp_path / "host" / "pairs"
    pinned = commit(home, {"templates/npi.pickle": pickle.dumps(CASES, protocol=2)})
    sums = {"npi": get_pairs.checksum(TABLE.splitlines())}
    known = {"credit": "", "repository": "pairs", "commit": pinned, "folder": "templates"}
    (source := tmp_path / "pairs.json").write_text(json.dumps(known | {"sha256": sums}))

    get_pairs.main(tmp_path / "syneval", host=home.parent.as_uri(), source=source)
    table = tmp_path / "syneval" / "npi.tsv.gz"
    assert gzip.decompress(table.read_bytes()).decode() == TABLE
    get_pairs.main(tmp_path / "copy", str(tmp_path), source=source)
    assert read_pairs(tmp_path / "copy") == read_pairs(table)
    table.write_bytes(gzip.compress(TABLE.replace("\n", "\r\n").encode()))
    get_pairs.main(tmp_path / "crlf", str(tmp_path), source=source)
    get_pairs.main(tmp_path / "lacking", str(home), host=home.parent.as_uri(), source=source)
    assert read_pairs(tmp_path / "crlf") == read_pairs(tmp_path / "lacking") == read_pairs(table)

    table.write_bytes(gzip.compress(TABLE.replace("ada", "bo").encode()))
    with pytest.raises(InputError, match="do not match their checksum"):
        get_pairs.main(tmp_path / "other", str(tmp_path), source=source)
    assert not (tmp_path / "other").exists()


def test_a_pickle_with_a_class_is_refused(tmp_path):
    (tmp_path / "npi.pickle").write_bytes(pickle.dumps({"past": [Path("a")]}))
    with pytest.raises(InputError, match="asks for pathlib"):
        get_pairs.pickle_lines(tmp_path / "npi.pickle")


def test_the_shared_pairs_match_the_checksums(shared_data, tmp_path):
    get_pairs.main(tmp_path / "pairs", str(shared_data))
    assert len(list((tmp_path / "pairs").glob("*.gz"))) == 22


def test_the_raw_text_is_shared_out_and_none_is_lost(shared_data):
    train, *held = (list(splits.raw_lines(shared_data, p)) for p in ("train", "dev", "test"))
    files = [*shared_data.glob("raw_en/*/*.txt"), *shared_data.glob("raw_wiki/en_*/0*.txt")]
    every = [line for file in files if file.name != "int.txt" for line in read_lines(file)]
    assert every and sorted(line for part in (train, *held) for line in part) == sorted(every)
    long = set(train).intersection(line for part in held for line in part if len(line) > 1000)
    assert all(held) and not long


def test_the_steps_write_the_tables(tiny_pipeline, tmp_path):
    trees, data, outputs = toy_trees(200), tmp_path / "data", tmp_path / "out"
    texts = [f"inaugural/{n}.txt" for n in range(20)] + [
        "onestopenglish/adv.txt",
        "onestopenglish/ele.txt",
    ]
    contents = {f"raw_en/{name}": f"{' '.join(trees[n].tokens)}." for n, name in enumerate(texts)}
    contents["raw_wiki/en_simple/00.txt"] = " ".join(trees[30].tokens)
    contents["en_craft/train.mrg"] = "\n".join(map(to_brackets, trees[:100]))
    contents["en_craft/dev.mrg"] = "\n".join(map(to_brackets, trees[100:120]))
    contents["pairs.tsv"] = "grammatical\tungrammatical\nthe dog\tdog the\n"
    write_files(data, contents)

    ptb, presets = penn_stand_in(tmp_path), []

    def recipe(name, kind, **_):
        presets.append(name)
        return small_recipe(kind) if kind == "compound" else tiny_recipe(kind)

    workflow.split(data, outputs, craft_sentences=16, ptb=ptb)
    with mock.patch("spacy_headsup.grammars.preset", recipe):
        workflow.parse(outputs, method="refined", pipeline=tiny_pipeline, ptb=ptb)
    with mock.patch("spacy_headsup.language_models.preset", recipe):
        workflow.train(outputs, epochs=1, seeds=2, ptb=ptb)
    workflow.evaluate(data / "pairs.tsv", outputs, samples=2, seeds=2, ptb=ptb)
    assert presets == ["cpu", "paper"] + ["cpu"] * 26 + ["paper"] * 14
    parts = (workflow.sentence_file(outputs, "ptb", part) for part in ("train", "dev", "test"))
    assert [[int(s.words[1]) for s in part] for part in parts] == [[*range(2, 22)], [22], [23]]
    figures = json.loads((outputs / "language_models.json").read_text())
    for corpus, table, models in (
        ("raw", "talk.md", 6),
        ("craft", "craft.md", 7),
        ("ptb", "ptb.md", 7),
    ):
        assert [row.get("epochs") for row in figures[corpus]] == [None] * 2 + [[1, 1]] * models
        assert len({row["tokens"] for row in figures[corpus]}) == 1
        text = (outputs / table).read_text("utf-8")
        for title in {row["title"] for row in figures[corpus]}:
            seeds = [row["perplexity"] for row in figures[corpus] if row["title"] == title]
            assert f"{title} | {mean(seeds):.1f}" in text and len(set(seeds)) == len(seeds)
    assert "| pairs | 1 / 0 / 1 |" in (outputs / "constructions.md").read_text("utf-8")


@pytest.mark.parametrize("step", [1, 5])
def test_a_part_of_the_text_keeps_each_tree_with_its_sentence(tmp_path, step):
    trees = toy_trees(12)
    row, path = workflow.Row("craft", "rnng", "gold"), tmp_path / "trees/craft-gold.mrg"
    sentences = (Sentence.from_tokens(tree.tokens) for tree in trees)
    workflow.sentence_file(tmp_path, "craft", "train").write(sentences)
    workflow.write_lines(path, map(to_brackets, trees))
    read = workflow._training_data(tmp_path, row, step)
    assert list(map(to_brackets, read)) == list(map(to_brackets, trees[::step]))

    workflow.write_lines(path, map(to_brackets, trees[:3]))
    with pytest.raises(InputError, match="trees of other sentences"):
        list(workflow._training_data(tmp_path, row, step))


def test_a_lead_on_negative_polarity_is_shared_out_among_the_words():
    costs = {"no": [5, 4, 1, 2, 1, 1], "most": [3, 1, 1, 6, 2, 1]}
    model = SimpleNamespace(surprisals=lambda sentence: costs[sentence.words[0]])
    good, bad = ((first, "pilots", "have", "ever", "won") for first in costs)
    chosen = {"simple_npi": [Pair("", good, bad)], "other": [Pair("", bad, good)]}
    found = polarity.polarity_figures(model, {k: Chosen(v, 1, 0) for k, v in chosen.items()})
    assert list(found.values()) == [-2, -3, 4, 1, 100]
