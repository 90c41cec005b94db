"""What an erasure was asked to take, and whether a text mentions an entity."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from html import unescape
from typing import cast
from urllib.parse import unquote_plus

from ...events.claims import name_key
from ...events.erasure import Scope
from ...language.english.words import UNSPACED
from ...runtime.errors import InvalidInput, TooLarge
from ...runtime.priority import give_way
from ...runtime.unicode import normalized
from ..core.checks import MAX_BATCH, check_text
from ..documents.requests import MAX_ID_CHARS

_HANGUL = "\uac00-\ud7a3"
"""Korean joins particles to a name."""
_INDIC = "\u0900-\u0963\u0966-\u0dff"
"""To `re`, their vowel signs are not letters."""
_LETTER = rf"(?:[^\W_{UNSPACED}{_HANGUL}]|[{_INDIC}])"
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_STRINGS = (
    re.compile(r'"((?:[^"\\]|\\.?)*+)(?:"|\Z)', re.DOTALL),
    re.compile(r"(?<!\w)[bu]?'((?:[^'\\]|\\.?)*+)(?:'|\Z)", re.DOTALL),
)
"""As JSON and as Python write them. An apostrophe in a word opens none."""
_DRIVE = re.compile(r"\b[A-Za-z]:\\(?!\\)")
_CODE = r"u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[0-9a-fA-F]{2}(?:\\x[89abAB][0-9a-fA-F]){0,3}"
_ESCAPE_IN_A_STRING = re.compile(rf"\\({_CODE}|[bfnrt\"'/\\])")
_ESCAPE_ANYWHERE = re.compile(rf"\\({_CODE}|'|[nrt](?=[A-Z]))")
_STYLING = re.compile(r"\x1b\[[0-9;]*m|</?[a-zA-Z][^<>]{0,200}>|\*+")
_MAIL_WORD = re.compile(r"=\?[\w-]{1,20}\?[BbQq]\?[^?\s]{1,200}\?=")
_MAY_BE_ESCAPED = re.compile(r"[\\&%+\x1b<*?]")
_MAX_NESTING = 4


@dataclass(frozen=True)
class Target:
    scope: Scope
    episodes: frozenset[str] = frozenset()
    document: str | None = None
    names: frozenset[str] = frozenset()
    """The keys of all the entity's names."""
    events: frozenset[str] = frozenset()
    """The ids of events that must go here because they went elsewhere."""
    relabelled: frozenset[str] = frozenset()
    """Likewise, of those that went only for a reason, an author or metadata."""
    traced: frozenset[str] = frozenset()
    """Likewise, of edits that take nothing with them, since all that rests on them is known."""

    def is_named_in(self, *values: object) -> bool:
        """As whole words, whatever their case and accents, anywhere in these texts or JSON."""
        give_way()
        return bool(self.names) and any(
            self._pattern.search(_plain(form))
            for text in texts_in(values)
            for form in forms_of(text)
        )

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # A name of nothing but accents must not become the pattern that matches everything.
        names = sorted(_plain(name) or name for name in self.names)
        return re.compile("|".join(map(_as_whole_words, names)))


def target_of(
    episodes: Collection[str] | None, document: str | None, entity: str | None, everything: bool
) -> Target:
    if [episodes is not None, document is not None, entity is not None, everything].count(
        True
    ) != 1:
        raise InvalidInput("Say what to erase: one of episodes, document, entity and everything.")
    if document is not None:
        return Target("document", document=check_text(document, "document", MAX_ID_CHARS).strip())
    if entity is not None:
        return Target("entity", names=frozenset([name_key(check_text(entity, "entity"))]))
    if episodes is None:
        return Target("namespace")
    ids = [episodes] if isinstance(episodes, str) else list(episodes)
    if not ids:
        raise InvalidInput("episodes is empty.")
    if len(ids) > MAX_BATCH:
        raise TooLarge(f"An erasure names up to {MAX_BATCH:,} episodes, not {len(ids):,}.")
    return Target("episodes", frozenset(check_text(each, "an episode's id") for each in ids))


def texts_in(value: object, *, keys: bool = True) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        fields = cast(Mapping[object, object], value)
        yield from texts_in(list(fields.items() if keys else fields.values()), keys=keys)
    elif isinstance(value, list | tuple):
        for each in cast(Iterable[object], value):
            yield from texts_in(each, keys=keys)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield str(value)


def forms_of(text: str) -> Iterator[str]:
    """The text, and what it spells with the escapes of JSON, Python, HTML, URLs and mail, or
    without its styling. They nest, as when a tool's result holds JSON in a string."""
    yield text
    for _ in range(_MAX_NESTING if _MAY_BE_ESCAPED.search(text) else 0):
        before = text
        unstyle, unmail = partial(_STYLING.sub, ""), partial(_MAIL_WORD.sub, _mail_word)
        for decode in (_without_backslashes, unmail, unescape, unquote_plus, unstyle):
            if (decoded := decode(text)) != text:
                yield (text := decoded)
        if text == before:
            return


def _mail_word(found: re.Match[str]) -> str:
    from email.policy import default

    return str(default.header_factory("subject", found[0]))


def _without_backslashes(text: str) -> str:
    """Escapes such as a tab's count only in a quoted string, since a Windows path has them too."""

    def spelled(string: re.Match[str]) -> str:
        is_escaped = "\\" in string[1] and "\\" not in _ESCAPE_IN_A_STRING.sub("", string[1])
        if not is_escaped or (is_prose and _DRIVE.search(string[1])):
            return string[0]
        # Without its quotes, so that it is not decoded twice.
        return f" {_ESCAPE_IN_A_STRING.sub(_meant, string[1])} "

    if "\\" not in text:
        return text
    is_prose = not text.lstrip().startswith(("{", "[", "(", '"', "'"))
    for strings in _STRINGS:
        text = strings.sub(spelled, text)
    # JSON writes a character beyond U+FFFF as two halves.
    halves = _ESCAPE_ANYWHERE.sub(_meant, text).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


def _meant(escape: re.Match[str]) -> str:
    kind, digits = escape[1][0], escape[1][1:]
    if kind == "x":  # A character of a string, or the bytes of one.
        octets = bytes.fromhex(digits.replace("\\x", ""))
        return octets.decode(errors="ignore") or octets.decode("latin-1")
    return chr(int(digits, 16)) if digits else "\n" if kind.isalpha() else kind


def _plain(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS_AND_INVISIBLES.sub("", normalized("NFKD", text.casefold()))
    return name_key(text)


def _as_whole_words(key: str) -> str:
    before = f"(?<!{_LETTER})" if re.match(_LETTER, key[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, key[-1]) else ""
    spelled = "[ ._-]".join(map(re.escape, re.split(r"(?<=\w)[_-](?=\w)| ", key)))
    return before + re.sub("['’]", "['’]", spelled) + after
