"""Every writer replaces only its own files, never an input, and checks before the work starts."""

import gzip
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from filelock import FileLock

from spacy_headsup import HeadsupError, grammars
from tests.grammar_support import known_grammar
from tests.support import DEMO_TREES, ROOT, SAMPLE_FILE, headsup, parse_strings

pytestmark = pytest.mark.filterwarnings("ignore:The text has only")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")

MINE = "Years of work.\n"
GRAMMAR = "--nonterminals 2 --preterminals 2 --epochs 1 --embedding-size 4"
# A command, and a file that it writes. P is the tiny pipeline.
WRITERS = [
    ("parse a.txt -o out.mrg --pipeline P", "out.mrg"),
    ("parse a.txt -o out.jsonl.gz --pipeline P", "out.jsonl.gz"),
    ("parse a.txt -o out.spacy --pipeline P", "out.spacy"),
    ("evaluate gold.mrg --output out.mrg --pipeline P", "out.mrg"),
    ("evaluate gold.mrg --predicted gold.mrg --output out.mrg", "out.mrg"),
    ("convert gold.mrg --output out.spacy", "out.spacy"),
    ("rank gold.mrg --output out.json --pipeline P", "out.json"),
    *((f"view gold.mrg -o out.{end}", f"out.{end}") for end in ("html", "svg", "tex", "txt")),
    *((f"search NP gold.mrg -o out.{end}", f"out.{end}") for end in ("txt", "jsonl", "mrg")),
    ("measure gold.mrg -o out.csv", "out.csv"),
    ("grammar parse known gold.mrg -o out.mrg", "out.mrg"),
    ("grammar export known --output out.pcfg", "out.pcfg"),
    ("grammar analyse known gold.mrg --samples 0 --output out", "out/index.html"),
    (f"grammar train gold.mrg {GRAMMAR} --output out", "out/training.json"),
    (f"grammar train gold.mrg {GRAMMAR} --restart --output out", "out/checkpoint.safetensors"),
    ("lm train gold.mrg --kind lstm --epochs 1 --output out", "out/model.safetensors"),
]


@pytest.fixture
def run(tmp_path, monkeypatch, tiny_pipeline):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("The old ferry left.")
    shutil.copy(DEMO_TREES, "gold.mrg")
    known_grammar().save("known")
    return lambda command, **more: headsup(
        *(tiny_pipeline if word == "P" else word for word in command.split()), **more
    )


def contents(folder="."):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_command_replaces_its_own_output_and_no_other_file(run, command, name):
    (file := Path(name)).parent.mkdir(exist_ok=True)
    file.write_text(MINE)
    before, refused = contents(), run(command)
    assert refused.status == 1 and file.name in refused.err and "--force" in refused.err
    assert contents() == before
    assert run(f"{command} --force").status == 0
    os.utime(file, (1e9, 1e9))  # As a disk that keeps even seconds leaves it.
    assert run(command).status == 0

    file.write_bytes(file.read_bytes() + b"\n")
    before, refused = contents(), run(command)
    assert "has changed" in refused.err and "--force" in refused.err and contents() == before


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("parse a.txt --pipeline P -o mine.mrg", "(X (XX My) (XX tree))\n"),
        ("search NP gold.mrg -o mine.jsonl", '{"text": "a", "label": "b", "sentence": "c"}\n'),
    ],
)
def test_a_file_that_looks_like_ours_is_not_replaced(run, command, content):
    (file := Path(command.split()[-1])).write_text(content)
    assert "--force" in run(command).err and file.read_text() == content


def test_an_edit_during_the_run_is_kept(run, monkeypatch):
    run("parse a.txt --pipeline P -o out.mrg")
    monkeypatch.setattr(os, "fsync", lambda _: Path("out.mrg").write_text(MINE))
    assert "--force" in run("parse a.txt --pipeline P -o out.mrg").err
    assert Path("out.mrg").read_text() == MINE


def test_shards_are_replaced_only_by_force(run):
    command, shard = "parse a.txt --pipeline P -o out/", Path("out/000000.mrg")
    run(command)
    first = shard.read_text()
    shard.write_text(MINE)
    assert "--force" in run(command).err and shard.read_text() == MINE
    assert run(f"{command} --force").status == 0 and shard.read_text() == first
    Path("a.txt").write_text("Another text.")
    for changed in (command, f"{command} --method heads"):
        before, refused = contents(), run(changed)
        assert refused.status == 1 and "--force" in refused.err and contents() == before
        assert run(f"{changed} --force").status == 0 and "Another" in shard.read_text()
        assert "Shards kept" in run(changed).err


