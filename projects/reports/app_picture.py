"""The picture of the app that the README and the manual show."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from spacy_headsup.benchmarks.app import running_app

PICTURE = Path(__file__).parents[2] / "docs" / "app.png"
TEXT = "The captain said that the old ferry had left the harbour before dawn."
_WIDTH, _COLOURS = 1000, 64


def main() -> None:
    with running_app() as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": _WIDTH, "height": 1200}, device_scale_factor=1.5)
        page.goto(app.address)
        page.fill("textarea", TEXT)
        page.click("#analyse")
        card = page.wait_for_selector(".sentence:has(footer)")
        page.mouse.move(0, 0)
        box = card.bounding_box()
        assert box
        clip = {"x": 0, "y": 0, "width": _WIDTH, "height": box["y"] + box["height"] + 14}
        shot = page.screenshot(clip=clip)
    Image.open(io.BytesIO(shot)).quantize(_COLOURS).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
