"""The manual lists each shipped network that no recorded run of its recipe wrote."""

import pytest

from spacy_headsup.models.networks import LabellerModel, ScorerModel, SmallModel
from spacy_headsup.models.shipped import SHIPPED, shipped_checksums
from tests.support import ROOT

KINDS = {"labels": LabellerModel, "small": SmallModel, "en": ScorerModel, "xx": ScorerModel}
NETWORKS = [name for name in shipped_checksums() if "/" in name and name.endswith(".safetensors")]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_names_its_commit_and_teachers_or_is_listed_as_lacking_them(name):
    made_from = KINDS[name.partition("/")[0]].load(SHIPPED / name).design.made_from
    manual = (ROOT / "docs" / "reproducing.md").read_text("utf-8")
    assert (f"\n| `{name}`" in manual) == (not made_from.get("commit"))
    if made_from.get("commit"):
        assert (ROOT / made_from["script"]).is_file()
        assert made_from["teacher"].items() <= shipped_checksums().items()
