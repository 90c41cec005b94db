"""Text to search terms."""

import importlib
import re
import threading
from typing import Any

from ...runtime.unicode import normalized
from .classes import STOP_WORDS
from .inflection import BASE_FORMS
from .words import by_spelling

_BASE_FORMS = BASE_FORMS | by_spelling(
    "favorite,favourite,favourites color,colour,colours center,centre allergy,allergic"
)

# Scripts written without spaces, or with endings glued on: Thai, kana, Han, Hangul.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_UNSPACED_STOP_WORDS = re.compile(
    "哪里|哪儿|哪个|什么|怎么|多少|请问|[的了吗呢吧啊是我你谁哪私何誰]"
    "|ですか|ますか|でした|ました|ています|です|ます|どこ|いつ|[はがをのにへ]"
)
# Indic vowel signs are not `\w`.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
_WORD = rf"{_LETTER}+(?:\+\+|[#+](?!{_LETTER}))?"
_EMOJI = "[\u2600-\u27bf\u2b50\U0001f1e6-\U0001f3fa\U0001f400-\U0001faff]"
_TOKEN = re.compile(rf"{_WORD}|[{_UNSPACED}]|{_EMOJI}")
_PIECE = re.compile(rf"({_WORD}(?:[-_.@/\\:+]+{_WORD})*)|([{_UNSPACED}]+)|({_EMOJI})")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_IDENTIFIER = re.compile(r"[\d@_\\]|\w\.\w\w")
_CONTRACTION = re.compile(r"\b\w+n['’]t\b|(?<=\w)['’](?:s|m|d|re|ve|ll)\b", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_MAX_TERM_CHARACTERS = 200

_local = threading.local()


def terms(text: str) -> list[str]:
    """Stemmed words without the stop words, in order. An identifier (`db-07`, an address, a path)
    gives its parts and itself. A stop word in capitals (`IT`, `US`) is kept."""
    found: list[str] = []
    for compound, unspaced, emoji in _PIECE.findall(_plain(_CONTRACTION.sub("", text))):
        if emoji:
            found.append(emoji)
        elif unspaced:
            for run in _UNSPACED_STOP_WORDS.split(unspaced):
                found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        else:
            parts: list[str] = [compound] if compound.isalnum() else _TOKEN.findall(compound)
            found += [_stem(part.casefold()) for part in parts if not _is_stop_word(part)]
            if len(parts) > 1 and _IDENTIFIER.search(compound):
                found.append(compound.casefold()[:_MAX_TERM_CHARACTERS])
    return found


def is_guess(term: str) -> bool:
    """Whether a term may be an accident: two characters that straddle words, or a shouted `AND`."""
    return term in STOP_WORDS or (len(term) == 2 and _IS_UNSPACED.match(term) is not None)


def tokens(text: str) -> list[tuple[str, int, int]]:
    """Each word, folded but not stemmed, with its span. For names, which must match whole."""
    return [(_plain(word[0]).casefold(), *word.span()) for word in _TOKEN.finditer(text)]


def _plain(text: str) -> str:
    if text.isascii():
        return text
    return normalized("NFC", _ACCENT.sub("", normalized("NFKD", text)))


def _is_stop_word(word: str) -> bool:
    return word.lower() in STOP_WORDS and not (len(word) > 1 and word.isupper())


def _stem(word: str) -> str:
    if word in STOP_WORDS:
        return word
    # A stemmer keeps state, so threads cannot share one.
    stemmer: Any = getattr(_local, "stemmer", None)
    if stemmer is None:
        stemmer = _local.stemmer = importlib.import_module("Stemmer").Stemmer("english", 0)
    return stemmer.stemWord(_BASE_FORMS.get(word, word[:_MAX_TERM_CHARACTERS]))
