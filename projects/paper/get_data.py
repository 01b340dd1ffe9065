"""Put the open treebanks in one folder: from their public homes, or from a folder of the user's.

`spacy project assets` can pin a repository only by branch, and exits 0 when a download fails, so
this script fetches them instead, each at a fixed commit.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import typer
from corpora import open_corpora

from spacy_headsup.cli.main import reporting_mistakes
from spacy_headsup.errors import HeadsupError, InputError
from spacy_headsup.files import replacing, write_bytes

SOURCES = Path(__file__).with_name("sources.json")


def check_out(url: str, commit: str, folders: Sequence[str], into: Path) -> Path:
    steps = [
        ["init", "--quiet"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", *folders],
        ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ]
    into.mkdir()
    for step in steps:
        done = subprocess.run(["git", *step], cwd=into, capture_output=True, text=True)
        if done.returncode:
            raise HeadsupError(
                f"Cannot get {url} at {commit}: {done.stderr.strip()}\nIf you have the treebanks, "
                "give their folder: spacy project run all . --vars.data_folder=DIR"
            )
    return into


def select(clone: Path, rule: dict) -> list[Path]:
    """Return the files that a rule of sources.json names, in the order in which they are joined."""
    if "ids" in rule:
        return [
            clone / rule["files"].format(id) for id in (clone / rule["ids"]).read_text().split()
        ]
    files = [f for f in clone.glob(rule["files"]) if not f.match(rule.get("without", "/"))]
    files.sort(key=lambda file: file.name.encode())
    return files[rule.get("first", 0) :: rule.get("every", 1)]


def download(source: dict, host: str, folder: Path) -> None:
    url = f"{host}/{source['repository']}"
    with tempfile.TemporaryDirectory() as temporary:
        clone = check_out(url, source["commit"], source["folders"], Path(temporary, "clone"))
        mended = {}
        if repair := source.get("repair"):
            parent = Path(repair["file"]).parent.as_posix()
            other = check_out(url, repair["commit"], [parent], Path(temporary, "repair"))
            mended[Path(repair["file"]).name] = other / repair["file"]
        for name, rule in source["outputs"].items():
            files = [mended.get(file.name, file) for file in select(clone, rule)]
            if not files or not all(file.is_file() for file in files):
                raise InputError(url, f"it has no {rule['files']} at {source['commit']}.")
            write_bytes(folder / name, b"\n".join(file.read_bytes() for file in files))


def main(
    output: Path, data_folder: str = "", host: str = "https://github.com", sources: Path = SOURCES
) -> None:
    with replacing(output) as folder:
        if data_folder:
            for corpus in open_corpora(Path(data_folder)):
                for file in {*corpus.tuning_files, *corpus.test_files}:
                    if not file.is_file():
                        raise InputError(file, "this treebank is missing. See docs/reproducing.md.")
                    (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, folder / file.parent.name / file.name)
        else:
            for name, source in json.loads(sources.read_text("utf-8")).items():
                print(f"Getting {name}. {source['credit']}")
                download(source, host, folder / name)


if __name__ == "__main__":
    reporting_mistakes(lambda: typer.run(main))()
