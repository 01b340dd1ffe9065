"""Make the English labeller that ships in the package."""

from dataclasses import replace

from projects.recipes.common.labelled import Recipe
from projects.recipes.common.pupils import LABELLER_SETTINGS, LABELLER_SIZES
from projects.recipes.course_en import FAMILY
from projects.steps import run_script
from spacy_headsup.models.networks import LABELLER_LAYERS

main = Recipe(
    script=__file__,
    name=FAMILY.labeller,
    family=FAMILY,
    settings=replace(LABELLER_SETTINGS, epochs=7),
    sizes=LABELLER_SIZES | {"layers": LABELLER_LAYERS},
).main

if __name__ == "__main__":
    run_script(main)
