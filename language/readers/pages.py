"""HTML to blocks, and a web page without its menus, banners and footers."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from ..english.words import word_set
from .blocks import Block, ParsedFile, iso_date
from .characters import clean, declared_encoding, one_line, unwrapped
from .tables import labelled_rows

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_CHARSET = re.compile(rb"""<meta[^>]+charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_UNSEEN = "script, style, template, noscript, svg, iframe, select, [hidden]"
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FURNITURE = (
    "nav, dialog, button, a.headerlink, [role=navigation], [role=banner], [role=contentinfo], "
    "[role=search], [role=dialog], [role=complementary]"
)
_FURNITURE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global|social)[-_])?(?:nav|navbar|navigation|sidebar|footer"
    r"|breadcrumbs?|share|sharing|advert|advertisement|ads?|related|skip-link|cookies?|consent"
    r"|newsletter)(?:[-_](?:bar|banner|notice|links|buttons|posts|signup|consent))?(?:\s|$)",
    re.IGNORECASE,
)
_BLOCKS = word_set(
    """address article aside blockquote body caption dd details div dl dt fieldset figcaption
    figure footer form header hr li main nav ol p section summary table td th tr ul"""
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_DATES = """
    article:modified_time dateModified article:published_time datePublished dcterms.modified
    changed date dc.date dcterms.created created
""".split()  # noqa: SIM905
_MENU_LINKS = 3
_MENU_WORDS_A_LINK = 4


def own_encoding(page: bytes) -> str | None:
    named = _CHARSET.search(page[:4096])
    return named and declared_encoding(named[1].decode())


def read_page(html: str) -> ParsedFile:
    page = _parse(html)
    title, at = _text(page.css_first("head > title")), _own_date(page)
    blocks = list(_blocks(_content(page)))
    # A page that is all links and furniture still says something.
    blocks = blocks or html_blocks(html)
    first = next((block.text for block in blocks if block.level == 1), "")
    return ParsedFile(blocks, (first if first and first in title else title or first) or None, at)


def html_blocks(html: str) -> list[Block]:
    """Everything that a browser would show."""
    return list(_blocks(_parse(html).body))


def _parse(html: str) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    _drop(page.css(_UNSEEN))
    _drop([n for n in page.css("body [style]") if _HIDDEN_STYLE.search(_attribute(n, "style"))])
    return page


def _content(page: "LexborHTMLParser") -> "LexborNode | None":
    _drop(page.css(_FURNITURE))
    main = page.css("main, [role=main]")
    root = main[0] if len(main) == 1 else page.body
    if root is None:
        return None
    whole = len(_text(root))
    suspects = [node for node in root.css("[class], [id]") if _has_furniture_name(node)]
    if not main:
        suspects += [node for node in root.css("header, footer, aside") if not _in_article(node)]
        suspects += [node for node in root.css("ul, div") if _is_menu(node)]
    # Whatever it is called, the part with the title or most of the text is the content.
    _drop([n for n in suspects if 2 * len(_text(n)) < whole and n.css_first("h1") is None])
    return root


def _has_furniture_name(node: "LexborNode") -> bool:
    names = f"{_attribute(node, 'class')} {_attribute(node, 'id')}"
    return node.tag in ("div", "ul", "aside", "a") and bool(_FURNITURE_NAME.search(names))


def _in_article(node: "LexborNode") -> bool:
    parent = node.parent
    while parent is not None and parent.tag not in ("article", "section"):
        parent = parent.parent
    return parent is not None


def _is_menu(node: "LexborNode") -> bool:
    links = [_text(link) for link in node.css("a[href]")]
    if len(links) < _MENU_LINKS or _in_article(node):
        return False
    are_short = sum(len(link.split()) for link in links) <= _MENU_WORDS_A_LINK * len(links)
    letters = len(re.sub(r"\W", "", _text(node)))
    return are_short and len(re.sub(r"\W", "", "".join(links))) >= 0.9 * letters


def _drop(nodes: "list[LexborNode]") -> None:
    for node in reversed(nodes):
        node.decompose(recursive=False)


def _blocks(root: "LexborNode | None") -> Iterator[Block]:
    """Walks with a stack of its own, because pages nest deeper than Python recurses."""
    stack: list[LexborNode | None] = [None, root]
    pieces: list[str] = []
    while stack:
        node = stack.pop()
        tag = "p" if node is None else node.tag or ""
        if tag in _BLOCKS or tag in _HEADINGS or tag == "pre":
            if text := "\n".join(filter(None, map(unwrapped, "".join(pieces).split("\0")))):
                yield Block(text)
            pieces = []
        if node is None:
            continue
        if tag == "-text":
            pieces.append(re.sub(r"\s+", " ", node.text_content or ""))
        elif tag in ("br", "wbr"):
            pieces.append("\0" if tag == "br" else _soft_break(node))
        elif tag in _HEADINGS:
            if text := _text(node):
                yield Block(text, _HEADINGS[tag])
        elif tag == "pre":
            if text := clean(node.text()).strip("\n").rstrip():
                yield Block("\n".join(line.rstrip() for line in text.split("\n")), prose=False)
        elif tag == "table" and (rows := _data_rows(node)):
            yield from _blocks(node.css_first("caption"))
            yield from (block._replace(row=None) for block in labelled_rows(enumerate(rows)))
        else:
            if tag in _BLOCKS:
                stack.append(None)
            stack.extend(reversed(list(node.iter(include_text=True))))


def _soft_break(node: "LexborNode") -> str:
    return "\n" if "data-line" in node.attributes else ""


def _data_rows(table: "LexborNode") -> list[list[str]]:
    """Nothing for a table that only lays out a page or a letter."""
    if len(table.css("table")) > 1 or table.css_first("h1, h2, h3, p + p") is not None:
        return []
    rows = [[text for cell in row.iter() for text in _spanned(cell)] for row in table.css("tr")]
    return rows if len(rows) > 1 and max(map(len, rows)) > 1 else []


def _spanned(cell: "LexborNode") -> list[str]:
    span = _attribute(cell, "colspan")
    return [_text(cell), *[""] * (min(int(span), 50) - 1 if span.isdecimal() else 0)]


def _own_date(page: "LexborHTMLParser") -> datetime | None:
    named = {
        _attribute(meta, key).lower(): _attribute(meta, "content")
        for meta in page.css("meta[content]")
        for key in ("property", "name", "itemprop")
    }
    dates = [named.get(name.lower()) for name in _DATES]
    dates += [
        _attribute(node, "datetime") for node in page.css("article header time[datetime]")[:1]
    ]
    return next(filter(None, map(iso_date, dates)), None)


def _attribute(node: "LexborNode", name: str) -> str:
    return node.attributes.get(name) or ""


def _text(node: "LexborNode | None") -> str:
    if node is None:
        return ""
    parts = (
        (each.text_content or "") if each.tag == "-text" else " "
        for each in node.traverse(include_text=True)
        if each.tag in ("-text", "br") or each.tag in _BLOCKS
    )
    return one_line("".join(parts))
