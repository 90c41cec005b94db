"""Plain text and Markdown."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, cast

from ..english.words import word_set
from .blocks import Block, ParsedFile, iso_date
from .characters import one_line, unwrapped
from .pages import html_blocks

_BLANK_LINES = re.compile(r"\n[ \t]*\n")
_FRONT_MATTER = re.compile(r"\s*--- *\n(.{0,16000}?)\n--- *(?:\n|\Z)", re.DOTALL)
_TAG = re.compile(r"</?([a-zA-Z][\w-]*)")
_LAYOUT_TAGS = word_set(
    """a b br code details div em i img kbd p span strong sub summary sup table td th tr u ul li h1
    h2 h3 h4 picture source center tbody thead ol"""
)


def paragraphs(text: str) -> list[Block]:
    return [Block(joined) for part in _BLANK_LINES.split(text) if (joined := unwrapped(part))]


def read_markdown(text: str) -> ParsedFile:
    fields, text = _front_matter(text)
    title = one_line(fields.pop("title", ""))
    others = [Block(f"{name}: {value}", prose=False) for name, value in fields.items() if value]
    blocks = html_blocks(_as_html(text))
    if not title and blocks and blocks[0].level == 1:
        title = blocks[0].text
    return ParsedFile([*others, *blocks], title or None, _own_date(fields))


def _as_html(text: str) -> str:
    from markdown_it import MarkdownIt
    from markdown_it.common.utils import escapeHtml

    def markup(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
        """`List<String>` and `<name>` are text, which a browser would hide."""
        content: str = tokens[index].content
        is_layout = all(tag.lower() in _LAYOUT_TAGS for tag in _TAG.findall(content))
        return content if is_layout else f"<span>{escapeHtml(content)}</span>"

    parser = MarkdownIt("commonmark").enable("table")
    parser.add_render_rule("html_inline", markup)
    parser.add_render_rule("html_block", markup)
    parser.add_render_rule("softbreak", lambda *_: "<wbr data-line>")
    return parser.render(text)


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    import yaml

    try:
        fields = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}, text
    if not isinstance(fields, dict):
        return {}, text
    flat: dict[str, str] = {}
    for name, value in cast(dict[object, object], fields).items():
        items = cast(list[object], value) if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            return {}, text
        flat[str(name).lower()] = ", ".join(map(str, items))
    return flat, text[found.end() :]


def _own_date(fields: dict[str, str]) -> datetime | None:
    dates: Iterator[datetime | None] = (iso_date(fields.get(n)) for n in ("updated", "date"))
    return next(filter(None, dates), None)
