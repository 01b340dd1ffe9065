"""Running a Hugging Face model on sentences, in batches of like length."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from jaxtyping import Bool

from ..errors import EncoderError, InputError
from ..io.checksums import DAMAGE_ADVICE
from ..io.formats import Format, check_files, pack_folder, unpacked_folder
from ..models.identity import EncoderIdentity
from ..models.soundness import check_sound
from ..trees import Sentence
from .fingerprint import identity_of
from .hub import from_cache_or_hub
from .model_variants import first_layers
from .pieces import Encoded, Piece, by_length, cut_into_pieces
from .products import with_quick_products
from .reducing import heads_by_layer, overlap_alignment, reduce_to_words

MAX_WORDPIECES = 512
# Padded wordpieces in a batch. A CPU gains nothing from more, and pays for the padding.
_CPU_BATCH, _GPU_BATCH = 768, 8192
_PICKLED = Format("headsup-encoder")
# A tokenizer changes its own state on each call, and a variant is to be made only once.
_one_thread = threading.Lock()


@dataclass(frozen=True)
class Tokenised:
    piece: Piece
    ids: list[int]
    type_ids: list[int] | None
    alignment: Bool[np.ndarray, "tokens wordpieces"]


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the library's bars for quick work, and its report on task heads that we do not load."""
    logging: Any = transformers.utils.logging
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda make, args, options: make(*args, **{**options, "delay": 5}))
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


@contextmanager
def _frozen(model: Any, *, attention: bool) -> Iterator[None]:
    """Turn dropout off and attention on in a model that another component owns, for a while."""
    with ExitStack() as undo:
        if model.training:
            undo.callback(model.train)
            model.eval()
        if attention and (kernel := model.config._attn_implementation) != "eager":
            undo.callback(model.set_attn_implementation, kernel)
            model.set_attn_implementation("eager")
        yield


def _check_whole(tokenizer: Any, missing: Iterable[str]) -> None:
    """For what it does not find, transformers makes up an empty tokenizer or random weights."""
    if len(tokenizer) - len(tokenizer.added_tokens_decoder) < 2:
        raise ValueError("its tokenizer's files, such as tokenizer.json, are missing.")
    if used := sorted(key for key in missing if not key.startswith(("pooler", "decoder"))):
        raise ValueError(f"its file lacks {len(used)} weights, such as {used[0]}.")


def _check_sound(model: Any, folder: Path) -> None:
    try:
        check_sound((name, weights.detach().numpy()) for name, weights in model.named_parameters())
    except ValueError as error:
        place = file if (file := folder / "model.safetensors").exists() else folder
        raise InputError(place, f"the weights are damaged ({error}). {DAMAGE_ADVICE}") from error