@pytest.mark.parametrize("name", ["config.cfg", "headsup_parser/ranking.json"])
def test_fit_keeps_an_edit_in_its_pipeline(run, name):
    command = "fit gold.mrg --method heads --pipeline P --output out"
    assert run(command).status == 0
    with Path("out", name).open("a") as file:
        file.write("\n")
    before, refused = contents(), run(command)
    assert "--force" in refused.err and contents() == before
    assert run(f"{command} --force").status == 0


@pytest.mark.parametrize(
    "command", ["distil", "fit", "grammar train", "lm train --kind lstm", "parse"]
)
def test_a_second_run_into_one_folder_is_refused_at_its_start(run, command):
    Path("out").mkdir()
    with FileLock("out/.headsup.lock"):
        assert "Another run" in run(f"{command} gold.mrg --pipeline P --output out/").err
    assert not list(Path().glob(".out*"))


@posix
@pytest.mark.parametrize("name", ["out.txt", "out"])
def test_a_termination_leaves_no_temporary_file(run, name):
    save = "known_grammar().save('out')" if name == "out" else "main()"
    program = f"""
import os, signal
from spacy_headsup.cli.main import main
from tests.grammar_support import known_grammar
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM)
{save}"""
    before, path = contents(), os.pathsep.join([str(ROOT), *sys.path])
    command = sys.executable, "-c", program, "view", "gold.mrg", "-o", name
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": path})
    assert done.returncode == -signal.SIGTERM and contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "evaluate gold.mrg --output gold.mrg --pipeline P",
        "evaluate gold.mrg --predicted ours.mrg --output ours.mrg",
        "evaluate gold.mrg --predicted gold.mrg --compare ours.mrg --output ours.mrg",
        "evaluate gold.mrg --predicted ours.mrg --output link.mrg",
        "convert gold.mrg --output gold.mrg",
        "rank a.txt --output a.txt --pipeline P",
        "grammar export known --output known/grammar.safetensors",
        "parse a.txt -o gold.mrg --pipeline P",
        "parse ours.mrg -o link.mrg --pipeline P",
        "parse a.txt -o new.txt --rejects new.txt --pipeline P",
        "parse a.txt -o new.mrg --rejects a.txt --pipeline P",
        "parse a.txt -o new/ --rejects new/000000.mrg --pipeline P",
        "parse ours.mrg -o link.mrg --pipeline P --force",
        "convert gold.mrg --output gold.mrg --force",
    ],
)
def test_an_input_or_another_output_is_never_written_over(run, command):
    assert run("parse gold.mrg -o ours.mrg --pipeline P").status == 0
    os.link("ours.mrg", "link.mrg")
    before = contents()
    assert run(command).status == 1 and contents() == before


@pytest.mark.parametrize(
    "command",
    [
        *(f"parse a.txt --pipeline P -o x.{end}" for end in ("tex", "json", "html", "SVG.gz")),
        "evaluate gold.mrg --pipeline P --output x.jsonl",
        "convert gold.mrg --output x.json",
        "rank gold.mrg --pipeline P --output x.tsv",
    ],
)
def test_a_suffix_that_names_another_format_is_refused(run, command):
    assert "End the name in" in run(command).err and not list(Path().glob("x.*"))


def test_every_gz_is_packed(run):
    run("evaluate gold.mrg --predicted gold.mrg --output x.mrg.gz")
    assert gzip.decompress(Path("x.mrg.gz").read_bytes()).startswith(b"(S (")


def test_saving_a_parser_keeps_all_else_in_its_folder(load_tiny, tmp_path):
    others = [tmp_path / name for name in (".git/HEAD", "notes.txt", "encoder/README.md")]
    parser = load_tiny().get_pipe("headsup_parser")
    parser.to_disk(tmp_path)
    for file in others:
        file.parent.mkdir(exist_ok=True)
        file.write_text(MINE)
    parser.to_disk(tmp_path)
    assert [file.read_text() for file in others] == [MINE] * 3


