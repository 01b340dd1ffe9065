"""The recipe runs from end to end on a tiny extract, and what it ships has learnt from it."""

import gzip
from dataclasses import asdict
from functools import partial

from projects.recipes import sentences
from spacy_headsup.models.sentence_ends import SentenceModel
from spacy_headsup.models.shipped import shipped
from spacy_headsup.sentences.splitter import Splitter
from tests.projects.support import write_files
from tests.projects.test_recipes import extract


def test_the_recipe_learns_the_ends_and_an_abbreviation_that_only_its_text_has(
    tmp_path, monkeypatch
):
    files = extract()
    lines = "".join(f"The crew met Zrg. Hale on day {day} at sea.\n" for day in range(60))
    files["en_ud/a.conllu.gz"] = files["ud_more/nl-train.conllu.gz"]
    files["raw_everyday/a.txt.gz"] = gzip.compress(lines.encode())
    files["raw_other/de/00.txt"] = "Die Fähre verließ den Hafen.\n"
    monkeypatch.setattr(sentences, "Settings", partial(sentences.Settings, written=1))
    sentences.main(write_files(tmp_path / "data", files), output := tmp_path / "made.safetensors")

    model, text = SentenceModel.load(output), "The pilot saw Zrg. Hale at sea. The tide left."
    assert list(Splitter(model).starts(text, "en")) == [text.index("The tide")]
    assert model.design.languages == ["de", "en", "nl"]
    assert model.design.made_from["script"] == "projects/recipes/sentences.py"


def test_the_shipped_model_names_its_commit_and_has_the_recipes_settings():
    [model] = shipped(SentenceModel)
    assert len(model.design.made_from["commit"]) == 40
    assert model.design.made_from["settings"] == asdict(sentences.Settings())
