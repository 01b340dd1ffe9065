import hashlib
import json
import shutil
from collections import Counter

import numpy as np
import pytest

from projects import shipping
from projects.shipping import Origin, ship
from spacy_headsup import HeadsupError
from spacy_headsup.io.checksums import checksum
from spacy_headsup.models import shipped
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.networks import SmallDesign, SmallModel
from spacy_headsup.models.ranking import AttentionRanking
from tests.projects.support import commit, git, write_files
from tests.support import ROOT

MODEL = SmallModel(SmallDesign(["dog"], 1, made_from={"text": "ours"}), {"vectors": np.ones(2)})


@pytest.fixture
def package(tmp_path, monkeypatch):
    """The folder of shipped files, in a repository that stands in for ours."""
    (folder := tmp_path / "clone" / "spacy_headsup" / "data").mkdir(parents=True)
    shipped.MANIFEST.write(folder, {})
    commit(tmp_path / "clone", {"recipe.py": ""})
    write_files(tmp_path / "data", {"raw/a.txt": "a", "raw/b.txt": "b"})
    monkeypatch.setattr(shipping, "ROOT", tmp_path.resolve() / "clone")
    for module in (shipping, shipped):
        monkeypatch.setattr(module, "SHIPPED", folder)
    return folder


def start(output, reads=("raw/*.txt",), teachers=()):
    script, data = shipping.ROOT / "recipe.py", shipping.ROOT.parent / "data"
    return Origin.of(str(script), output, data, reads, teachers)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_recipes_run_one_after_another_and_each_file_says_where_it_came_from(package):
    teacher, student = package / "small" / "a.safetensors", package / "small" / "b.safetensors"
    ship(MODEL, teacher, start(teacher))
    ship(MODEL, student, start(student, teachers=["small/a.safetensors"]))
    assert SmallModel.load(student).design.made_from == {
        "text": "ours",
        "script": "recipe.py",
        "commit": git(shipping.ROOT, "rev-parse", "HEAD"),
        "data": {"raw/*.txt": sha256(f"{sha256('a')}  raw/a.txt\n{sha256('b')}  raw/b.txt\n")},
        "teacher": {"small/a.safetensors": checksum(teacher)},
    }
    assert shipped.shipped_checksums() == {
        "small/a.safetensors": checksum(teacher),
        "small/b.safetensors": checksum(student),
    }


def test_parts_without_weights_get_the_same_record(package):
    file = ROOT / "spacy_headsup" / "data" / "rankings" / "roberta-base.json"
    origin = start(package)
    ship(AttentionRanking.load(file), package / "ranking.json", origin)
    ship(Cues(Counter(dog=2), made_from="ours"), package / "cues.json", origin)
    ranking, cues = (
        AttentionRanking.load(package / "ranking.json"),
        Cues.load(package / "cues.json"),
    )
    assert vars(origin).items() <= ranking.made_from.items()
    assert json.loads(cues.made_from) == {"text": "ours", **vars(origin)}


@pytest.mark.parametrize("changed", ["recipe.py", "untracked.py"])
def test_a_work_tree_with_changes_is_refused_at_the_start_and_at_the_end(package, changed):
    origin = start(file := package / "a.safetensors")
    (shipping.ROOT / changed).write_text("# New")
    with pytest.raises(HeadsupError, match=changed):
        start(file)
    with pytest.raises(HeadsupError, match=changed):
        ship(MODEL, file, origin)
    assert not file.exists() and not shipped.shipped_checksums()


def test_a_copy_that_is_no_clone_is_refused(package):
    shutil.rmtree(shipping.ROOT / ".git")
    with pytest.raises(HeadsupError, match="in a clone"):
        start(package / "a.safetensors")


def test_a_trial_outside_the_package_may_have_changes_but_then_names_no_commit(package, tmp_path):
    (shipping.ROOT / "recipe.py").write_text("# New")
    ship(MODEL, file := tmp_path / "trial.safetensors", start(file))
    assert SmallModel.load(file).design.made_from["commit"] is None
    assert not shipped.shipped_checksums()


def test_missing_data_and_an_edited_teacher_are_refused_at_the_start(package):
    with pytest.raises(HeadsupError, match=r"it has no ud/\*\.conllu"):
        start(package / "a.safetensors", reads=["ud/*.conllu"])
    ship(MODEL, teacher := package / "a.safetensors", start(teacher))
    teacher.write_bytes(MODEL.to_bytes())
    with pytest.raises(HeadsupError, match=r"a\.safetensors.*was changed"):
        start(package / "b.safetensors", teachers=["a.safetensors"])
