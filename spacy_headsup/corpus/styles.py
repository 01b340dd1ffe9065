"""Which of a page's elements a browser would not show."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2

# Tags, classes and ids can be looked up. Other selectors would each be tried on every element.
_PLAIN = re.compile(r"[\w\s.#>-]{1,200}")
_HIDING = {"display": {"none"}, "visibility": {"hidden", "collapse"}}


def _settings(declarations: Any) -> dict[str, bool]:
    """Return whether each property that can hide, and is set here, does so."""
    return {
        own.lower_name: tinycss2.serialize(own.value).strip().lower() in _HIDING[own.lower_name]
        for own in tinycss2.parse_declaration_list(declarations)
        if own.type == "declaration" and own.lower_name in _HIDING
    }


def _by_style_sheets(page: Any) -> dict[Any, dict[str, bool]]:
    """Apply the page's own rules, but not those in @media. Linked sheets are not fetched."""
    matcher, hides = cssselect2.Matcher(), False
    sheets: Iterable[Any] = (
        own for own in page.iter("style") if "print" not in own.get("media", "")
    )
    for rule in (r for own in sheets for r in tinycss2.parse_stylesheet(own.text or "")):
        if rule.type == "qualified-rule" and (settings := _settings(rule.content)):
            hides |= any(settings.values())
            for text in filter(_PLAIN.fullmatch, tinycss2.serialize(rule.prelude).split(",")):
                with suppress(cssselect2.SelectorError):
                    matcher.add_selector(*cssselect2.compile_selector_list(text), settings)
    elements = cssselect2.ElementWrapper.from_html_root(page).iter_subtree() if hides else ()
    return {
        own.etree_element: {k: v for *_, found in matcher.match(own) for k, v in found.items()}
        for own in elements
    }


def hidden_elements(page: Any) -> set[Any]:
    styles = _by_style_sheets(page)
    for element in page.xpath("//*[@style]"):
        styles[element] = styles.get(element, {}) | _settings(element.get("style"))
    hidden = {own for own, settings in styles.items() if any(settings.values())}
    # Some pages hide their whole body until a script has run.
    return {
        own for own in (*hidden, *page.xpath("//*[@hidden]")) if own.tag not in ("html", "body")
    }
