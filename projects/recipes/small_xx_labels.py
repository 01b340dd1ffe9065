"""Make the multilingual small model that ships in the package."""

from dataclasses import replace
from pathlib import Path

from projects.data.world.treebanks import tuning_files
from projects.recipes.common.labelled import Recipe
from projects.recipes.common.pupils import SMALL_SETTINGS
from projects.recipes.common.reducing_student import wordpieces
from projects.recipes.course_xx import FAMILY
from projects.reports.raw_text import held_out_scores
from projects.steps import run_script
from spacy_headsup.models.networks import SmallModel

# It serves a language if it has this labelled F1 from the raw text of its held-out trees.
GOOD_ENOUGH = 55.0
# Yoruba's held-out trees are too like those that are learnt, as its test file has shown.
REFUSED = {"yo"}
SIZES = {"common": 30_000, "layers": 3, "size": 252, "edge_size": 128}


def served(model: SmallModel, data: Path) -> dict[str, list[str]]:
    files = {file.language: file for file in reversed(tuning_files(data))}  # Those of `ud` win.
    model = model.redesigned(languages=())
    scores = {
        name: held_out_scores(model, file)["Phrases"]
        for name, file in files.items()
        if name not in REFUSED
    }
    print({name: round(scores[name], 1) for name in sorted(scores, key=scores.get)})
    return {"languages": sorted(name for name, score in scores.items() if score >= GOOD_ENOUGH)}


main = Recipe(
    script=__file__,
    name="small/xx-labels.safetensors",
    family=FAMILY,
    settings=replace(SMALL_SETTINGS, epochs=14),
    sizes=SIZES | {"has_pieces": True, "has_roles_of_arcs": True},
    vocabulary=wordpieces,
    finish=served,
).main

if __name__ == "__main__":
    run_script(main)
