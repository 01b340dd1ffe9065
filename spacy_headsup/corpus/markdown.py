"""Markdown, by way of HTML, which it may hold too."""

import re
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from . import left_out as kinds
from .html import KIND_MARK, LINE_MARK, read_html
from .layout import FRONT_MATTER
from .left_out import LeftOut
from .records import Record

_ALERT = re.compile(r"\[![A-Za-z]+\][+-]?")
_STAND_INS = {
    "footnote_ref": '<sup role="doc-noteref">1</sup>',
    "footnote_reference_open": f'<aside {KIND_MARK}="{kinds.NOTES}">',
    "footnote_reference_close": "</aside>",
}


def _markdown() -> Any:
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    markdown.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    markdown.use(tasklists_plugin)
    for name, html in _STAND_INS.items():
        markdown.add_render_rule(name, lambda *_, html=html: html)
    return markdown


def read_markdown(file: str, text: str, left_out: LeftOut) -> list[Record]:
    if front := FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
        left_out["front matter"] += 1
    markdown = _markdown()
    tokens = markdown.parse(text)
    for at, token in enumerate(tokens):
        if token.map and (token.nesting == 1 or token.type == "code_block"):
            token.attrSet(LINE_MARK, token.map[0] + 1)
        elif token.map and token.type == "html_block":
            token.content = f'<hr {LINE_MARK}="{token.map[0] + 1}">{token.content}'
        elif token.map and token.type == "fence":
            token.attrSet(LINE_MARK, token.map[0] + 1)
            token.attrSet(KIND_MARK, kinds.CODE if token.info.strip() else "")
        elif token.type == "inline" and token.content[:2] == token.content[2:][-2:] == "$$":
            tokens[at - 1].hidden = tokens[at + 1].hidden = False
            tokens[at - 1].attrSet(KIND_MARK, kinds.FORMULAS)
        elif token.children and tokens[at - 2].type == "blockquote_open":
            token.children[0].content = _ALERT.sub("", token.children[0].content, 1)
    html = markdown.renderer.render(tokens, markdown.options, {})
    return read_html(file, html, left_out, is_markdown=True)
