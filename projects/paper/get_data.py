"""Put the open treebanks and raw text in one folder, from their public homes or from a folder.

`spacy project assets` can pin a repository only by branch, and exits 0 when a download fails, so
this script fetches them instead, each at a fixed commit.
"""

import json
import subprocess
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from projects.steps import run_script
from spacy_headsup.errors import HeadsupError, InputError
from spacy_headsup.io.outputs import updating_folder
from spacy_headsup.io.writing import write_file

SOURCES = Path(__file__).with_name("sources.json")


def check_out(url: str, commit: str, folders: Sequence[str], into: Path) -> Path:
    steps = [
        ["init", "--quiet"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", "--no-cone", *(f"/{folder}" for folder in folders)],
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


def read_files(clone: Path, rule: dict, mended: dict[str, Path]) -> dict[str, bytes]:
    """Return the content of each file that a rule names. A ZIP archive gives its text files."""
    files = [mended.get(file.name, file) for file in select(clone, rule)]
    if not files or not all(file.is_file() for file in files):
        return {}
    if files[0].suffix != ".zip":
        return {file.name: file.read_bytes() for file in files}
    with zipfile.ZipFile(files[0]) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".txt"))
        return {Path(name).name: archive.read(name) for name in names}


def select(clone: Path, rule: dict) -> list[Path]:
    """Return the files that a rule of sources.json names, in the order in which they are joined."""
    if "ids" in rule:
        return [
            clone / rule["files"].format(id) for id in (clone / rule["ids"]).read_text().split()
        ]
    found = (f for own in rule.get("each", [""]) for f in clone.glob(rule["files"].format(own)))
    files = [f for f in found if not f.match(rule.get("without", "/"))]
    files.sort(key=lambda file: file.name.encode())
    return files[rule.get("first", 0) :: rule.get("every", 1)]


def download(source: dict, host: str, folder: Path) -> None:
    if "prepared_from" in source:
        raise HeadsupError(
            f"{folder.name} cannot be downloaded as it is needed. Prepare it from "
            f"{source['prepared_from']} (on GitHub), and give its folder as --vars.data_folder."
        )
    url = f"{host}/{source['repository']}"
    with tempfile.TemporaryDirectory() as temporary:
        clone = check_out(url, source["commit"], source["folders"], Path(temporary, "clone"))
        mended = {}
        if repair := source.get("repair"):
            parent = Path(repair["file"]).parent.as_posix()
            other = check_out(url, repair["commit"], [parent], Path(temporary, "repair"))
            mended[Path(repair["file"]).name] = other / repair["file"]
        for name, rule in source["outputs"].items():
            contents = read_files(clone, rule, mended)
            if not contents:
                raise InputError(url, f"it has no {rule['files']} at {source['commit']}.")
            if name != "*":  # A star keeps the files apart, under their own names.
                contents = {name: b"\n".join(contents.values())}
            for own_name, content in contents.items():
                write_file(folder / own_name, content)


def copy_folder(given: Path, known: dict, folder: Path) -> None:
    for key, source in known.items():
        name = source.get("into", key)
        for pattern in source["outputs"]:
            files = sorted((given / name).glob(pattern))
            if not files:
                raise InputError(
                    given / name / pattern, "this is missing. See docs/reproducing.md."
                )
            for file in files:
                write_file(folder / name / file.name, file.read_bytes())


def main(
    output: Path, data_folder: str = "", host: str = "https://github.com", sources: Path = SOURCES
) -> None:
    known = json.loads(sources.read_text("utf-8"))
    with updating_folder(output) as folder:
        if data_folder:
            copy_folder(Path(data_folder), known, folder)
        else:
            for name, source in known.items():
                print(f"Getting {name}. {source['credit']}")
                download(source, host, folder / source.get("into", name))


if __name__ == "__main__":
    run_script(main)
