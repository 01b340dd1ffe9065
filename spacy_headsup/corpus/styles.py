"""What a page's own CSS hides or raises. Linked sheets are not fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

import cssselect2
import tinycss2

from .left_out import HIDDEN, LeftOut

_PROPERTIES = "display", "visibility", "vertical-align"
_HIDING = {"none", "hidden", "collapse"}
# Selectors can be made to take for ever, so a page's get this many steps for each element.
_STEPS = 500

# The property, its value, and whether it is important.
Setting = tuple[str, str, bool]


def _settings(declarations: Any) -> list[Setting]:
    return [
        (found.lower_name, token.lower_value, found.important)
        for found in tinycss2.parse_declaration_list(declarations)
        if found.type == "declaration" and found.lower_name in _PROPERTIES
        for token in found.value
        if token.type == "ident"
    ]


def _rules(sheet: Any, is_sure: bool) -> Iterator[tuple[str, list[Setting]]]:
    """A rule that holds only on some screens, as in @media, can show text but never hide it."""
    for rule in tinycss2.parse_rule_list(sheet):
        if rule.type == "at-rule" and tinycss2.serialize(rule.prelude).strip() != "print":
            yield from _rules(rule.content or "", False)
        elif rule.type == "qualified-rule":
            settings = [s for s in _settings(rule.content) if is_sure or s[1] not in _HIDING]
            yield from [(tinycss2.serialize(rule.prelude), settings)] if settings else ()


def _by_style_sheets(page: Any) -> dict[Any, list[Setting]]:
    matcher, matters = cssselect2.Matcher(), False
    steps = count(_STEPS * int(page.xpath("count(//*) + 400")), -1)
    for sheet in page.xpath("//style[not(@media='print')]"):
        text = re.sub("<!--|-->", "", sheet.text or "")
        for selectors, settings in _rules(text, sheet.get("media", "all") in ("all", "screen")):
            matters |= any(value in _HIDING or value == "super" for _, value, _ in settings)
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(selectors):
                    if selector.pseudo_element is None:
                        matcher.add_selector(selector, settings)

    class Counted(cssselect2.ElementWrapper):
        def __getattribute__(self, name: str) -> Any:
            if next(steps) < 0:
                raise TimeoutError
            return super().__getattribute__(name)

    return {
        element.etree_element: [
            setting for *_, found in matcher.match(element) for setting in found
        ]
        for element in (Counted.from_html_root(page).iter_subtree() if matters else ())
    }


def apply_styles(page: Any, left_out: LeftOut) -> None:
    """Leave the attribute `hidden` on just what is not displayed, and erase invisible text."""
    by_sheets, invisible = {}, set()
    with suppress(TimeoutError, RecursionError):  # In doubt, text is kept.
        by_sheets = _by_style_sheets(page)
    for element in page.iter("*"):
        is_closed = element.tag == "dialog" and element.get("open") is None
        is_hidden = element.attrib.pop("hidden", "until-found") != "until-found"
        settings = by_sheets.get(element, []) + _settings(element.get("style") or ())
        style = {name: value for name, value, _ in sorted(settings, key=lambda setting: setting[2])}
        if element.tag in ("html", "body"):  # Some pages hide these until a script has run.
            continue
        if style.get("display", "none" if is_closed or is_hidden else "") == "none":
            element.set("hidden", "")
        elif style.get("vertical-align") == "super" and element.tag in ("span", "a"):
            element.tag = "sup"
        is_inside = element.getparent() in invisible
        if style.get("visibility", "hidden" if is_inside else "") in _HIDING:
            invisible.add(element)
            left_out[HIDDEN] += not is_inside and bool(element.text_content().strip())
            element.text = ""
            for child in element:
                child.tail = ""
