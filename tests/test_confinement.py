"""The package in a container, behind a forking server and at a terminal. It tells nobody."""

import os
import shutil
import subprocess
import sys

import huggingface_hub
import pytest
import transformers

from spacy_headsup import HeadsupError
from spacy_headsup.encoders.encoder import Encoder
from tests.support import QUICK_COMPILING, ROOT, headsup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's forks and modes")

PARSING = """
import os, sys
def forbid(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        os._exit(99)
sys.addaudithook(forbid)
import spacy, spacy_headsup

def parse(nlp=None, **config):
    if nlp is None:
        nlp = spacy.blank("en")
        nlp.add_pipe("headsup_parser", config=config)
    print(next(nlp("Dogs chase cats.").sents)._.parse_string, flush=True)
    return nlp
"""


def trees_of(program, home, *before, folder=ROOT, **variables):
    """Run it with none of the settings that would turn a library's telemetry off."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
    if folder == ROOT:
        environment["NUMBA_CACHE_DIR"] = os.environ["NUMBA_CACHE_DIR"]
    command = *before, sys.executable, "-c", PARSING + program
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    return [line for line in done.stdout.decode().splitlines() if "(XX Dogs)" in line]


def test_it_parses_from_a_read_only_install_with_a_read_only_home(tmp_path, tiny_pipeline):
    as_user = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere, and setpriv is not here to stop that")
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "spacy_headsup", tmp_path / "spacy_headsup", ignore=junk)
    (home := tmp_path / "home").mkdir()
    before = [tmp_path, *tmp_path.rglob("*")]
    for path in before:
        path.chmod(0o555)
    program = f"""
assert spacy_headsup.__file__.startswith({str(tmp_path)!r}) and not os.access(".", os.W_OK)
parse(method="small")
config = {{"components": {{"headsup_parser": {{"method": "refined", "int8": True}}}}}}
parse(spacy.load({tiny_pipeline!r}, config=config))
"""
    try:
        assert len(trees_of(program, home, *as_user, folder=tmp_path, **QUICK_COMPILING)) == 2
        assert {tmp_path, *tmp_path.rglob("*")} == set(before)
    finally:
        for path in before:
            path.chmod(0o755)


def test_nothing_is_left_at_home_and_a_forked_child_ends(tmp_path):
    program = """
import signal, torch
torch.set_num_threads(2)
nlp = parse(method="small")
if not (child := os.fork()):
    signal.alarm(30)
    parse(nlp)
    sys.exit()
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert len(trees_of(program, tmp_path)) == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.downloads
def test_a_downloaded_encoder_makes_no_request(tmp_path):
    Encoder.load("FacebookAI/roberta-base")
    assert trees_of("parse()", tmp_path, HF_HUB_CACHE=huggingface_hub.constants.HF_HUB_CACHE)


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "xlm-roberta-base"])
def test_a_default_encoder_is_asked_for_at_its_revision(name, monkeypatch):
    revisions = []

    def refuse(*_, revision="main", **__):
        revisions.append(revision)
        raise OSError("It is not here.")

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", refuse)
    with pytest.raises(HeadsupError):
        Encoder.load(name)
    assert {len(revision) for revision in revisions} == {40}


def test_a_terminal_shows_escape_codes_as_text_and_a_pipe_gets_them(tmp_path):
    (trees := tmp_path / "a.mrg").write_text("(S (NP (NN \x1b]0;hello\x07)) (VB ran))\n")
    assert "\x1b]0;hello\x07" in headsup("view", trees).out
    for arguments in ([trees], [trees, "--format", "text", "-o", "/dev/stdout"], ["\x1b]0;hello"]):
        ours, theirs = os.openpty()
        command = sys.executable, "-m", "spacy_headsup", "view", *arguments
        subprocess.run(command, stdout=theirs, stderr=theirs, cwd=ROOT)
        shown = os.read(ours, 10_000)
        os.close(ours), os.close(theirs)
        assert b"\\x1b]0;hello" in shown and b"\x1b" not in shown
