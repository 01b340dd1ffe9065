"""How the parser component is saved and loaded."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import spacy

from ...errors import EncoderError
from ...io.formats import pack_folder, unpacked_folder
from ...io.reading import PathLike
from ...models.folder import ENCODER, MANIFEST, SavedParser, save_parser
from ...models.learned import Learned
from ...models.migrations import check_nothing_lost
from .base import ParserBase


class Saving(ParserBase):
    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save all that parsing needs, shipped parts too: a later release may ship others."""
        parser, name = self.core(), self.settings.upstream
        upstreams = (
            self._encoders.upstream(self._pipelines, name, m.reads) for m in parser.candidates
        )
        if any(upstream and upstream.model.transformer is None for upstream in upstreams):
            return save_parser(Path(path), self.learned, None, self.read_files)
        # Nothing tells which of its pipelines is being saved, so each must have what it needs.
        counts = range(1, len(self._pipelines) + 1)
        is_shared = all(self._upstream(self._pipelines[:count]) for count in counts)
        has_encoder = parser.method.reads and not is_shared and "encoder" not in exclude
        encoder = parser.encoder if has_encoder else None
        save_parser(Path(path), parser.parts, encoder, self.read_files)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        saved = SavedParser.open(folder := Path(path), "encoder" not in exclude)
        if saved.encoder_name is not None and "encoder" not in exclude:
            self._encoders.load(folder / ENCODER, saved.encoder_name)
        self.learned, self.read_files, self._given = saved.learned, saved.checksums, []
        if not saved.lists_its_files:
            with suppress(EncoderError):  # An upstream transformer may have no weights yet.
                check_nothing_lost(
                    folder, spacy.util.load_config, vars(self.settings), self._lacking
                )
        return self

    def _lacking(self) -> list[str]:
        """Name the files of the parts for which shipped ones would stand in."""
        used = replace(self.core(), learned=Learned(*self.learned)).method.learned
        return [part.FILE for part in used if self.learned.get(type(part)) is None]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return pack_folder(partial(self.to_disk, exclude=exclude), MANIFEST.format)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with unpacked_folder(data, MANIFEST.format) as folder:
            return self.from_disk(folder, exclude=exclude)
