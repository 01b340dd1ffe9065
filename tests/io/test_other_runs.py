"""Two runs at once, and what a run leaves behind when it ends or is killed."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spacy_headsup import HeadsupError
from spacy_headsup.io.outputs import replacing_output, updating_folder, write_output
from spacy_headsup.io.reading import list_files
from spacy_headsup.runs import ParserOptions, parse_corpus
from tests.io.support import (
    FILE_WRITERS,
    IN_A_SHARED_FOLDER,
    MINE,
    SMALL,
    TREE,
    accept,
    files,
    in_child,
    remembered,
    run,
    write_shards,
)

pytestmark = IN_A_SHARED_FOLDER


def in_thread(work, *arguments, **more):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments, **more).result()


@pytest.mark.parametrize("command", FILE_WRITERS)
def test_a_second_run_into_one_file_is_refused_at_its_start(command):
    before = files()
    with replacing_output("out.txt") as first:
        assert "Another run" in in_thread(run, f"{command} --force").err
        first.write(b"First")
    assert Path("out.txt").read_text() == "First"
    assert files() - before == {Path("out.txt"), Path(".headsup/out.txt.receipt")}


def test_a_second_writer_in_python_is_refused_under_any_name():
    os.symlink("out.mrg", "link.mrg")
    with replacing_output("out.mrg"), pytest.raises(HeadsupError, match="Another run"):
        in_thread(parse_corpus, "a.txt", "link.mrg", parser=ParserOptions(method="small"))


def delete_notes():
    for notes in list(Path().rglob(".headsup")):
        shutil.rmtree(notes)


def test_deleting_the_hidden_folder_loses_no_journal_and_stops_no_run_of_shards():
    accept()
    run(command := f"parse a.jsonl {SMALL} -o out/")
    delete_notes()
    assert remembered() == ["Dogs"]
    assert "Shards kept" in (again := run(command)).err and again.status == 3
    Path("out/000000.mrg").write_text(MINE)
    assert "has changed" in run(command).err


def test_what_we_keep_is_not_read_as_input():
    accept(), write_shards(1)
    with replacing_output("out/unfinished.mrg"):
        names = [file.name for file in list_files(".")]
    assert names == ["a.jsonl", "a.txt", "gold.mrg", "000000.mrg", "trees.mrg"]


def test_a_receipt_goes_when_its_file_has_gone():
    write_output("secret.mrg", TREE), write_output("kept.mrg", TREE)
    os.remove("secret.mrg")
    write_output("other.mrg", TREE)
    assert sorted(os.listdir(".headsup")) == ["kept.mrg.receipt", "other.mrg.receipt"]


def test_what_we_keep_is_not_reported_as_left_out():
    write_shards(1)
    assert run("search NP out").err == ""


def die_while(writing):
    def work():
        with writing():
            os.kill(os.getpid(), signal.SIGKILL)

    assert in_child(work) == -signal.SIGKILL


def test_the_next_run_removes_what_a_killed_one_left_and_nothing_else():
    for name in (".out.mrg.20240501.tmp", ".notes.0123abcd.tmp", "out.tmp", ".out.mrg.lock"):
        Path(name).write_text(MINE)
    before = set(os.listdir())
    die_while(lambda: replacing_output("killed.mrg"))
    Path(".out.mrg.0123abcd.tmp").write_text("As the last release left it.")
    assert len(set(os.listdir()) - before) > 1
    with replacing_output("live.mrg") as live:
        assert in_child(lambda: write_output("out.mrg", TREE)) == 0
        live.write(b"Whole")
    assert set(os.listdir()) ^ before == {".headsup", "live.mrg", "out.mrg"}
    assert Path("live.mrg").read_text() == "Whole"


def test_a_parser_that_was_half_saved_goes_at_the_next_start():
    die_while(lambda: updating_folder("trees_parser"))
    Path("trees_parser/.new.0123abcd.tmp/encoder").mkdir(parents=True)
    assert "missing" in run("annotate missing -o trees.mrg").err
    assert os.listdir("trees_parser") == []
