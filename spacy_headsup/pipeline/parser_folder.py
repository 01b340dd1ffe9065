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
_ENCODER_FILES = "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"
# What a save removes if it does not write it again.
OWN_FILES = *(part.FILE for part in PARTS), *(f"{ENCODER}/{name}" for name in _ENCODER_FILES)


def check_folder(folder: Path) -> None:
    """Refuse a folder in which saving would replace files that are not ours."""
    FORMAT.json_file.check(folder / RECORD)
    for part in PARTS:
        part.KIND.check(folder / part.FILE)
    has_model = any((folder / ENCODER / name).exists() for name in _ENCODER_FILES)
    if has_model and not ((folder / RECORD).exists() and read_encoder_name(folder)):
        raise OutputError(f"{folder / ENCODER} is not a saved parser's. Choose another folder.")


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
