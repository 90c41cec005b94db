"""Takes API tokens and private keys out of text that was captured without anyone choosing it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

MARK = "[secret removed]"

_LONG_WORD = re.compile(r"\S{16}")
_PUNCTUATION = re.compile(rb"[,()\[\]{}<>*!?&|\x80-\xff]|[.:](?![\w/])")
_NOT_LISTED = [
    re.compile(pattern)
    for pattern in (
        rb"(hk_[0-9a-f]{48})",
        # Model providers change the length of their keys more often than the list does.
        rb"(?<![\w-])(sk-(?=[\w-]{0,80}[A-Za-z0-9]{20})[\w-]{32,})",
        # The list wants both halves of an AWS key.
        rb"\b(A[KS]IA[A-Z0-9]{16})\b",
        # Any provider's, where the text says what it is. Paths and names have no such run,
        # a call is code, and a coin's "token" is a public address.
        rb"(?i:(?:api|access|secret)[ _-]?key|token|secret|bearer)(?: is)?[\s:=\"'`]{1,8}"
        rb"(?!0x[0-9a-fA-F]{40}\b)(?=[\w+/=-]{0,40}(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16})"
        rb"([\w+/=-]{24,}+(?:\.[\w+/=-]+)*+)(?!\()",
        # A private key that was cut short, so that its last line is missing.
        rb"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s\\]++[\w+/=]{16,})+)",
    )
]


def redacted(text: str) -> str:
    if not _LONG_WORD.search(text):  # Spares the loading of the list.
        return text
    content, kept, done = text.encode(errors="replace"), list[bytes](), 0
    for start, end in sorted(_secrets(content)):
        if start >= done:
            kept.append(content[done:start])
        done = max(done, end)
    return MARK.encode().join([*kept, content[done:]]).decode(errors="replace")


def _secrets(content: bytes) -> Iterator[tuple[int, int]]:
    yield from (match.span(1) for pattern in _NOT_LISTED for match in pattern.finditer(content))
    content = content.replace(b"\0", b" ")  # Or it may be taken for UTF-16, with other offsets.
    # The rules are written for code: many miss a token that a full stop or a bracket follows.
    for form in (content, _PUNCTUATION.sub(b" ", content)):
        for finding in _scanner().scan(form):
            yield finding.location["start_offset"], finding.location["end_offset"]


@cache
def _scanner() -> "Scanner":
    """Kingfisher's rules. It only matches here, and never asks a provider about a token."""
    from kingfisher_sdk import DetectionPolicy, Scanner

    return Scanner(policy=DetectionPolicy(inline_ignores=False, markup_context=False))