class Encoder:
    """A frozen transformer and its tokenizer."""

    def __init__(self, name: str, model: Any, tokenizer: Any, *, int8: bool = False) -> None:
        self.name, self.model, self.tokenizer, self.int8 = name, model, tokenizer, int8
        self._variants: dict[tuple[int, bool, bool], Any] = {}

    @classmethod
    def load(
        cls,
        source: str | Path,
        *,
        name: str | None = None,
        device: torch.device | str = "cpu",
        int8: bool = False,
    ) -> "Encoder":
        """Load a model by its hub name, or from a folder. Its own code is never run."""

        def read(place: dict[str, Any]) -> tuple[Any, Any]:
            model, report = transformers.AutoModel.from_pretrained(
                source,
                output_loading_info=True,
                attn_implementation="eager",  # The fused kernels return no attention.
                dtype=torch.float32,
                trust_remote_code=False,
                use_safetensors=True,
                **place,
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                source, trust_remote_code=False, **place
            )
            _check_whole(tokenizer, report["missing_keys"])
            return model, tokenizer

        try:
            with quietly():
                model, tokenizer = from_cache_or_hub(source, read)
        except Exception as error:  # safetensors and tokenizers raise bare Exceptions.
            check_files(Path(source))
            raise EncoderError(
                f"Cannot load the encoder {str(source)!r}. Give a Hugging Face model's name or "
                f"folder, with safetensors weights. The cause: {str(error).strip()[:400]}"
            ) from error
        if Path(source).is_dir():
            _check_sound(model, Path(source))
            # Weights are mapped from their file, which Windows then refuses to replace.
            for weights in (*model.parameters(), *model.buffers()):
                weights.data = weights.data.clone()
        return cls(name or str(source), model.to(device).eval(), tokenizer, int8=int8)

    def __getstate__(self) -> dict[str, Any]:
        # A model that has run holds hooks that do not pickle, so it travels as its saved files.
        return {"name": self.name, "int8": self.int8, "files": pack_folder(self.save, _PICKLED)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with unpacked_folder(state["files"], _PICKLED) as folder:
            self.__dict__ = vars(self.load(folder, name=state["name"], int8=state["int8"]))

    def save(self, folder: Path) -> None:
        try:
            with quietly():
                self.model.save_pretrained(folder)
                self.tokenizer.save_pretrained(folder)
        except Exception as error:  # As in `load`. This one is a full disk, most likely.
            raise OSError(getattr(error, "errno", None), str(error)) from error

    @cached_property
    def identity(self) -> EncoderIdentity:
        return identity_of(self.name, self.model)

    @cached_property
    def max_wordpieces(self) -> int:
        positions = getattr(self.model.config, "max_position_embeddings", None) or -1
        # RoBERTa's family spends two positions on padding. XLNet has no limit, and says -1.
        usable = positions - 2 if positions > 0 else MAX_WORDPIECES
        return min(MAX_WORDPIECES, usable, self.tokenizer.model_max_length)

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        for batch in self.batches(sentences):
            yield self._encode(batch, heads, layers)

    def batches(self, sentences: Sequence[Sentence]) -> Iterator[list[Tokenised]]:
        """Cut, tokenise and group sentences, longest first."""
        pending, ready = cut_into_pieces(sentences), []
        while pending:
            tokenised, pending = self._tokenise(pending), []
            for spelt in tokenised:
                if len(spelt.ids) >= self.max_wordpieces and len(spelt.piece.sentence) > 1:
                    pending += [half for half in spelt.piece.halves() if half.sentence.words]
                else:
                    ready.append(spelt)
        budget = _CPU_BATCH if self.model.device.type == "cpu" else _GPU_BATCH
        # Padding changes the last bits of a sum, and rounding to 8 bits would magnify that.
        return by_length(
            ready, lambda spelt: len(spelt.ids), budget, 0 if self.int8 else budget // 16
        )

    def inputs(self, batch: Sequence[Tokenised]) -> dict[str, torch.Tensor]:
        """Pad on the right, whatever the tokenizer prefers. GPT-2 has no padding token at all."""
        ids = [tokenised.ids for tokenised in batch]
        longest = max(1, *map(len, ids))

        def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
            full = [row + [filler] * (longest - len(row)) for row in rows]
            return torch.tensor(full, device=self.model.device)

        inputs = {
            "input_ids": padded(ids, self.tokenizer.pad_token_id or 0),
            "attention_mask": padded([[1] * max(len(row), 1) for row in ids], 0),
        }
        if batch[0].type_ids is not None:
            inputs["token_type_ids"] = padded([tokenised.type_ids or [] for tokenised in batch], 0)
        return inputs

    def unknown_share(self, sentences: Sequence[Sentence]) -> float:
        """Return the share of words that the vocabulary can only spell as unknown, or bytewise."""
        unknown = words = 0
        for tokenised in self._tokenise(cut_into_pieces(sentences)):
            ids = np.array(tokenised.ids)
            for position in tokenised.piece.sentence.word_positions:
                word_ids = ids[tokenised.alignment[position]]
                bytewise = len(word_ids) > len(tokenised.piece.sentence.tokens[position])
                unknown += bool(bytewise or (word_ids == self.tokenizer.unk_token_id).any())
                words += 1
        return unknown / max(words, 1)

    def _tokenise(self, pieces: Sequence[Piece]) -> list[Tokenised]:
        if not pieces or not self.tokenizer.is_fast:
            return [self._tokenise_by_token(piece) for piece in pieces]
        with _one_thread:
            output = self.tokenizer(
                [piece.sentence.text for piece in pieces],
                truncation=True,
                max_length=self.max_wordpieces,
                return_offsets_mapping=True,
                return_attention_mask=False,
            )
        type_ids = output.get("token_type_ids") or [None] * len(pieces)
        rows = zip(pieces, output["input_ids"], type_ids, output["offset_mapping"], strict=True)
        return [
            Tokenised(
                piece=piece,
                ids=ids,
                type_ids=types,
                alignment=overlap_alignment(piece.sentence, offsets),
            )
            for piece, ids, types, offsets in rows
        ]

    def _tokenise_by_token(self, piece: Piece) -> Tokenised:
        """Serve the tokenizers that give no offsets, such as XLM's."""
        parts = [self.tokenizer.encode(t, add_special_tokens=False) for t in piece.sentence.tokens]
        room = self.max_wordpieces - self.tokenizer.num_special_tokens_to_add()
        plain = [wordpiece for part in parts for wordpiece in part][:room]
        owners = [index for index, part in enumerate(parts) for _ in part][:room]
        ids = self.tokenizer.build_inputs_with_special_tokens(plain)
        before = self.tokenizer.build_inputs_with_special_tokens([-1]).index(-1)
        alignment = np.zeros((len(parts), len(ids)), bool)
        alignment[owners, range(before, before + len(owners))] = True
        return Tokenised(piece=piece, ids=ids, type_ids=None, alignment=alignment)

    def _variant(self, depth: int, attention: bool) -> Any:
        key = depth, self.int8, self.int8 and attention
        if key not in self._variants:
            stack = self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model
            model = first_layers(stack, depth)
            if self.int8:
                from .int8 import with_int8

                model = with_int8(model, self.name, attention)
            else:
                model = with_quick_products(model)
            self._variants[key] = model
        return self._variants[key]

    @torch.no_grad()
    def _encode(
        self, batch: list[Tokenised], heads: Sequence[int], layers: Sequence[int]
    ) -> list[Encoded]:
        wanted = heads_by_layer(heads, self.identity.heads_per_layer)
        with _frozen(self.model, attention=bool(heads)):
            with _one_thread:
                depth = max(1, *layers, *(layer + 1 for layer in wanted))
                model = self._variant(depth, bool(heads))
            output = model(
                **self.inputs(batch),
                output_attentions=bool(heads),
                output_hidden_states=bool(layers),
            )
        if heads and not getattr(output, "attentions", None):
            raise EncoderError(f"{self.name} returns no attention. Choose another encoder.")
        encoded = []
        for row, tokenised in enumerate(batch):
            size, attention, states = len(tokenised.ids), None, None
            if heads:
                attention = torch.cat(
                    [output.attentions[at][row, wanted[at], :size, :size] for at in wanted]
                )
            if layers:
                states = torch.stack([output.hidden_states[at][row, :size] for at in layers], dim=1)
            encoded.append(
                reduce_to_words(tokenised.piece, tokenised.alignment, attention, states, layers)
            )
        return encoded
