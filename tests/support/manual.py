"""The manual's pages, their blocks, and the shell lines in those."""

import re
import shlex
from textwrap import dedent
from typing import NamedTuple

from paths import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_WORD = re.compile(r"""#.*|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+""")


class Line(NamedTuple):
    written: list[str]
    """The words with their quotes."""
    comment: str

    @property
    def words(self):
        return [shlex.split(word)[0] for word in self.written]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    """The language and the code of each."""
    found = _BLOCK.findall(text_of(page))
    return [(name, dedent(code)) for name, code in found if name in languages or not languages]


def inline_code(page):
    spans = re.findall(r"`([^`]+)`", _BLOCK.sub("", text_of(page)))
    return [" ".join(span.split()) for span in spans]


def lines(code):
    for line in code.replace("\\\n", " ").splitlines():
        written = _WORD.findall(line)
        comment = written.pop()[1:].strip() if written and written[-1][0] == "#" else ""
        if written:
            yield Line(written, comment)
