"""What `--force` may replace, and what a refusal says."""

import os
from pathlib import Path

import pytest
import spacy

from spacy_headsup import HeadsupError
from spacy_headsup.io.outputs import forcing
from spacy_headsup.io.reading import list_files
from tests.grammar_support import known_grammar
from tests.io.support import (
    FILE_WRITERS,
    IN_A_SHARED_FOLDER,
    MINE,
    SMALL,
    TREE,
    contents,
    run,
    write_shards,
)

pytestmark = IN_A_SHARED_FOLDER


def test_force_replaces_only_the_numbered_files_that_the_run_needs():
    Path("out").mkdir()
    for name in ("000000.mrg", "000007.mrg"):
        Path("out", name).write_text(MINE)
    refusal = run(command := f"parse a.txt {SMALL} -o out/").err
    assert "000000.mrg" in refusal and "000007.mrg" in refusal
    assert "000007.mrg" in run(f"{command} --force").err
    assert "ferry" in Path("out/000000.mrg").read_text()
    for more in ("", "--force", "--labels --force"):
        assert run(f"{command} {more}").status == 0
        assert Path("out/000007.mrg").read_text() == MINE


@pytest.mark.parametrize("settings", [{}, {"method": "other"}])
def test_force_removes_our_shards_past_the_end_but_no_edited_one(settings):
    write_shards(3)
    Path("out/000002.mrg").write_text(MINE)
    with forcing(), pytest.warns(match="000002.mrg"):
        write_shards(1, **settings)
    assert [file.read_text() for file in list_files("out")] == [TREE, MINE]


@pytest.mark.parametrize("settings", [{}, {"method": "other"}])
def test_not_even_force_gives_up_shards_for_an_empty_input(settings):
    write_shards(2)
    before = contents()
    with forcing(), pytest.raises(HeadsupError, match="no text"):
        write_shards(0, **settings)
    assert contents() == before


def test_force_removes_no_file_of_the_users_for_want_of_rejects():
    Path("out.mrg.rejects.tsv").write_text(MINE)
    assert run(f"parse a.txt {SMALL} -o out.mrg --force").status == 0
    assert Path("out.mrg.rejects.tsv").read_text() == MINE


def test_the_refusal_of_a_pipelines_folder_names_all_that_is_at_stake():
    names = "config.cfg", "meta.json", "vocab/strings.json", "headsup_parser/cues.json"
    for file in (Path("out", name) for name in names):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(MINE)
    refusal = run("fit a.txt --output out").err
    assert all(name in refusal for name in names)


@pytest.mark.parametrize(
    "command",
    [
        *(command.replace("out.txt", "loop") for command in FILE_WRITERS),
        *(f"{name} a.txt --output loop" for name in ("fit", "distil", "grammar train", "lm train")),
        *(f"parse {rest} {SMALL}" for rest in ("a.txt -o loop/", "a.txt -o loop/x.mrg", "loop")),
        f"parse loop {SMALL} -o out.mrg",
        f"parse a.txt {SMALL} --rejects loop",
        "parse a.txt --pipeline loop",
        "parse a.txt --ranking loop",
        "annotate a.txt -o trees.mrg --save loop",
        "annotate loop -o trees.mrg",
        "fit --trees loop --output out",
        "distil a.txt --pipeline loop --output out",
        "evaluate gold.mrg --predicted loop --output out.mrg",
        "view gold.mrg --gold loop -o out.html",
        "lm train a.txt --init loop --output out",
        "grammar analyse known gold.mrg --output loop",
        "grammar sample loop",
    ],
)
def test_a_link_that_loops_gets_a_message(command):
    os.symlink("loop", "loop")
    if "known" in command:
        known_grammar().save("known")
    assert (result := run(command)).status == 1 and "loop" in result.err


@pytest.mark.parametrize(
    ("output", "names"),
    [("out.mrg", "out.mrg out.mrg.rejects.tsv"), ("out/", "out/000000.mrg out/rejects.tsv")],
)
def test_one_refusal_names_both_the_output_and_the_rejects(output, names):
    Path("out").mkdir()
    for name in names.split():
        Path(name).write_text(MINE)
    refusal = run(f"parse a.jsonl {SMALL} -o {output}").err
    assert all(name in refusal for name in names.split())


@pytest.mark.parametrize("command", ["convert", "grammar parse known"])
def test_a_treebank_without_words_replaces_no_output(command):
    known_grammar().save("known")
    assert run(command := f"{command} gold.mrg --output out").status == 0
    Path("gold.mrg").write_text("(S (-NONE- *))\n")
    before = contents()
    assert "no text" in run(command).err and contents() == before


def test_saving_a_parser_to_a_link_that_loops_gets_a_message():
    os.symlink("loop", "loop")
    parser = spacy.blank("en").add_pipe("headsup_parser", config={"method": "small"})
    with pytest.raises(HeadsupError, match="loops"):
        parser.to_disk("loop")
