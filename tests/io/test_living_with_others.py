"""Our files among other runs, other users and the user's own tidying."""

import multiprocessing
import os
import shutil
import signal
import stat
import struct
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy

from spacy_headsup import HeadsupError
from spacy_headsup.annotation.accepted import AcceptedTrees
from spacy_headsup.formats.shards import ShardFolder, ShardId
from spacy_headsup.io.outputs import forcing, replacing_output, updating_folder, write_output
from spacy_headsup.io.reading import list_files
from spacy_headsup.runs import ParserOptions, parse_corpus
from spacy_headsup.trees import read_brackets
from tests.grammar_support import known_grammar
from tests.support import headsup

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")
as_root = pytest.mark.skipif(
    os.name != "posix" or os.geteuid() != 0, reason="only root can act as other users"
)

MINE, TREE = "Years of work.\n", "(S (NP (NNS Dogs)) (VP (VBP chase) (NP (NNS cats))))\n"
SMALL = "--method small --lang en"
WITH_A_REJECT = '{"text": "Dogs bark."}\n{"id": 1}\n'
ANN, BO, TEAM = 61001, 61002, 61003


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    """Unlike `tmp_path`, it can be opened to other users."""
    usual = os.umask(0o022)
    with tempfile.TemporaryDirectory() as name, monkeypatch.context() as patch:
        patch.chdir(name)
        Path("a.txt").write_text("The old ferry left.")
        Path("a.jsonl").write_text(WITH_A_REJECT)
        Path("gold.mrg").write_text(TREE)
        yield
    os.umask(usual)


def run(command):
    return headsup(*command.split())


def files(folder="."):
    return {file for file in Path(folder).rglob("*") if file.is_file()}


def contents():
    return {file: file.read_bytes() for file in files()}


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def in_child(work, user=None, groups=()):
    """Return the exit code of a process that does the work."""

    def target():
        if user is not None:
            os.setgroups(groups), os.setgid(user), os.setuid(user)
        work()

    (child := multiprocessing.get_context("fork").Process(target=target)).start()
    child.join()
    return child.exitcode


def in_thread(work, *arguments, **more):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments, **more).result()


def accept(text=TREE):
    with AcceptedTrees.opened(Path("trees.mrg")) as accepted:
        accepted.put(next(iter(read_brackets([text])))[1], 0)


def remembered():
    with AcceptedTrees.opened(Path("trees.mrg")) as accepted:
        return [tokens[0] for tokens in accepted.journal.trees]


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


def write_shards(count, **settings):
    with (shards := ShardFolder(Path("out"), ".mrg")).claimed(settings):
        for shard in (ShardId(number, "input") for number in range(count)):
            if shards.finished(shard) is None:
                shards.write(shard, TREE.encode(), [])
        shards.check_end(count)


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


# With such an input, a command that had begun its work would give another message.
FILE_WRITERS = [
    "parse missing --output out.txt",
    "search NP missing --output out.txt",
    "measure missing --output out.txt",
    "view missing --output out.txt",
    "rank missing --output out.txt",
    "convert missing --output out.txt",
    "evaluate missing --output out.txt",
    "annotate missing --output out.txt",
    "grammar parse missing missing --output out.txt",
    "grammar export missing --output out.txt",
]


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


@pytest.mark.parametrize(
    ("output", "private"), [("out.mrg", "out.mrg"), ("out/", "out/000000.mrg")]
)
def test_nothing_beside_a_private_output_is_more_readable(output, private):
    before = files()
    run(command := f"parse a.jsonl {SMALL} -o {output}")
    os.chmod(private, 0o600)
    assert run(f"{command} --labels --force").status == 3
    assert len(written := files() - before) >= 4
    assert {mode(file) for file in written} == {0o600}


def test_temporary_files_and_locks_are_as_private_as_their_output():
    write_output("out.mrg", TREE)
    os.chmod("out.mrg", 0o600)
    before = files()
    with replacing_output("out.mrg"):
        assert {mode(file) for file in files() - before} == {0o600}


def test_the_journal_follows_its_treebanks_mode():
    before = files()
    accept()
    for wanted in (0o600, 0o664):
        os.chmod("trees.mrg", wanted)
        accept()
        assert [mode(file) for file in files() - before] == [wanted] * 2


@as_root
def test_a_replaced_output_keeps_its_owner_and_group():
    for _ in range(2):
        write_output("out.mrg", TREE)
        with updating_folder("saved") as new:
            (new / "part").write_text(TREE)
        owners = {(file.st_uid, file.st_gid) for file in map(os.stat, ("out.mrg", "saved/part"))}
        os.chown("out.mrg", ANN, TEAM), os.chown("saved/part", ANN, TEAM)
    assert owners == {(ANN, TEAM)}


@as_root
@pytest.mark.parametrize(
    ("groups", "old", "group", "new"),
    [([TEAM], 0o640, TEAM, 0o640), ([], 0o660, ANN, 0o600), ([], 0o604, ANN, 0o600)],
)
def test_a_group_is_kept_or_nobody_gains(groups, old, group, new):
    os.chown(".", ANN, ANN)
    assert in_child(lambda: write_output("out.mrg", TREE), ANN) == 0
    os.chown("out.mrg", ANN, TEAM), os.chmod("out.mrg", old)
    assert in_child(lambda: write_output("out.mrg", TREE), ANN, groups) == 0
    assert (os.stat("out.mrg").st_gid, mode("out.mrg")) == (group, new)


def test_an_access_list_is_kept():
    """Its mask shows as the group's bits, so the mode alone would let the whole group in."""
    nobody = 0xFFFFFFFF
    entries = (1, 6, nobody), (2, 6, BO), (4, 0, nobody), (16, 6, nobody), (32, 0, nobody)
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    write_output("out.mrg", TREE)
    try:
        os.setxattr("out.mrg", "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("this disk keeps no access lists")
    write_output("out.mrg", TREE)
    assert os.getxattr("out.mrg", "system.posix_acl_access") == acl


@as_root
@pytest.mark.parametrize("is_closed", [True, False])
def test_colleagues_share_a_folder(is_closed):
    def work_of(name):
        for _ in range(2):
            write_output(f"{name}.mrg", TREE)
        accept(TREE.replace("Dogs", name))

    accept(), list(map(os.remove, Path().glob("*trees.mrg*")))  # It imports what a child needs.
    os.chown(".", 0, TEAM), os.chmod(".", 0o2775)
    if is_closed:
        Path(".headsup").mkdir(0o755, exist_ok=True)
    assert in_child(lambda: work_of("Ann"), ANN, [TEAM]) == 0
    os.chmod("trees.mrg", 0o664), os.chmod("Ann.mrg", 0o664)
    assert in_child(lambda: work_of("Bo"), BO, [TEAM]) == 0
    assert in_child(lambda: write_output("Ann.mrg", TREE), BO, [TEAM]) == 0
    assert remembered() == ["Ann", "Bo"]
    assert len(list(Path().glob(".headsup*"))) == (3 if is_closed else 1)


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


def test_what_we_keep_is_not_reported_as_left_out():
    write_shards(1)
    assert run("search NP out").err == ""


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
