"""A figure as PNG: PDFium paints its PDF."""

import struct
import threading
import zlib

import numpy as np
import pypdfium2

from ..errors import HeadsupError
from .pdf import to_pdf
from .svg import Figure

DOTS_PER_INCH, MAX_PIXELS, MAX_SIDE = 300, 25_000_000, 30_000
_SCREEN_DOTS_PER_INCH, _INCHES_PER_METRE = 96, 39.3701
# PDFium may run in only one thread at a time.
_PDFIUM_LOCK = threading.Lock()


def to_png(figure: Figure) -> bytes:
    """A large figure gets fewer dots to the inch, but never fewer than a screen has."""
    width, height, _ = figure
    scale = min(
        DOTS_PER_INCH / _SCREEN_DOTS_PER_INCH,
        (MAX_PIXELS / (width * height)) ** 0.5,
        MAX_SIDE / max(width, height),
    )
    if scale < 1:
        raise HeadsupError(
            f"The picture would be {width:,.0f} by {height:,.0f} pixels, which is too large for "
            "PNG. Draw fewer sentences, or save as PDF or SVG."
        )
    pdf = to_pdf([figure])
    with _PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        page = document[0]
        bitmap = page.render(scale * width / page.get_width(), rev_byteorder=True)
        pixels = bitmap.to_numpy()[..., :3]
        # Each row starts with a zero, which says that it is not filtered.
        rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (1, 0)))
        bitmap.close()
    # With this, Word and PowerPoint give the picture its true size.
    dots_per_metre = round(scale * _SCREEN_DOTS_PER_INCH * _INCHES_PER_METRE)
    chunks = [
        b"IHDR" + struct.pack(">2I5B", rows.shape[1] // 3, len(rows), 8, 2, 0, 0, 0),
        b"pHYs" + struct.pack(">2IB", dots_per_metre, dots_per_metre, 1),
        b"IDAT" + zlib.compress(rows.data),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
