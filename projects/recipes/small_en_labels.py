"""Make the small English model with labels that ships in the package."""

from dataclasses import replace
from functools import partial

from projects.recipes.common.labelled import Recipe
from projects.recipes.common.pupils import SMALL_SETTINGS
from projects.recipes.common.reducing_student import whole_words
from projects.recipes.course_en import FAMILY
from projects.steps import run_script

main = Recipe(
    script=__file__,
    name="small/en-labels.safetensors",
    family=FAMILY,
    settings=replace(SMALL_SETTINGS, epochs=16),
    # In 8 bits, a size that is 4 less than a multiple of 32 runs quickest.
    sizes={"common": 10_000, "layers": 3, "size": 188, "edge_size": 96},
    vocabulary=partial(whole_words, most=40_000),
).main

if __name__ == "__main__":
    run_script(main)
