"""Each shipped network is what a recorded run of its recipe wrote."""

import pytest

from spacy_headsup.models.networks import LabellerModel, ScorerModel, SmallModel
from spacy_headsup.models.shipped import SHIPPED, shipped_checksums
from tests.support import ROOT

KINDS = {"labels": LabellerModel, "small": SmallModel, "en": ScorerModel, "xx": ScorerModel}
NETWORKS = [name for name in shipped_checksums() if "/" in name and name.endswith(".safetensors")]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_names_its_recipe_its_commit_and_its_shipped_teachers(name):
    made_from = KINDS[name.partition("/")[0]].load(SHIPPED / name).design.made_from
    assert len(made_from["commit"]) == 40
    assert (ROOT / made_from["script"]).is_file()
    assert made_from["teacher"].items() <= shipped_checksums().items()
