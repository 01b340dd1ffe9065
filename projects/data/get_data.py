"""Put the open treebanks and raw text in one folder, from a given folder or their public homes.

`spacy project assets` can pin a repository only by branch, and exits 0 when a download fails, so
this script fetches them instead, each at a fixed commit.
"""

import json
import subprocess
import tempfile
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from projects.data.corpora import penn_files
from projects.data.wikipedia import by_digest, chosen_text
from projects.steps import run_script
from spacy_headsup.errors import HeadsupError, InputError
from spacy_headsup.io.outputs import updating_folder
from spacy_headsup.io.writing import write_file

SOURCES = Path(__file__).with_name("sources") / "base.json"


def check_out(url: str, commit: str, folders: Sequence[str], into: Path) -> Path:
    steps = [
        ["init", "--quiet"],
        ["config", "core.autocrlf", "false"],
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
                f"Cannot get {url} at {commit}: {done.stderr.strip()}\nIf you have this data, "
                "give its folder: spacy project run all . --vars.data_folder=DIR"
            )
    return into


def read_files(clone: Path, rule: dict, mended: dict[str, Path]) -> dict[str, bytes]:
    """Return the content of each file that a rule names. A ZIP archive gives its text files."""
    files = [mended.get(file.name, file) for file in select(clone, rule)]
    if not files or not all(file.is_file() for file in files):
        return {}
    if files[0].suffix != ".zip":
        return {file.name: _lines_of(file, rule) for file in files}
    with zipfile.ZipFile(files[0]) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".txt"))
        return {Path(name).name: archive.read(name) for name in names}


def _lines_of(file: Path, rule: dict) -> bytes:
    return b"".join(file.read_bytes().splitlines(keepends=True)[slice(*rule.get("lines", [None]))])


def select(clone: Path, rule: dict) -> list[Path]:
    """Return the files that a rule of sources.json names, in the order in which they are joined."""
    if "ids" in rule:
        return [
            clone / rule["files"].format(id) for id in (clone / rule["ids"]).read_text().split()
        ]
    found = (
        f for variant in rule.get("each", [""]) for f in clone.glob(rule["files"].format(variant))
    )
    files = [f for f in found if not f.match(rule.get("without", "/"))]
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
        paragraphs: dict[bytes, str] = {}
        for name, rule in source["outputs"].items():
            if "paragraphs" in rule and (
                paragraphs := paragraphs or by_digest(select(clone, rule))
            ):
                write_file(folder / name, chosen_text(paragraphs, *rule["paragraphs"]))
                continue
            contents = read_files(clone, rule, mended)
            if not contents:
                raise InputError(url, f"it has no {rule['files']} at {source['commit']}.")
            if "*" not in name:  # A star keeps the files apart, under their own names.
                contents = {name: b"\n".join(contents.values())}
            for file_name, content in contents.items():
                write_file(folder / file_name, content)


def given_folder(data_folder: str) -> Path | None:
    if data_folder and not Path(data_folder).is_dir():
        raise InputError(data_folder, "data_folder is not a folder.")
    return Path(data_folder) if data_folder else None


def given_files(given: Path | None, name: str, source: dict) -> list[Path]:
    """Return a set's files if the folder has all of them, and otherwise none."""
    folder = given and given / source.get("into", name)
    found = [sorted(folder.glob(pattern)) for pattern in source["outputs"]] if folder else []
    return [file for files in found for file in files] if all(found) else []


def check_lacking(absent: dict[str, dict], modules: Sequence[str]) -> None:
    lacking = [
        f"{name} in data_folder. It is not downloaded: prepare it from {source['prepared_from']}."
        for name, source in absent.items()
        if "prepared_from" in source
    ]
    lacking += [f"the Python package {name}." for name in modules if name and not find_spec(name)]
    if lacking:
        listed = "".join(f"\n- {item}" for item in lacking)
        raise HeadsupError(
            f"This workflow cannot start. See docs/reproducing.md. It lacks:{listed}"
        )


def main(
    output: Path,
    data_folder: str = "",
    host: str = "https://github.com",
    sources: Path = SOURCES,
    only: str = "",
    modules: str = "",
    ptb: str = "",
) -> None:
    """A set that data_folder lacks is downloaded. --modules and --ptb are checked first."""
    known = json.loads(sources.read_text("utf-8"))
    known = {name: source for name, source in known.items() if not only or name in only.split(",")}
    given = given_folder(data_folder)
    copies = {name: given_files(given, name, source) for name, source in known.items()}
    check_lacking({name: known[name] for name in known if not copies[name]}, modules.split(","))
    for part in ("train", "dev", "test") if ptb else ():
        penn_files(ptb, part)
    with updating_folder(output) as folder:
        for name, source in known.items():
            into = folder / source.get("into", name)
            for file in filter(Path.is_file, copies[name]):
                write_file(into / file.name, file.read_bytes())
            if not copies[name]:
                reason = f", as {given} lacks some of its files" if given else ""
                print(f"Downloading {name}{reason}. {source['credit']}")
                download(source, host, into)


if __name__ == "__main__":
    run_script(main)
