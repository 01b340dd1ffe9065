"""A frozen image encoder: from pictures on disk to one vector each."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from jaxtyping import Float

from ..errors import EncoderError, InputError
from ..progress import progress_bar
from .encoder import quietly
from .hub import from_cache_or_hub

_SIDE, _BATCH = 224, 8
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@torch.no_grad()
def encode_images(
    paths: Sequence[Path], encoder: str, device: torch.device, *, verbose: bool = False
) -> Float[np.ndarray, "images features"]:
    """Each picture is squeezed into a square and not cropped: a caption may be about its edge."""
    distinct = {path: number for number, path in enumerate(dict.fromkeys(paths))}
    files, (model, settings) = list(distinct), _load(encoder)
    side = getattr(model.config, "image_size", _SIDE) if "crop_size" not in settings else _SIDE
    mean = torch.tensor(settings.get("image_mean", _IMAGENET_MEAN))
    spread = torch.tensor(settings.get("image_std", _IMAGENET_SPREAD))
    vectors = []
    starts = range(0, len(files), _BATCH)
    for start in progress_bar(starts, description="Images", unit="batches", show=verbose):
        pixels = torch.stack([_pixels(file, side) for file in files[start : start + _BATCH]])
        inputs = ((pixels / 255 - mean) / spread).permute(0, 3, 1, 2).to(device)
        states = model.to(device)(pixel_values=inputs).last_hidden_state
        # A convolutional network gives a map for each feature, and a transformer a row a patch.
        vectors.append(states.mean(dim=(2, 3) if states.dim() == 4 else 1).cpu())
    return torch.cat(vectors).numpy()[[distinct[path] for path in paths]]


def _load(encoder: str) -> tuple[Any, dict[str, Any]]:
    def read(place: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        model = transformers.AutoModel.from_pretrained(
            encoder, dtype=torch.float32, trust_remote_code=False, use_safetensors=True, **place
        )
        settings, _ = transformers.ImageProcessingMixin.get_image_processor_dict(encoder, **place)
        return getattr(model, "vision_model", model), settings

    try:
        with quietly():
            model, settings = from_cache_or_hub(encoder, read)
        if model.main_input_name != "pixel_values":
            raise ValueError("it does not read images")
    except Exception as error:  # safetensors raises bare Exceptions.
        raise EncoderError(
            f"Cannot load the image encoder {encoder!r}. Give a Hugging Face model's name or "
            f"folder, with safetensors weights. The cause: {str(error).strip()[:400]}"
        ) from error
    return model.eval(), settings


def _pixels(file: Path, side: int) -> Float[torch.Tensor, "side side 3"]:
    try:
        from PIL import Image, ImageOps
    except ImportError as error:
        raise EncoderError('Images need Pillow: pip install "spacy-headsup[images]"') from error
    try:
        with Image.open(file) as stored:
            picture = ImageOps.exif_transpose(stored).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(file, f"this image cannot be read ({error}). Replace it.") from error
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return torch.from_numpy(np.array(on_white.convert("RGB").resize((side, side)), np.float32))
