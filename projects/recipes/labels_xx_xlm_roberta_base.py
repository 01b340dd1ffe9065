"""Make the multilingual labeller that ships in the package, from Universal Dependencies."""

from dataclasses import replace

from projects.recipes.common.labelled import Recipe
from projects.recipes.common.pupils import LABELLER_SETTINGS, LABELLER_SIZES
from projects.recipes.course_xx import FAMILY
from projects.steps import run_script

main = Recipe(
    script=__file__,
    name=FAMILY.labeller,
    family=FAMILY,
    settings=replace(LABELLER_SETTINGS, epochs=5, batch_tokens=16_000),
    sizes=LABELLER_SIZES | {"layers": (3, 6, 8), "has_roles_of_arcs": True},
).main

if __name__ == "__main__":
    run_script(main)
