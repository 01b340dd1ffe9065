import gzip
import io
import json
import zipfile

import pytest

from projects.data import wikipedia
from projects.data.get_data import SOURCES
from projects.data.get_data import main as get_data
from spacy_headsup.errors import HeadsupError, HeadsupWarning
from tests.projects.support import commit, write_files

WIKI = """<doc id="1" title="Ferry">
Ferry
A ferry is a <a href="boat">boat</a>  for cars &amp; people.\t
It is not in our copy.
Some ferries are old.
</doc>
"""


@pytest.fixture
def download(tmp_path):
    """Return a function that gets data from a local repository, at its first commit."""
    repository = tmp_path / "host" / "someone" / "treebank"
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("../speeches/first.txt", "Friends.")
    trees = {f"trees/{name}.mrg": f"(S (NN {name}))" for name in "abc"}
    first = commit(repository, trees | {"trees/wiki_00": WIKI, "text.zip": zipped.getvalue()})
    second = commit(repository, {"trees/a.mrg": "changed later"})

    def run(options=None, **changes):
        source = {
            "credit": "A test",
            "repository": "someone/treebank",
            "commit": first,
            "folders": ["trees", "text.zip"],
            "outputs": {
                "test.mrg": {"files": "trees/*.mrg", "every": 2},
                "*": {"files": "text.zip"},
            },
        }
        (tmp_path / "sources.json").write_text(json.dumps({"xx": source | changes}))
        host = (tmp_path / "host").as_uri()
        get_data(tmp_path / "assets", host=host, sources=tmp_path / "sources.json", **options or {})
        return {file.name: file.read_text() for file in (tmp_path / "assets" / "xx").glob("[!.]*")}

    run.second_commit = second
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


def test_a_faulty_file_is_taken_from_another_commit(download):
    repair = {"commit": download.second_commit, "file": "trees/a.mrg"}
    assert download(repair=repair)["test.mrg"] == "changed later\n(S (NN c))"


def test_some_lines_of_a_file(download):
    assert download(outputs={"a": {"files": "trees/wiki_00", "lines": [1, 2]}}) == {"a": "Ferry\n"}


def test_wikipedia_comes_as_our_copy_has_it(download, tmp_path, monkeypatch):
    ours = ["Some ferries are old.", "A ferry is a boat for cars & people.", "It is gone."]
    monkeypatch.setattr(wikipedia, "DIGESTS", tmp_path / "digests")
    wikipedia.DIGESTS.write_bytes(b"".join(map(wikipedia.digest, ours)))
    with pytest.warns(HeadsupWarning, match="lacks 1 of 3"):
        files = download(outputs={"00.txt": {"files": "trees/wiki_*", "paragraphs": [0, 3]}})
    assert files["00.txt"].splitlines() == ours[:2]


def test_the_digests_are_those_of_our_copy(shared_data):
    assert wikipedia.DIGESTS.read_bytes() == wikipedia.digests_of(shared_data)


def test_a_set_comes_from_the_folder_if_it_is_whole_there_and_is_downloaded_if_not(
    download, tmp_path
):
    (given := tmp_path / "given" / "xx").mkdir(parents=True)
    options = {"data_folder": str(given.parent)}
    outputs = {name: {"files": f"trees/{name}.mrg"} for name in "ab"}
    (given / "a").write_text("mine")
    assert download(options, outputs=outputs) == {"a": "(S (NN a))", "b": "(S (NN b))"}
    (given / "b").write_text("mine too")
    assert download(options, outputs=outputs) == {"a": "mine", "b": "mine too"}


def test_a_packed_file_is_copied_as_it_is(tmp_path):
    packed = gzip.compress(b"Ein Boot.\n")
    write_files(tmp_path, {"given/raw_world/de.txt.gz": packed})
    sources = SOURCES.with_name("world.json")
    host = (tmp_path / "no_host").as_uri()
    get_data(tmp_path / "assets", str(tmp_path / "given"), host, sources, only="raw_world")
    assert (tmp_path / "assets" / "raw_world" / "de.txt.gz").read_bytes() == packed


@pytest.mark.parametrize(
    ("options", "changes", "message"),
    [
        ({"modules": "no_such"}, {}, "packages: no_such"),
        ({"data_folder": "no such folder"}, {}, "is not a folder"),
        ({"ptb": "tests/projects"}, {}, "no file matches wsj_02"),
    ],
)
def test_what_a_workflow_lacks_is_said_before_it_starts(
    download, tmp_path, options, changes, message
):
    with pytest.raises(HeadsupError, match=message):
        download(options, **changes)
    assert not (tmp_path / "assets").exists()
