"""A folder with some inputs, and the ways in which others act on it."""

import multiprocessing
import os
from pathlib import Path

import pytest

from spacy_headsup.annotation.accepted import AcceptedTrees
from spacy_headsup.formats.shards import ShardFolder, ShardId
from spacy_headsup.trees import read_brackets
from tests.support import headsup

IN_A_SHARED_FOLDER = [
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX files"),
    pytest.mark.usefixtures("open_folder"),
]
MINE, TREE = "Years of work.\n", "(S (NP (NNS Dogs)) (VP (VBP chase) (NP (NNS cats))))\n"
SMALL = "--method small --lang en"
WITH_A_REJECT = '{"text": "Dogs bark."}\n{"id": 1}\n'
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


def run(command):
    return headsup(*command.split())


def files(folder="."):
    return {file for file in Path(folder).rglob("*") if file.is_file()}


def contents():
    return {file: file.read_bytes() for file in files()}


def in_child(work, user=None, groups=()):
    """Return the exit code of a process that does the work."""

    def target():
        if user is not None:
            os.setgroups(groups), os.setgid(user), os.setuid(user)
        work()

    (child := multiprocessing.get_context("fork").Process(target=target)).start()
    child.join()
    return child.exitcode


def accept(text=TREE):
    with AcceptedTrees.opened(Path("trees.mrg")) as accepted:
        accepted.put(next(iter(read_brackets([text])))[1], 0)


def remembered():
    with AcceptedTrees.opened(Path("trees.mrg")) as accepted:
        return [tokens[0] for tokens in accepted.journal.trees]


def write_shards(count, **settings):
    with (shards := ShardFolder(Path("out"), ".mrg")).claimed(settings):
        for shard in (ShardId(number, "input") for number in range(count)):
            if shards.finished(shard) is None:
                shards.write(shard, TREE.encode(), [])
        shards.check_end(count)
