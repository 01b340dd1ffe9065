"""A saved parser: a folder with its parts and, unless another component has it, its encoder."""

from pathlib import Path

from ..encoders.encoder import Encoder
from ..errors import OutputError
from ..io.formats import Format
from ..io.writing import updating_folder
from ..parsing.learned import Learned
from ..parsing.methods import PARTS

FORMAT = Format("headsup-parser")
RECORD, ENCODER = "parser.json", "encoder"
# What a save removes if it does not write it again.
OWN_FILES = (
    *(part.FILE for part in PARTS),
    *(f"{ENCODER}/{name}.json" for name in ("config", "tokenizer", "tokenizer_config")),
    f"{ENCODER}/model.safetensors",
)


def check_folder(folder: Path) -> None:
    """Refuse a folder in which saving would replace files that are not ours."""
    FORMAT.json_file.check(folder / RECORD)
    if not (folder / RECORD).exists():
        for part in PARTS:
            part.KIND.check(folder / part.FILE)
    if any((folder / ENCODER).glob("*.*")) and not _has_encoder(folder):
        raise OutputError(f"{folder / ENCODER} is not a saved parser's. Choose another folder.")


def _has_encoder(folder: Path) -> bool:
    return (folder / RECORD).exists() and read_encoder_name(folder) is not None


def save_parser(folder: Path, learned: Learned, encoder: Encoder | None) -> None:
    check_folder(folder)
    with updating_folder(folder, OWN_FILES) as new:
        learned.save(new)
        if encoder is not None:
            encoder.save(new / ENCODER)
        FORMAT.write(new / RECORD, {"encoder": encoder and encoder.name})


def read_encoder_name(folder: Path) -> str | None:
    with FORMAT.expecting_fields(folder / RECORD):
        return FORMAT.read(folder / RECORD)["encoder"]
