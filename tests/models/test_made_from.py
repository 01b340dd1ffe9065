"""A shipped file whose weights were edited says so, and so does the manual."""

import pytest

from spacy_headsup.models.networks import LabellerModel, SmallModel
from spacy_headsup.models.shipped import SHIPPED
from tests.support import ROOT


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (LabellerModel, "labels/en-roberta-base.safetensors"),
        (SmallModel, "small/en-labels.safetensors"),
    ],
)
def test_the_refitted_taggers_are_declared_until_a_recipe_remakes_them(kind, name):
    made_from = kind.load(SHIPPED / name).design.made_from
    manual = (ROOT / "docs" / "reproducing.md").read_text("utf-8")
    is_refitted = "commit" not in made_from
    assert ("WP and WDT were refitted" in made_from.get("edited", "")) == is_refitted
    assert (
        f"`{name}` | The tagger's rows for `WP` and `WDT` were refitted" in manual
    ) == is_refitted
