"""Put the minimal pairs of Marvin and Linzen (2018) in a folder, as one table a construction.

They come from their public home, at a fixed commit, or from a folder that has `syneval/*.tsv.gz`.
Either way, each construction's pairs must match their checksum in pairs.json.
"""

import gzip
import hashlib
import io
import json
import pickle
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

import typer

from spacy_headsup.cli.main import reporting_mistakes
from spacy_headsup.errors import InputError
from spacy_headsup.io.files import list_files, read_lines, replacing, write_bytes

SOURCE = Path(__file__).with_name("pairs.json")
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


def clone(source: dict, host: str, into: Path) -> Path:
    sys.path.append(str(Path(__file__).parent.parent / "paper"))
    from get_data import check_out

    print(f"Getting the minimal pairs. {source['credit']}")
    url, folder = f"{host}/{source['repository']}", source["folder"]
    return check_out(url, source["commit"], [folder], into) / folder


def main(
    output: Path, data_folder: str = "", host: str = "https://github.com", source: Path = SOURCE
) -> None:
    known = json.loads(source.read_text("utf-8"))
    own = {f"{name}.tsv.gz" for name in known["sha256"]}
    if output.exists() and any(file.name not in own for file in list_files(output)):
        raise InputError(output, "it holds other files. Give the pairs a folder of their own.")
    with replacing(output) as folder, tempfile.TemporaryDirectory() as temporary:
        home = (
            Path(data_folder, "syneval")
            if data_folder
            else clone(known, host, Path(temporary, "git"))
        )
        for name, wanted in known["sha256"].items():
            path = home / (f"{name}.tsv.gz" if data_folder else f"{name}.pickle")
            lines = list(read_lines(path)) if data_folder else pickle_lines(path)
            if checksum(lines) != wanted:
                raise InputError(path, f"its pairs do not match their checksum in {source.name}.")
            table = "".join(f"{line}\n" for line in lines).encode()
            write_bytes(folder / f"{name}.tsv.gz", gzip.compress(table, 6, mtime=0))


if __name__ == "__main__":
    reporting_mistakes(lambda: typer.run(main))()
