import json
import subprocess
import zipfile

import pytest

from projects.paper.get_data import main as get_data
from spacy_headsup.errors import HeadsupError
from tests.support import DEMO_TREES


@pytest.fixture
def download(tmp_path):
    """Return a function that gets data from a local repository, at its first commit."""
    repository = tmp_path / "host" / "someone" / "treebank"
    (repository / "trees").mkdir(parents=True)
    for name in "abc":
        (repository / "trees" / f"{name}.mrg").write_text(f"(S (NN {name}))")
    with zipfile.ZipFile(repository / "text.zip", "w") as archive:
        archive.writestr("../speeches/first.txt", "Friends.")
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "First"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    (repository / "trees" / "a.mrg").write_text("changed later")
    subprocess.run([*git, "commit", "-am", "Second"], check=True, capture_output=True)

    def run(**changes):
        source = {
            "credit": "A test",
            "repository": "someone/treebank",
            "commit": commit,
            "folders": ["trees", "text.zip"],
            "outputs": {
                "test.mrg": {"files": "trees/*.mrg", "every": 2},
                "*": {"files": "text.zip"},
            },
        }
        (tmp_path / "sources.json").write_text(json.dumps({"xx": source | changes}))
        host = (tmp_path / "host").as_uri()
        get_data(tmp_path / "assets", host=host, sources=tmp_path / "sources.json")
        return {file.name: file.read_text() for file in (tmp_path / "assets" / "xx").glob("[!.]*")}

    return run


def test_files_come_from_the_pinned_commit(download):
    assert download() == {"test.mrg": "(S (NN a))\n(S (NN c))", "first.txt": "Friends."}


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"repository": "someone/gone"}, "data_folder"), ({"folders": ["other"]}, "has no trees/")],
)
def test_a_failed_download_is_an_error_and_leaves_nothing(download, tmp_path, changes, message):
    with pytest.raises(HeadsupError, match=message):
        download(**changes)
    assert not (tmp_path / "assets").exists()


def test_a_folder_gives_every_asset(shared_data, tmp_path):
    get_data(tmp_path / "assets", str(shared_data))
    for name in ["en_masc/test.mrg", "ja_keyaki/tanaka.psd", "raw_en/inaugural/2005-Bush.txt"]:
        assert (tmp_path / "assets" / name).read_bytes() == (shared_data / name).read_bytes()


def test_a_folder_that_lacks_an_asset_is_named(tmp_path):
    with pytest.raises(HeadsupError, match=r"train\.mrg: this is missing"):
        get_data(tmp_path / "assets", str(DEMO_TREES.parent))
