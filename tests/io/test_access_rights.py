"""What we write is no more readable than it was, and colleagues can share a folder."""

import os
import stat
import struct
from pathlib import Path

import pytest

from spacy_headsup.io.outputs import replacing_output, updating_folder, write_output
from tests.io.support import (
    IN_A_SHARED_FOLDER,
    SMALL,
    TREE,
    accept,
    files,
    in_child,
    remembered,
    run,
)

pytestmark = IN_A_SHARED_FOLDER

as_root = pytest.mark.skipif(
    os.name != "posix" or os.geteuid() != 0, reason="only root can act as other users"
)
ANN, BO, TEAM = 61001, 61002, 61003


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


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
