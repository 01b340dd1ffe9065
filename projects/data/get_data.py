"""Put the open treebanks and raw text in one folder, from a given folder or their public homes."""

import json
import shutil
import zipfile
from importlib.util import find_spec
from pathlib import Path

from projects.data.corpora import penn_files
from projects.data.prepare import masc, nlvr, raw_text, ud
from projects.data.repositories import GITHUB, checked_out
from projects.data.wikipedia import by_digest, chosen_text
from projects.steps import run_script
from spacy_headsup.errors import HeadsupError, InputError
from spacy_headsup.io.outputs import updating_folder
from spacy_headsup.io.writing import write_file

SOURCES = Path(__file__).with_name("sources") / "base.json"


def read_files(clone: Path, rule: dict, mended: dict[str, bytes]) -> dict[str, bytes]:
    """Return the content of each file that a rule names. A ZIP archive gives its text files."""
    files = select(clone, rule)
    if not files or not all(file.is_file() for file in files):
        return {}
    if files[0].suffix != ".zip":
        return {f.name: _lines_of(mended.get(f.name) or f.read_bytes(), rule) for f in files}
    with zipfile.ZipFile(files[0]) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".txt"))
        return {Path(name).name: archive.read(name) for name in names}


def _lines_of(content: bytes, rule: dict) -> bytes:
    return b"".join(content.splitlines(keepends=True)[slice(*rule.get("lines", [None]))])


def select(clone: Path, rule: dict) -> list[Path]:
    """Return the files that a rule names, in the order in which they are joined."""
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


def copies(source: dict, host: str, data: Path) -> dict[str, str | bytes]:
    """Return the files of a set whose `outputs` are rules for copying and joining."""
    mended, contents, paragraphs = {}, {}, {}
    if repair := source.get("repair"):
        with checked_out(host, source | repair, [repair["file"]]) as clone:
            mended = {file.name: file.read_bytes() for file in clone.files(repair["file"])}
    with checked_out(host, source, source["folders"]) as clone:
        for name, rule in source["outputs"].items():
            if "paragraphs" in rule and (
                paragraphs := paragraphs or by_digest(select(clone.folder, rule))
            ):
                contents[name] = chosen_text(paragraphs, *rule["paragraphs"])
            elif not (files := read_files(clone.folder, rule, mended)):
                raise clone.lacking(rule["files"])
            else:  # A star keeps the files apart, under their own names.
                contents |= files if "*" in name else {name: b"\n".join(files.values())}
    return contents


# What a set's entry may name as its `prepare`.
PREPARERS = {
    "copies": copies,
    "masc_later_parts": masc.later_parts,
    "masc_table": masc.first_part_table,
    "nlvr": nlvr.captions,
    "raw_text": raw_text.sampled_lines,
    "ud_english": ud.english,
    "ud_samples": ud.samples,
}


def given_folder(data_folder: str) -> Path | None:
    if data_folder and not Path(data_folder).is_dir():
        raise InputError(data_folder, "data_folder is not a folder.")
    return Path(data_folder) if data_folder else None


def given_files(folder: Path, source: dict) -> list[Path]:
    """Return a set's files if the folder has all of them, and otherwise none."""
    found = [list(filter(Path.is_file, folder.glob(pattern))) for pattern in source["outputs"]]
    return [file for files in found for file in files] if all(found) else []


def main(
    output: Path,
    data_folder: str = "",
    host: str = GITHUB,
    sources: Path = SOURCES,
    only: str = "",
    modules: str = "",
    ptb: str = "",
) -> None:
    """A set that data_folder lacks is downloaded. --modules and --ptb are checked first."""
    known, given = json.loads(sources.read_text("utf-8")), given_folder(data_folder)
    if lacking := [name for name in modules.split(",") if name and not find_spec(name)]:
        raise HeadsupError(f"This workflow lacks these Python packages: {', '.join(lacking)}.")
    for part in ("train", "dev", "test") if ptb else ():
        penn_files(ptb, part)
    for name in only.split(",") if only else known:
        source, into = known[name], known[name].get("into", name)
        # Each set is moved in when it is whole, because a later one may read it.
        with updating_folder(output) as folder:
            if given and (files := given_files(given / into, source)):
                for file in files:
                    (copy := folder / file.relative_to(given)).parent.mkdir(
                        parents=True, exist_ok=True
                    )
                    shutil.copyfile(file, copy)
                continue
            reason = f", as {given} lacks some of its files" if given else ""
            print(f"Downloading {name}{reason}. {source['credit']}")
            prepare = PREPARERS[source.get("prepare", "copies")]
            for file_name, content in prepare(source, host, output).items():
                write_file(folder / into / file_name, content)


if __name__ == "__main__":
    run_script(main)
