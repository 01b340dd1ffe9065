"""`headsup app`."""

from typing import Annotated

from .options import option


def app(
    port: Annotated[
        int, option("Default: any that is free.", min=0, max=65535, show_default=False)
    ] = 0,
    browser: Annotated[bool, option("Open the page, or only print its address.")] = True,
) -> None:
    """Open a page in your browser that draws, searches and measures your texts."""
    from ..runs.app import serve

    serve(port, opens_browser=browser)
