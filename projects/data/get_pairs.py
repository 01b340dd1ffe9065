"""Put the minimal pairs of Marvin and Linzen (2018) in a folder, as one table a construction.

They come from their public home, at a fixed commit, or from a folder that has `syneval/*.tsv.gz`.
Either way, each construction's pairs must match their checksum in pairs.json.
"""

import hashlib
import io
import json
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from projects.data.get_data import given_folder
from projects.data.repositories import GITHUB, checked_out
from projects.steps import run_script
from spacy_headsup.errors import InputError
from spacy_headsup.io.outputs import updating_folder
from spacy_headsup.io.reading import read_lines
from spacy_headsup.io.writing import write_file

SOURCE = Path(__file__).with_name("sources") / "pairs.json"
HEADER = "construction", "case", "grammatical", "ungrammatical", "intrusive"


class PlainData(pickle.Unpickler):
    """Reads dicts, lists, tuples and strings. With no class or function, nothing can be called."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")


def pickle_lines(path: Path) -> list[str]:
    """Return a table's lines. A pickled triple has its intrusive sentence in the middle."""
    try:
        cases = PlainData(io.BytesIO(path.read_bytes()), encoding="utf-8").load()
        rows = [
            (path.stem, case, good, bad, *intrusive)
            for case, items in cases.items()
            for good, *intrusive, bad in items
        ]
        return ["\t".join(row) for row in (HEADER[: len(rows[0])], *rows)]
    except (pickle.PickleError, EOFError, ValueError, TypeError, AttributeError, IndexError) as bad:
        raise InputError(path, f"this is not a pickle of minimal pairs ({bad}).") from bad


def checksum(lines: Iterable[str]) -> str:
    """Of the sorted lines, so that it is the same for a pickle and for a table made from it."""
    return hashlib.sha256("\n".join(sorted(filter(None, lines))).encode()).hexdigest()


def downloaded(source: dict, host: str) -> dict[Path, list[str]]:
    print(f"Downloading the minimal pairs. {source['credit']}")
    with checked_out(host, source, [source["folder"]]) as clone:
        files = clone.files(*(f"{source['folder']}/{name}.pickle" for name in source["sha256"]))
        return {file: pickle_lines(file) for file in files}


def main(output: Path, data_folder: str = "", host: str = GITHUB, source: Path = SOURCE) -> None:
    known, given = json.loads(source.read_text("utf-8")), given_folder(data_folder)
    files = [given / f"syneval/{name}.tsv.gz" for name in known["sha256"]] if given else []
    is_given = files and all(map(Path.exists, files))
    tables = (
        {file: list(read_lines(file)) for file in files} if is_given else downloaded(known, host)
    )
    with updating_folder(output) as folder:
        for (name, wanted), (path, lines) in zip(
            known["sha256"].items(), tables.items(), strict=True
        ):
            if checksum(lines) != wanted:
                raise InputError(path, f"its pairs do not match their checksum in {source.name}.")
            write_file(folder / f"{name}.tsv.gz", "".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    run_script(main)