@pytest.mark.parametrize("name", ["parser.json", "ranking.json", "encoder/config.json"])
def test_saving_a_parser_refuses_a_namesake(load_tiny, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(HeadsupError, match="Choose another"):
        load_tiny().get_pipe("headsup_parser").to_disk(tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


def test_a_copied_parser_is_saved_back_over_the_files_that_it_read(tiny_pipeline, tmp_path):
    folder = shutil.copytree(tiny_pipeline, tmp_path / "a", ignore=shutil.ignore_patterns(".*"))
    nlp = spacy.load(folder)
    nlp.to_disk(folder)
    (cues := folder / "headsup_parser" / "cues.json").write_text(MINE)
    with pytest.raises(HeadsupError, match="has changed"):
        nlp.to_disk(folder)
    assert cues.read_text() == MINE


def test_the_librarys_savers_refuse_too(load_tiny, tmp_path):
    (file := tmp_path / "grammar.safetensors").write_text(MINE)
    with pytest.raises(HeadsupError):
        known_grammar().save(tmp_path)
    with pytest.raises(HeadsupError):
        load_tiny().get_pipe("headsup_parser").ranking.save(file)
    assert file.read_text() == MINE


def test_fit_keeps_its_corpus_and_drops_only_the_parts_of_the_old_parser(
    run, tiny_pipeline, tiny_encoder
):
    shutil.copytree(tiny_pipeline, "model")
    shutil.copy(SAMPLE_FILE, "model/corpus.txt")
    options = f"--method heads --encoder {tiny_encoder} --force"
    assert run(f"fit model/corpus.txt --output model {options}").status == 0
    assert Path("model/corpus.txt").read_bytes() == SAMPLE_FILE.read_bytes()
    assert not Path("model/headsup_parser/scorer.safetensors").exists()


@pytest.mark.parametrize("with_parser", [False, True])
def test_fit_leaves_someone_elses_pipeline_alone(run, load_tiny, with_parser):
    nlp = load_tiny() if with_parser else spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Acme"}])
    nlp.to_disk("theirs")
    before = contents()
    assert run("fit gold.mrg --method heads --pipeline P --output theirs").status == 1
    assert contents() == before
    for _ in range(2 * with_parser):
        assert run("fit gold.mrg --method heads --pipeline theirs --output mine").status == 0


@pytest.mark.parametrize("command", ["fit", "rank", "evaluate", "grammar train", "lm train"])
def test_an_output_that_cannot_be_written_is_found_before_the_work(run, command):
    options = "" if "train" in command else "--pipeline no-such-pipeline"
    result = run(f"{command} no-such-input --output a.txt/out {options}")
    assert "Cannot write to a.txt/out" in result.err


def test_a_full_disk_in_fit_is_a_message_and_keeps_the_old_pipeline(run, tiny_encoder):
    resource = pytest.importorskip("resource", reason="needs POSIX limits")
    assert run(f"fit gold.mrg --method heads --encoder {tiny_encoder} --output model").status == 0
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, limits[1]))
    try:
        result = run("fit gold.mrg --method heads --pipeline model --output model")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write to model" in result.err and contents() == before


@posix
def test_standard_output_by_name_is_added_to(run):
    Path("all.txt").write_text(MINE)
    with open("all.txt", "a") as file:
        command = sys.executable, "-m", "spacy_headsup", "view", "gold.mrg", "--sentence", "1"
        subprocess.run([*command, "--format", "text", "-o", "/dev/stdout"], stdout=file, check=True)
    assert Path("all.txt").read_text() == MINE + run("view gold.mrg --sentence 1").out


@posix
def test_an_open_descriptor_gets_the_trees_and_no_file_beside_it(run):
    with open("all.mrg", "a") as file:
        for _ in range(2):
            assert run(f"parse a.txt --pipeline P -o /dev/fd/{file.fileno()}").status == 0
    assert Path("all.mrg").read_text() == 2 * run("parse a.txt --pipeline P").out


@posix
def test_new_files_get_the_usual_mode_and_replaced_ones_keep_theirs(run, load_tiny):
    def mode(name):
        return stat.S_IMODE(Path(name).stat().st_mode)

    load_tiny().to_disk("saved")
    assert set(map(mode, contents("saved"))) == {mode("a.txt")}
    run("parse a.txt -o out.mrg --pipeline P")
    for private in ("out.mrg", "saved/headsup_parser/cues.json"):
        os.chmod(private, 0o600)
    run("parse a.txt -o out.mrg --pipeline P"), load_tiny().to_disk("saved")
    assert mode("out.mrg") == mode("saved/headsup_parser/cues.json") == 0o600


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mappings")
def test_a_loaded_pipeline_maps_none_of_its_files(tiny_pipeline, tmp_path):
    """Windows refuses to replace a file that is mapped."""
    nlp = spacy.load(shutil.copytree(tiny_pipeline, tmp_path / "copy"))
    assert parse_strings(nlp("Dogs bark."))
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_a_language_model_does_not_replace_a_grammars_record(run):
    run(f"grammar train gold.mrg {GRAMMAR} --output out")
    before = contents()
    assert "training.json" in run("lm train gold.mrg --restart --output out").err
    assert contents() == before and grammars.Grammar.load("out")
